import type { UseQueryResult } from '@tanstack/react-query';
import { type Schemas, withParams } from '../api/client';
import { useRead } from '../api/queries';

/** The documents, events and deliveries whose id a pasted text is. */
export function useMatches(text: string): UseQueryResult<Schemas['MatchList']> {
  return useRead(withParams('/v1/search', { q: text }));
}
