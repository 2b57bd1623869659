import type { UseQueryResult } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import { type Schemas, withParams } from '../api/client';
import { known, queryClient, useRead } from '../api/queries';

export type Missed = Schemas['MissedView'];

const COUNTING_MS = 1_000;
const COUNTED_MS = 10_000;

export interface MissedRead {
  readonly query: UseQueryResult<Schemas['MissedList']>;
  /** Undefined while the counts are loading or cannot be read. */
  readonly all: readonly Missed[] | undefined;
  readonly of: (endpointId: string | undefined) => Missed | undefined;
}

/** What one endpoint has missed, or each of them. A count advances only when it is read, so an unfinished one is read often. */
export function useMissed(endpointId?: string): MissedRead {
  const query = useRead<Schemas['MissedList']>(
    withParams('/v1/missed', { endpoint_id: endpointId }),
    ({ data }) => (data.every(({ complete }) => complete) ? COUNTED_MS : COUNTING_MS),
  );
  const all = known(query)?.data;
  return { query, all, of: (id) => all?.find(({ endpoint_id }) => endpoint_id === id) };
}

/** Reads the counts again whenever `cause` changes, so that they do not lag behind what the page says of a recovery. */
export function useRecount(cause: string): void {
  const last = useRef('');
  useEffect(() => {
    if (cause === last.current) return;
    last.current = cause;
    void queryClient.invalidateQueries({
      predicate: ({ queryKey }) => String(queryKey[0]).startsWith('/v1/missed'),
    });
  }, [cause]);
}

export function totalOf({ failed, unsent }: Pick<Missed, 'failed' | 'unsent'>): number {
  return failed + unsent;
}

/** True only if it is certain that the endpoint has missed nothing. */
export function hasMissedNothing(missed: Missed | undefined): boolean {
  return missed !== undefined && missed.complete && totalOf(missed) === 0;
}
