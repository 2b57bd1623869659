import { groupBy } from '@aviso/batching';
import { LEAF_BYTES } from '@aviso/ledger-core';
import { type Database, type Transaction, unprepared } from '@aviso/postgres';

/** A row of `ledger.unsealed`. */
export interface QueuedLeaves {
  readonly feedId: number;
  readonly firstStartedAt: Date;
  readonly lastStartedAt: Date;
  readonly leaves: Buffer;
}

/**
 * A common table expression with the oldest row of each feed that has leaves queued. It steps from feed to feed through
 * the primary key, so a long queue costs no more than a short one.
 */
export const OLDEST_QUEUED = `
  RECURSIVE oldest_queued AS (
    (SELECT feed_id, queued_at FROM ledger.unsealed ORDER BY feed_id, id LIMIT 1)
    UNION ALL
    SELECT next.* FROM oldest_queued, LATERAL (
      SELECT feed_id, queued_at FROM ledger.unsealed WHERE feed_id > oldest_queued.feed_id ORDER BY feed_id, id LIMIT 1
    ) next
  )`;

/** It takes whole rows, until a feed has had its share `$2`. */
const TAKE = unprepared<QueuedLeaves>(
  `WITH taken AS (
     DELETE FROM ledger.unsealed WHERE ctid = ANY (ARRAY(
       SELECT oldest.ctid FROM unnest($1::bigint[]) feed (id), LATERAL (
         SELECT ctid, sum(length(leaves)) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) - length(leaves) AS bytes_before
         FROM ledger.unsealed WHERE feed_id = feed.id ORDER BY id LIMIT $2::integer
       ) oldest WHERE bytes_before < $2::integer * ${LEAF_BYTES}
     ))
     RETURNING *
   )
   SELECT feed_id::float8 AS "feedId", first_started_at AS "firstStartedAt", last_started_at AS "lastStartedAt", leaves
   FROM taken ORDER BY id`,
);

/** Removes about `share` of each feed's oldest leaves from the queue, and gives them by feed. */
export async function takeQueued(
  transaction: Transaction,
  feedIds: readonly number[],
  share: number,
): Promise<Map<number, QueuedLeaves[]>> {
  return groupBy(await transaction.run(TAKE, [feedIds, share]), ({ feedId }) => feedId);
}

/** Every round walks past the queues' dead rows, and autovacuum comes by only once a minute. */
export async function vacuumSealingQueues(database: Database): Promise<void> {
  await database.orm.query('VACUUM (SKIP_LOCKED, INDEX_CLEANUP ON) ledger.unsealed, ledger.unhashed');
}
