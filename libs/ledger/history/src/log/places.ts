import { HASH_BYTES } from '@aviso/evidence';
import { LEAF_BYTES } from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';
import { type Log, readLog } from './log';

export interface SoughtAttempt {
  readonly deliveryUuid: string;
  readonly number: number;
  readonly startedAtMs: number;
}

/**
 * Where an attempt's leaf is, with the hash that was sealed. An attempt is `absent` if it has no leaf and waits for none:
 * its row was added, or its time was changed, by something other than Aviso.
 */
export type Place = { readonly index: number; readonly hash: Buffer } | 'waiting' | 'absent';

export interface Placing {
  /** Its checkpoint covers every leaf that was found. */
  readonly log: Log | undefined;
  /** In the order of the attempts. */
  readonly places: Place[];
}

/**
 * An SQL condition on a row with the `delivery_id`, `number` and `started_at` of an attempt. It is true of every attempt
 * that is on its way to the log. It is also true, for that while, of a sealed one that started among them.
 * `feedId` should be a parameter, so that the feed's queue is read once and not for each row.
 */
export function awaitsSealing(feedId: string, attempt: string): string {
  return `((
    ${attempt}.started_at <@ (
      SELECT tstzrange(min(first_started_at), max(last_started_at), '[]') FROM ledger.unsealed
      WHERE feed_id = ${feedId} HAVING count(*) > 0
    )
    OR (SELECT true FROM ledger.unhashed
        WHERE feed_id = ${feedId} AND delivery_id = ${attempt}.delivery_id AND number = ${attempt}.number)
    OR (SELECT ${attempt}.delivery_id > after AND ${attempt}.delivery_id <= through FROM ledger.log_arrears WHERE feed_id = ${feedId})
  ) IS TRUE)`;
}

/**
 * No index has an entry for each leaf, since that would double the log's size. The bundles whose span has the attempt's
 * time are searched instead, the narrowest first: one slow or old attempt makes a bundle span many others.
 * It is one statement, so that an attempt that is sealed meanwhile is seen in the queue or in the log.
 */
const PLACE = unprepared<{ index: number | null; hash: Buffer; isWaiting: boolean }>(
  `SELECT leaf.index::float8, leaf.hash, leaf.index IS NULL AND ${awaitsSealing('$1', 'sought')} AS "isWaiting"
   FROM unnest($2::uuid[], $3::integer[], $4::timestamptz[]) WITH ORDINALITY sought (delivery_id, number, started_at, ordinal)
   LEFT JOIN LATERAL (
     SELECT first_index + at / ${LEAF_BYTES} AS index, substr(leaves, at + ${LEAF_BYTES - HASH_BYTES}, ${HASH_BYTES}) AS hash
     FROM (
       SELECT first_index, leaves, position(uuid_send(sought.delivery_id) || int4send(sought.number) IN leaves) AS at
       FROM (
         SELECT first_index, leaves FROM ledger.log_bundles
         WHERE numrange(ledger.feed_time(feed_id, first_started_at), ledger.feed_time(feed_id, last_started_at), '[]')
               @> ledger.feed_time($1, sought.started_at)
         ORDER BY last_started_at - first_started_at OFFSET 0
       ) candidate OFFSET 0
     ) searched WHERE at > 0 LIMIT 1
   ) leaf ON true
   ORDER BY ordinal`,
);

/** Finds attempts in their feed's log. They may have left the ledger. */
export async function placeAttempts(
  session: Session,
  feedId: number,
  attempts: readonly SoughtAttempt[],
): Promise<Placing> {
  const rows = await session.run(PLACE, [
    feedId,
    attempts.map(({ deliveryUuid }) => deliveryUuid),
    attempts.map(({ number }) => number),
    attempts.map(({ startedAtMs }) => new Date(startedAtMs)),
  ]);
  const log = await readLog(session, feedId);
  const places = rows.map(({ index, hash, isWaiting }): Place => {
    if (index !== null && index < (log?.size ?? 0)) return { index, hash };
    return isWaiting ? 'waiting' : 'absent';
  });
  return { log, places };
}
