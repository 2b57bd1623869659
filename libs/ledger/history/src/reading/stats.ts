import { firstUuidAt, madeAtMs, TALLIED_MINUTES, TALLIED_SUMS } from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';

const HOUR_MS = 3_600_000;

/** The counts of the deliveries and the attempts that were made for one endpoint in the span that begins at `startMs`. */
export interface Tally {
  readonly endpointId: string;
  readonly startMs: number;
  readonly pending: number;
  readonly delivered: number;
  readonly failed: number;
  readonly attempts: number;
  readonly failedAttempts: number;
  readonly totalMs: number;
  readonly longestMs: number;
  /** The endpoint's epoch at the latest of the attempts. It is null if an older release made them all. */
  readonly epoch: number | null;
}

export interface TallyRange {
  /** The start of each span, and then the end of the last. Each is on the hour, or at one of `TALLIED_MINUTES`. */
  readonly boundsMs: readonly number[];
  readonly endpointId?: string;
}

const LATE_PART = `CASE date_part('minute', bound - hour)
  ${TALLIED_MINUTES.map((minute) => `WHEN ${minute} THEN from_minute_${minute}`).join(' ')} END`;

/** An older release changes a tally's sums and not their parts, so a part is kept within its sum. */
const MOVED_SUMS = TALLIED_SUMS.map(
  (sum, index) => `sign * greatest(0, least(${sum}, coalesce(late[${index + 1}], 0)))`,
);

/**
 * Adds up three kinds of rows.
 *
 * - Each hour's tally counts in the span in which the hour begins. A resend subtracts its delivery from the hour in which
 *   it was made. If that hour's tally has been purged the count goes negative, and `greatest` hides that.
 * - Where a bound cuts an hour, the later part of its tally is moved to the next span.
 * - Pending deliveries are counted in the queue, so that intake need not write a tally.
 */
const READ_TALLIES = unprepared<Tally>(
  `SELECT endpoint_id AS "endpointId", date_part('epoch', ($2::timestamptz[])[span]) * 1000 AS "startMs",
          sum(pending)::float8 AS pending, sum(delivered)::float8 AS delivered, sum(failed)::float8 AS failed,
          sum(attempts)::float8 AS attempts, sum(failed_attempts)::float8 AS "failedAttempts",
          sum(total_ms)::float8 AS "totalMs", max(longest_ms) AS "longestMs", max(epoch) AS epoch
   FROM (
     SELECT endpoint_id, width_bucket(hour, $2::timestamptz[]) AS span, 0 AS pending, longest_ms, epoch,
            ${TALLIED_SUMS.map((sum) => `greatest(0, ${sum}) AS ${sum}`).join(', ')}
     FROM ledger.tallies WHERE feed_id = $1 AND hour > $3::timestamptz - interval '1 hour' AND hour < $4
     UNION ALL
     SELECT endpoint_id, width_bucket(at, $2::timestamptz[]), 0, longest_ms, epoch, ${MOVED_SUMS.join(', ')}
     FROM unnest($5::timestamptz[]) bound
     JOIN ledger.tallies ON feed_id = $1 AND hour = date_trunc('hour', bound, 'UTC'),
       LATERAL (SELECT ${LATE_PART}) part (late), LATERAL (VALUES (hour, -1), (bound, 1)) move (at, sign)
     UNION ALL
     SELECT endpoint_id, width_bucket(to_timestamp(${madeAtMs('delivery_id')} / 1000), $2::timestamptz[]), count(*), 0, NULL,
            ${TALLIED_SUMS.map(() => 0).join(', ')}
     FROM ledger.queue WHERE feed_id = $1 AND delivery_id >= $6 AND delivery_id < $7 GROUP BY 1, 2
   ) counted
   WHERE ($8::text IS NULL OR endpoint_id = $8) AND span BETWEEN 1 AND cardinality($2::timestamptz[]) - 1
   GROUP BY endpoint_id, span HAVING sum(pending + delivered + failed + attempts) > 0 ORDER BY endpoint_id, span`,
);

export function readTallies(session: Session, feedId: number, range: TallyRange): Promise<Tally[]> {
  const { boundsMs, endpointId } = range;
  const [sinceMs, untilMs] = [Math.min(...boundsMs), Math.max(...boundsMs)];
  const toTime = (timeMs: number): Date => new Date(timeMs);
  return session.run(READ_TALLIES, [
    feedId,
    boundsMs.map(toTime),
    toTime(sinceMs),
    toTime(untilMs),
    boundsMs.filter((boundMs) => boundMs % HOUR_MS !== 0).map(toTime),
    firstUuidAt(sinceMs),
    firstUuidAt(untilMs),
    endpointId,
  ]);
}
