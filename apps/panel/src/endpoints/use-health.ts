import type { UseQueryResult } from '@tanstack/react-query';
import { type Endpoint, type Schemas, withParams } from '../api/client';
import { known, type Read, useRead } from '../api/queries';
import { type Missed, useMissed } from '../missed/use-missed';
import { type Health, judgeHealth } from './judge-health';

type Stats = Schemas['StatsView'];

/** The last 24 hours, or the last 30 days of the reader's calendar. */
export function useStats(interval: Stats['interval']): UseQueryResult<Stats> {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  // A browser gives this name when it cannot tell the zone, and then keeps UTC.
  const time_zone = timeZone === 'Etc/Unknown' ? 'UTC' : timeZone;
  return useRead<Stats>(withParams('/v1/stats', { interval, time_zone }));
}

export interface HealthReport {
  readonly health: Health;
  /** The figures of the last 30 days. They are null if there are none, and undefined if they are not known. */
  readonly stats: Schemas['EndpointStats'] | null | undefined;
  readonly missed: Missed | undefined;
  /** Has an error if either read failed. */
  readonly reads: Pick<Read<unknown>, 'error'>;
}

/** Gives a report on any endpoint of the realm, or only on the one that is named. */
export function useHealth(onlyId?: string): (endpoint: Endpoint) => HealthReport {
  const statsRead = useStats('day');
  const missedRead = useMissed(onlyId);
  const all = known(statsRead)?.data;
  return ({ id, status }) => {
    const stats = all && (all.find(({ endpoint_id }) => endpoint_id === id) ?? null);
    const missed = missedRead.of(id);
    const reads = { error: statsRead.error ?? missedRead.query.error };
    return { health: judgeHealth({ status, stats, missed }), stats, missed, reads };
  };
}
