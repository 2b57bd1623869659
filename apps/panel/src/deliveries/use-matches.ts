import type { UseQueryResult } from '@tanstack/react-query';
import { useSearchParams } from 'react-router';
import { type Schemas, withParams } from '../api/client';
import { useRead } from '../api/queries';

/** The documents, events and deliveries whose id a pasted text is. */
export function useMatches(text: string): UseQueryResult<Schemas['MatchList']> {
  return useRead(text !== '' && withParams('/v1/search', { q: text }));
}

export const keyOfMatch = ({ kind, id }: Schemas['MatchView']): string => `${kind}:${id}`;

/** Of a text's matches, the one that the address names with `as`, or else the first. */
export function useChosenMatch(text: string): {
  query: UseQueryResult<Schemas['MatchList']>;
  chosen: Schemas['MatchView'] | undefined;
} {
  const [params] = useSearchParams();
  const query = useMatches(text);
  const matches = query.data?.data ?? [];
  return { query, chosen: matches.find((match) => keyOfMatch(match) === params.get('as')) ?? matches[0] };
}
