import type { UseQueryResult } from '@tanstack/react-query';
import { useSearchParams } from 'react-router';
import { type Schemas, withParams } from '../api/client';
import { useRead } from '../api/queries';

/** A search within one tenant finds no tenants. */
export type Match = Schemas['MatchView'] & { kind: 'subject' | 'event' | 'delivery' };

/** The documents, events and deliveries whose id a pasted text is. */
export function useMatches(text: string): UseQueryResult<{ data: Match[] }> {
  return useRead(text !== '' && withParams('/v1/search', { q: text }));
}

export const keyOfMatch = ({ kind, id }: Schemas['MatchView']): string => `${kind}:${id}`;

/** Of a text's matches, the one that the address names with `as`, or else the first. */
export function useChosenMatch(text: string): {
  query: UseQueryResult<{ data: Match[] }>;
  chosen: Match | undefined;
} {
  const [params] = useSearchParams();
  const query = useMatches(text);
  const matches = query.data?.data ?? [];
  return { query, chosen: matches.find((match) => keyOfMatch(match) === params.get('as')) ?? matches[0] };
}
