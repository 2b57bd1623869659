import type { UseQueryResult } from '@tanstack/react-query';
import { type Schemas, withParams } from '../api/client';
import { known, useRead } from '../api/queries';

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

export function totalOf({ failed, unsent }: Missed): number {
  return failed + unsent;
}

/** True only if it is certain that the endpoint has missed nothing. */
export function hasMissedNothing(missed: Missed | undefined): boolean {
  return missed !== undefined && missed.complete && totalOf(missed) === 0;
}
