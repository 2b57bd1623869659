import type { Wake } from '@aviso/contracts';
import {
  addToTallies,
  demoteLateHeads,
  documentKeySql,
  type Feed,
  lineOf,
  lockHistory,
  lockLines,
  promoteHeads,
  toDeliveryId,
  payloadSizeOf,
} from '@aviso/ledger-core';
import { statement, type Transaction } from '@aviso/postgres';

const READ_RESENT = statement<{
  uuid: string;
  feedId: number;
  endpointId: string;
  line: string | null;
  size: number;
  nowMs: number;
}>(
  'read-resent',
  `SELECT delivery.id AS uuid, feed_id::float8 AS "feedId", endpoint_id AS "endpointId", ${payloadSizeOf('event')} AS size,
          CASE WHEN sequence IS NOT NULL THEN ${documentKeySql('event.subject', 'event.origin_tenant_id')} END AS line,
          floor(date_part('epoch', now()) * 1000) AS "nowMs"
   FROM ledger.deliveries delivery JOIN ledger.events event USING (feed_id, position)
   WHERE feed_id = $1 AND delivery.id = ANY ($2::uuid[])`,
);

/**
 * Waits for any outcome that a dispatcher is writing for these deliveries. The queue's rows are locked before the
 * deliveries' rows, as in `settle`, because the other order could deadlock with it.
 */
const LOCK_PENDING = statement(
  'lock-pending',
  'SELECT FROM ledger.queue WHERE feed_id = $1 AND delivery_id = ANY ($2::uuid[]) FOR UPDATE',
);

/** Takes closed deliveries out of their tallies. It must run before `REQUEUE`, which overwrites their status. */
const UNCOUNT_CLOSED = statement(
  'uncount-closed',
  addToTallies(`
    SELECT feed_id, id, endpoint_id, -(status = 'delivered')::integer, -(status = 'failed')::integer
    FROM ledger.deliveries WHERE feed_id = $1 AND id = ANY ($2::uuid[]) AND status <> 'pending'`),
);

/**
 * Queues a closed delivery again, and makes a waiting retry due now. An attempt in flight is allowed to finish, and
 * `resend` marks its row so that another attempt follows. A delivery in a line waits for earlier events.
 */
const REQUEUE = statement(
  'requeue',
  `WITH reopened AS (
     UPDATE ledger.deliveries SET status = 'pending', reason = NULL, closed_at = NULL
     FROM json_to_recordset($2) AS given (uuid uuid, line text, size integer)
     WHERE feed_id = $1 AND id = given.uuid
     RETURNING feed_id, id, position, endpoint_id, attempt_count, sequence, line, size
   )
   INSERT INTO ledger.queue AS waiting (feed_id, delivery_id, position, endpoint_id, attempt_count, sequence, line, size, due_at)
   SELECT *, CASE WHEN line IS NULL THEN now() END FROM reopened
   ON CONFLICT (feed_id, delivery_id) DO UPDATE
   SET step = 0, resend = waiting.claim IS NOT NULL,
       due_at = CASE WHEN waiting.claim IS NULL AND waiting.due_at > now() THEN now() ELSE waiting.due_at END`,
);

/** Starts these deliveries' schedules again, in the caller's transaction. Gives the wakes to send after the commit. */
export async function resend(
  transaction: Transaction,
  feed: Feed,
  deliveryUuids: readonly string[],
): Promise<Wake[]> {
  await lockHistory(transaction, feed.id);
  const deliveries = await transaction.run(READ_RESENT, [feed.id, deliveryUuids]);
  const lines = deliveries.flatMap(lineOf);
  await lockLines(transaction, lines);
  await transaction.run(LOCK_PENDING, [feed.id, deliveryUuids]);
  await transaction.run(UNCOUNT_CLOSED, [feed.id, deliveryUuids]);
  await transaction.run(REQUEUE, [feed.id, JSON.stringify(deliveries)]);
  await demoteLateHeads(transaction, lines);
  await promoteHeads(transaction, lines);
  return deliveries.map(({ uuid, endpointId, nowMs }) => ({
    endpointId,
    tenantId: feed.tenantId,
    deliveryIds: [toDeliveryId(uuid)],
    dueAtMs: nowMs,
  }));
}
