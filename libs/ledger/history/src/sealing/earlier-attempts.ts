import { groupBy } from '@aviso/batching';
import { type AttemptFacts, hashEntry } from '@aviso/evidence';
import { type Leaf, packLeaves, toDeliveryUuid } from '@aviso/ledger-core';
import { type Database, type Session, unprepared } from '@aviso/postgres';
import { ATTEMPT_FACTS, JOIN_CONTEXT } from '../reading/attempt-facts';

/**
 * An earlier release wrote no leaves. Its attempts reach `ledger.unhashed` by a trigger if it makes them during a rolling
 * upgrade, and from their feed's arrears if it made them before. From there they are hashed, and queued like any other.
 */

const CHUNK = 500;

/** A feed's arrears wait while its queue has this many rows, so that a new attempt is never far back in it. */
const QUEUED_ROWS_AT_MOST = 40;

/** Removes a chunk from `ledger.unhashed`. It gives nothing for an attempt that an earlier release has purged meanwhile. */
const TAKE_UNHASHED = unprepared<AttemptFacts & { feedId: number }>(
  `WITH taken AS (
     DELETE FROM ledger.unhashed WHERE ctid = ANY (ARRAY(
       SELECT ctid FROM ledger.unhashed ORDER BY queued_at LIMIT ${CHUNK} FOR UPDATE SKIP LOCKED
     ))
     RETURNING feed_id, delivery_id, number
   )
   SELECT taken.feed_id::float8 AS "feedId", ${ATTEMPT_FACTS} FROM taken
   CROSS JOIN LATERAL (SELECT * FROM ledger.attempts WHERE delivery_id = taken.delivery_id AND number = taken.number LIMIT 1) attempt
   CROSS JOIN LATERAL (SELECT * FROM ledger.deliveries WHERE feed_id = taken.feed_id AND id = taken.delivery_id LIMIT 1) delivery
   CROSS JOIN LATERAL (
     SELECT id, type, subject, origin_tenant_id FROM ledger.events WHERE feed_id = taken.feed_id AND position = delivery.position LIMIT 1
   ) event
   ${JOIN_CONTEXT} ORDER BY attempt.started_at, attempt.number`,
);

const QUEUE_LEAVES = unprepared(
  'INSERT INTO ledger.unsealed (feed_id, first_started_at, last_started_at, leaves) VALUES ($1, $2, $3, $4)',
);

/**
 * Goes a chunk further through the arrears of the feed that has waited longest. The attempts are queued in the statement
 * that moves the mark past them, so each is queued once. It returns a row if there was such a feed.
 */
const STEP_ARREARS = unprepared(
  `WITH turn AS MATERIALIZED (
     SELECT feed_id, after, through FROM ledger.log_arrears
     WHERE (SELECT true FROM ledger.unsealed WHERE feed_id = log_arrears.feed_id OFFSET ${QUEUED_ROWS_AT_MOST} LIMIT 1) IS NULL
     ORDER BY stepped_at LIMIT 1 FOR UPDATE SKIP LOCKED
   ), chunk AS MATERIALIZED (
     SELECT feed_id, id FROM turn, LATERAL (
       SELECT id FROM ledger.deliveries WHERE feed_id = turn.feed_id AND id > after AND id <= through ORDER BY id LIMIT ${CHUNK}
     ) next
   ), queued AS (
     INSERT INTO ledger.unhashed (feed_id, delivery_id, number)
     SELECT feed_id, id, number FROM chunk, LATERAL (
       SELECT number FROM ledger.attempts WHERE delivery_id = chunk.id AND queued_when_made IS NULL OFFSET 0
     ) earlier
   ), moved AS (
     UPDATE ledger.log_arrears SET after = (SELECT id FROM chunk ORDER BY id DESC LIMIT 1), stepped_at = now()
     WHERE feed_id = (SELECT feed_id FROM turn) AND (SELECT count(*) FROM chunk) = ${CHUNK}
   ), cleared AS (
     DELETE FROM ledger.log_arrears WHERE feed_id = (SELECT feed_id FROM turn) AND (SELECT count(*) FROM chunk) < ${CHUNK}
   )
   SELECT FROM turn`,
);

/** Does a little for the attempts of earlier releases, and says whether there was anything to do. Arrears come last. */
export async function queueEarlierAttempts(database: Database): Promise<boolean> {
  return (await database.transaction(hashSome)) || (await database.run(STEP_ARREARS)).length > 0;
}

async function hashSome(transaction: Session): Promise<boolean> {
  const attempts = await transaction.run(TAKE_UNHASHED);
  await Promise.all(
    [...groupBy(attempts, ({ feedId }) => feedId)].map(([feedId, own]) => {
      const times = own.map(({ startedAtMs }) => startedAtMs);
      const span = [new Date(Math.min(...times)), new Date(Math.max(...times))];
      return transaction.run(QUEUE_LEAVES, [feedId, ...span, packLeaves(own.map(leafOf))]);
    }),
  );
  return attempts.length > 0;
}

function leafOf(facts: AttemptFacts): Leaf {
  return {
    deliveryUuid: toDeliveryUuid(facts.deliveryId) as string,
    number: facts.number,
    hash: hashEntry(facts),
  };
}
