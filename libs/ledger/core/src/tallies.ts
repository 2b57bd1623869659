/** The columns of a tally that are sums, in the order in which `from_minute_15` and `from_minute_30` hold them. */
export const TALLIED_SUMS = ['delivered', 'failed', 'attempts', 'failed_attempts', 'total_ms'] as const;

/**
 * Midnight falls at a quarter or half past the hour of UTC in zones such as Nepal's and India's. Each tally therefore also
 * says how much of it came from those minutes on. Rows for quarters of an hour would be four times as many to read.
 */
export const TALLIED_MINUTES = [15, 30] as const;

/** SQL for the time in milliseconds at which a delivery was made, read from the first 48 bits of its id. */
export function madeAtMs(uuid: string): string {
  return `('x' || left(replace(${uuid}::text, '-', ''), 12))::bit(48)::bigint`;
}

const NO_ATTEMPTS = `SELECT 0, 0, '', false, 0, 0 WHERE false`;

/**
 * A statement that adds the rows of two queries to the tallies. It locks them in sorted order, and its transaction must
 * already hold the deliveries that it counts.
 *
 * - `statuses` gives a feed, a delivery's id, its endpoint, and what to add to `delivered` and to `failed`. They count
 *   in the hour in which the delivery was made.
 * - `attempts` gives a feed, a start in milliseconds, an endpoint, whether the attempt failed, its duration, and the
 *   endpoint's epoch. They count in the hour of that start, which is usually the same row.
 */
export function addToTallies(statuses: string, attempts = NO_ATTEMPTS): string {
  const parts = TALLIED_MINUTES.map((minute) => {
    const name = `from_minute_${minute}`;
    const counted = TALLIED_SUMS.map(
      (sum) => `sum(${sum}) FILTER (WHERE at_ms % 3600000 >= ${minute * 60_000})`,
    );
    const added = TALLIED_SUMS.map(
      (_, index) => `coalesce(tally.${name}[${index + 1}], 0) + coalesce(excluded.${name}[${index + 1}], 0)`,
    );
    return { name, counted: `ARRAY[${counted.join(', ')}]`, added: `${name} = ARRAY[${added.join(', ')}]` };
  });
  return `
    INSERT INTO ledger.tallies AS tally
      (feed_id, hour, endpoint_id, longest_ms, epoch, ${TALLIED_SUMS.join(', ')}, ${parts.map(({ name }) => name).join(', ')})
    SELECT feed_id, to_timestamp(at_ms / 3600000 * 3600), endpoint_id, max(total_ms), max(epoch),
           ${TALLIED_SUMS.map((sum) => `sum(${sum})`).join(', ')}, ${parts.map(({ counted }) => counted).join(', ')}
    FROM (
      SELECT feed_id, ${madeAtMs('delivery_id')} AS at_ms, endpoint_id, delivered, failed,
             0 AS attempts, 0 AS failed_attempts, 0 AS total_ms, NULL::integer AS epoch
      FROM (${statuses}) status (feed_id, delivery_id, endpoint_id, delivered, failed)
      UNION ALL
      SELECT feed_id, started_at_ms::bigint, endpoint_id, 0, 0, 1, failed::integer, duration_ms, epoch
      FROM (${attempts}) attempt (feed_id, started_at_ms, endpoint_id, failed, duration_ms, epoch)
      OFFSET 0 -- This keeps the planner from working out at_ms again for every sum.
    ) change
    GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
    ON CONFLICT (feed_id, hour, endpoint_id) DO UPDATE
    SET longest_ms = greatest(tally.longest_ms, excluded.longest_ms), epoch = greatest(tally.epoch, excluded.epoch),
        ${TALLIED_SUMS.map((sum) => `${sum} = tally.${sum} + excluded.${sum}`).join(', ')},
        ${parts.map(({ added }) => added).join(', ')}`;
}
