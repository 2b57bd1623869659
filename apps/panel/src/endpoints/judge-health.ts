import type { Endpoint, Schemas } from '../api/client';

type EndpointStats = Schemas['EndpointStats'];
type Missed = Pick<Schemas['MissedView'], 'failed' | 'unsent' | 'complete'>;

/** So many of the newest deliveries must be undelivered before a failure is taken for an outage. */
const LEAST_FOR_OUTAGE = 3;

/**
 * - `failing`: nothing gets through.
 * - `faltering`: the last attempt failed, but the events just before it were taken.
 * - `missing`: no attempt is failing, but there are events that it has not got and is not going to get.
 * - `untried`: nothing has been sent since it got its URL or was enabled, or all that it has is still waiting.
 * - `idle`: it had no deliveries in the period.
 */
export type Health =
  'disabled' | 'failing' | 'faltering' | 'missing' | 'unknown' | 'untried' | 'idle' | 'healthy';

/** What is known of an endpoint. Whatever is loading or could not be read is undefined. */
export interface Evidence {
  readonly status: Endpoint['status'];
  /** Null if the stats were read and have nothing on this endpoint. */
  readonly stats: Pick<EndpointStats, 'failing_since' | 'recent_statuses' | 'untried'> | null | undefined;
  readonly missed: Missed | undefined;
}

/** Bad news needs only the read that brings it. Good news needs every read. */
export function judgeHealth({ status, stats, missed }: Evidence): Health {
  if (status === 'disabled') return 'disabled';
  if (stats?.failing_since)
    return stats.recent_statuses.slice(0, LEAST_FOR_OUTAGE).includes('delivered') ? 'faltering' : 'failing';
  if (missed && missed.failed + missed.unsent > 0) return 'missing';
  if (stats === undefined || !missed?.complete) return 'unknown';
  if (stats === null) return 'idle';
  return stats.untried ? 'untried' : 'healthy';
}

export type Outcomes = Pick<Schemas['Figures'], 'delivered' | 'pending' | 'failed'>;

/**
 * The share of deliveries that have arrived, or null until one has ended. The API's `success_rate` leaves out the pending
 * ones, so it stays at 100% through an outage for as long as the retries last.
 */
export function arrivedShare({ delivered, pending, failed }: Outcomes): number | null {
  return delivered + failed === 0 ? null : delivered / (delivered + pending + failed);
}

/**
 * Whether a success rate may be shown. It counts only the deliveries of its period, so 100% would hide events that were
 * never sent, or that failed earlier.
 */
export function judgeRate(
  rate: number | null,
  missed: readonly Missed[] | undefined,
): 'shown' | 'missing' | 'unknown' {
  if (rate !== 1) return 'shown';
  if (missed?.some(({ failed, unsent }) => failed + unsent > 0)) return 'missing';
  return missed?.every(({ complete }) => complete) ? 'shown' : 'unknown';
}
