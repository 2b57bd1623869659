import { routeOf } from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';
import type { Missed } from './requeue';

const ADD_ITEMS = unprepared(
  `WITH added AS (
     INSERT INTO ledger.recovery_items (recovery_id, position, route)
     SELECT id, given.position, ${routeOf('feed_id', 'endpoint_id', 'type')}
     FROM ledger.recoveries, unnest($2::bigint[], $3::text[]) given (position, type) WHERE id = $1
   )
   UPDATE ledger.recoveries SET pending = pending + cardinality($2) WHERE id = $1`,
);

const ITEMS = 'recovery_id = $1 AND position = ANY';

/**
 * The counts move only by the items that this statement itself deletes or changes, so two checks at once count nothing
 * twice. A pending item whose delivery has been purged leaves every count, since its outcome can no longer be known.
 */
const CHECK_ITEMS = unprepared(
  `WITH recovery AS MATERIALIZED (
     SELECT feed_id, checked_through FROM ledger.recoveries WHERE id = $1 FOR UPDATE SKIP LOCKED
   ), checked AS MATERIALIZED (
     SELECT item.*, (
       SELECT status FROM ledger.deliveries WHERE position = item.position AND feed_id = recovery.feed_id AND route = item.route
     ) FROM recovery, LATERAL (
       SELECT position, route, is_failed FROM ledger.recovery_items
       WHERE recovery_id = $1 AND position > checked_through ORDER BY position LIMIT $2
     ) item
   ), arrived AS (
     DELETE FROM ledger.recovery_items WHERE ${ITEMS} (ARRAY(SELECT position FROM checked WHERE status = 'delivered'))
     RETURNING is_failed
   ), purged AS (
     DELETE FROM ledger.recovery_items
     WHERE ${ITEMS} (ARRAY(SELECT position FROM checked WHERE status IS NULL)) AND NOT is_failed RETURNING position
   ), closed AS (
     UPDATE ledger.recovery_items SET is_failed = true
     WHERE ${ITEMS} (ARRAY(SELECT position FROM checked WHERE status = 'failed' AND NOT is_failed)) AND NOT is_failed
     RETURNING position
   ), reopened AS (
     UPDATE ledger.recovery_items SET is_failed = false
     WHERE ${ITEMS} (ARRAY(SELECT position FROM checked WHERE status = 'pending' AND is_failed)) AND is_failed
     RETURNING position
   ), change AS (
     SELECT (SELECT count(*) FROM arrived) AS more_delivered, (SELECT count(*) FROM purged) AS unknown,
            (SELECT count(*) FROM closed) - (SELECT count(*) FROM reopened)
              - (SELECT count(*) FROM arrived WHERE is_failed) AS more_failed
   )
   UPDATE ledger.recoveries
   SET delivered = delivered + more_delivered, failed = failed + more_failed,
       pending = pending - more_delivered - more_failed - unknown,
       checked_through = (SELECT CASE WHEN count(*) = $2 THEN max(position) ELSE 0 END FROM checked)
   FROM change WHERE id = $1 AND EXISTS (SELECT FROM recovery)`,
);

/** A recovery's step locks its row and then waits for `lockHistory`, which the caller has. Waiting here would deadlock with it. */
const REMOVE_ITEMS = unprepared(
  `WITH affected AS MATERIALIZED (
     SELECT id FROM ledger.recoveries WHERE feed_id = $1
       AND (SELECT true FROM ledger.recovery_items WHERE recovery_id = id AND position = ANY ($2::bigint[]) LIMIT 1)
     FOR UPDATE NOWAIT
   ), removed AS (
     DELETE FROM ledger.recovery_items WHERE recovery_id = ANY (ARRAY(SELECT id FROM affected)) AND position = ANY ($2::bigint[])
     RETURNING recovery_id, is_failed
   )
   UPDATE ledger.recoveries SET pending = pending - less_pending, failed = failed - less_failed
   FROM (
     SELECT recovery_id, count(*) FILTER (WHERE NOT is_failed) AS less_pending, count(*) FILTER (WHERE is_failed) AS less_failed
     FROM removed GROUP BY 1
   ) change WHERE id = recovery_id`,
);

/**
 * A statement that deletes some items of the recoveries that meet `condition`, and returns a row if there were any.
 * Deleting a long recovery would otherwise take all of its items along in one statement.
 */
export function deleteSomeItems(condition: string): string {
  return `
    DELETE FROM ledger.recovery_items WHERE ctid = ANY (ARRAY(
      SELECT item.ctid FROM ledger.recoveries, LATERAL (
        SELECT ctid FROM ledger.recovery_items WHERE recovery_id = recoveries.id ORDER BY position LIMIT 1000
      ) item WHERE ${condition} LIMIT 1000
    )) RETURNING position`;
}

/** Counts these deliveries as pending for a recovery. Call it in the transaction that queues them. */
export async function trackOutcomes(
  session: Session,
  recoveryId: string,
  queued: readonly Missed[],
): Promise<void> {
  const events = queued.map(({ event }) => event);
  await session.run(ADD_ITEMS, [
    recoveryId,
    events.map(({ position }) => position),
    events.map(({ type }) => type),
  ]);
}

/** Takes the events at these positions, which are being erased, out of what a feed's recoveries count as pending or failed. */
export async function untrackOutcomes(
  session: Session,
  feedId: number,
  positions: readonly number[],
): Promise<void> {
  await session.run(REMOVE_ITEMS, [feedId, positions]);
}

/**
 * Brings a recovery's counts up to date for at most `limit` of the deliveries that have not been seen to arrive. The next
 * check goes on with the others. It does nothing while another transaction is stepping or checking the recovery.
 */
export async function checkOutcomes(session: Session, recoveryId: string, limit: number): Promise<void> {
  await session.run(CHECK_ITEMS, [recoveryId, limit]);
}
