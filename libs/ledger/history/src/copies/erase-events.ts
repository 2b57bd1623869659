import type { AttemptFacts } from '@aviso/evidence';
import { addToTallies, lineOf, promoteHeads } from '@aviso/ledger-core';
import { type Transaction, unprepared } from '@aviso/postgres';
import { noteErased } from '../log/erasure-notes';
import type { LogKeys } from '../log/keys';
import { doubtMissesIn } from '../missed/blocks';
import { ATTEMPT_FACTS, JOIN_CONTEXT } from '../reading/attempt-facts';
import { DELIVERIES_AT } from '../records/ledger-records';
import { untrackOutcomes } from '../recovering/outcomes';
import { deleteEvents } from '../retention/old-events.sql';
import { type CopyErasure, erasureOf } from './copy-erasure';
import { eraseIdleLines, eraseStates } from './erase-documents';

/** A step looks at this many positions, and erases this many events at most. It holds their rows for only milliseconds. */
const WINDOW = 5_000;
const CHUNK = 100;

interface Copy {
  readonly position: number;
  readonly originTenantId: string;
  readonly subject: string | null;
}

/** `$3` is a jsonb object with the last position to be erased of each origin. */
const FIND_COPIES = unprepared<Copy>(
  `SELECT position::float8, origin_tenant_id AS "originTenantId", subject FROM ledger.events
   WHERE feed_id = $1 AND position <= $2 AND position > $2 - ${WINDOW} AND position <= ($3::jsonb ->> origin_tenant_id)::bigint
   ORDER BY events.position DESC LIMIT ${CHUNK}`,
);

/** It passes over what has been purged in one step. An erasure that has come to the start of its span goes on to documents. */
const MOVE_ON = unprepared(
  `UPDATE ledger.copy_erasures
   SET position = least(position, next), stage = CASE WHEN next < first_position THEN 'documents' ELSE stage END
   FROM coalesce((SELECT position FROM ledger.events WHERE feed_id = $1 AND position <= $3 ORDER BY position DESC LIMIT 1), 0) next
   WHERE feed_id = $1 AND id = ANY ($2::bigint[])`,
);

/** It waits for any outcome that is being written. One that comes later finds no claim, and is dropped. */
const UNQUEUE = unprepared<{ feedId: number; endpointId: string; line: string | null }>(
  `DELETE FROM ledger.queue WHERE feed_id = $1 AND delivery_id = ANY (ARRAY(SELECT id FROM ${DELIVERIES_AT}))
   RETURNING feed_id::float8 AS "feedId", endpoint_id AS "endpointId", line`,
);

const READ_ATTEMPTS = unprepared<AttemptFacts & Copy>(
  `SELECT wanted.position::float8, ${ATTEMPT_FACTS} FROM ${DELIVERIES_AT},
     LATERAL (
       SELECT id, type, subject, origin_tenant_id FROM ledger.events WHERE feed_id = $1 AND position = wanted.position LIMIT 1
     ) event,
     LATERAL (SELECT * FROM ledger.attempts WHERE delivery_id = delivery.id OFFSET 0) attempt
     ${JOIN_CONTEXT}`,
);

/** Attempts stay in the stats, which tell by them how an endpoint has answered. */
const UNCOUNT_CLOSED = unprepared(
  addToTallies(`
    SELECT feed_id, id, endpoint_id, -(status = 'delivered')::integer, -(status = 'failed')::integer
    FROM ${DELIVERIES_AT} WHERE status <> 'pending'`),
);

/** Unlike the purge, it leaves `ledger.purges` alone. A reader's cursor stays good, and passes over the gaps. */
const DELETE_EVENTS = unprepared(
  `WITH chunk AS MATERIALIZED (SELECT unnest($2::bigint[]) AS position), ${deleteEvents('chunk')} SELECT`,
);

/** Erases the next copies of these erasures. It goes from the newest down, as those are the likeliest to be pending. */
export async function eraseSomeEvents(
  transaction: Transaction,
  keys: LogKeys,
  feedId: number,
  erasures: readonly CopyErasure[],
): Promise<void> {
  const start = Math.max(...erasures.map(({ position }) => position));
  const ends = Object.fromEntries(
    erasures
      .toSorted((one, other) => one.lastPosition - other.lastPosition)
      .map((each) => [each.originTenantId, each.lastPosition]),
  );
  const copies = await transaction.run(FIND_COPIES, [feedId, start, JSON.stringify(ends)]);
  if (copies.length > 0) await erase(transaction, keys, feedId, copies, erasures);
  const reached = (copies[CHUNK - 1]?.position ?? start - WINDOW + 1) - 1;
  await transaction.run(MOVE_ON, [feedId, erasures.map(({ id }) => id), reached]);
}

/** Rows are locked in the order in which intake and the dispatcher lock them: states, lines, the queue, and then tallies. */
async function erase(
  transaction: Transaction,
  keys: LogKeys,
  feedId: number,
  copies: readonly Copy[],
  erasures: readonly CopyErasure[],
): Promise<void> {
  const dueTo = (copy: Copy): CopyErasure => erasureOf(erasures, copy) as CopyErasure;
  const positions = copies.map(({ position }) => position);
  const values = [feedId, positions];
  const documents = copies.flatMap((copy) =>
    copy.subject === null ? [] : { subject: copy.subject, erasure: dueTo(copy) },
  );
  await untrackOutcomes(transaction, feedId, positions);
  const lines = await eraseStates(transaction, feedId, documents);
  await promoteHeads(transaction, (await transaction.run(UNQUEUE, values)).flatMap(lineOf));
  await eraseIdleLines(transaction, feedId, lines);

  const attempts = await transaction.run(READ_ATTEMPTS, values);
  await noteErased(
    transaction,
    keys,
    feedId,
    attempts.map((attempt) => ({ attempt, erasure: dueTo(attempt) })),
  );
  await doubtMissesIn(transaction, feedId, {
    after: Math.min(...positions) - 1,
    through: Math.max(...positions),
  });
  await transaction.run(UNCOUNT_CLOSED, values);
  await transaction.run(DELETE_EVENTS, values);
}
