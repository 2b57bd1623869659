import { type Database, isLockTimeout, isOutage, unprepared } from '@aviso/postgres';
import type { LogKeys } from '../log/keys';
import { LIMIT_LOCK_WAITS, mayBeTried, tryStep } from '../setbacks';
import { OLDEST_QUEUED } from './queue';
import { lockLog, sealFeeds } from './seal';

/** Quiet feeds share a transaction's round trips. Each takes a lock, and PostgreSQL has room for only some thousands. */
const FEEDS_PER_TRANSACTION = 100;

/** After a rotation, a round signs this many idle logs anew, so that the new attempts of others do not wait for them all. */
const IDLE_LOGS_PER_ROUND = 1_000;

const hasSetback = (feedId: string): string =>
  `EXISTS (SELECT FROM ledger.setbacks WHERE work = 'sealing' AND target = ${feedId}::text)`;

const isDue = (feedId: string): string =>
  `(SELECT tenant_id IS NOT NULL FROM ledger.feeds WHERE id = ${feedId}) AND ${mayBeTried('sealing', feedId)}`;

/** The feeds that have leaves queued, a checkpoint signed by a retired key, or a setback that may have been mended. */
const FIND_DUE = unprepared<{ id: number; hasSetback: boolean }>(
  `WITH ${OLDEST_QUEUED}
   SELECT feed_id::float8 AS id, ${hasSetback('due.feed_id')} AS "hasSetback" FROM (
     SELECT feed_id FROM oldest_queued
     UNION SELECT feed_id FROM ledger.setbacks WHERE work = 'sealing'
     UNION (
       SELECT feed_id FROM ledger.logs
       WHERE key_id < (SELECT max(id) FROM ledger.log_keys) AND ${isDue('logs.feed_id')} LIMIT ${IDLE_LOGS_PER_ROUND}
     )
   ) due WHERE ${isDue('due.feed_id')} ORDER BY feed_id`,
);

/**
 * Gives every feed that is due one turn. After each transaction it yields whether a feed had more than its share, so that
 * the caller can stop, or start the next round at once.
 */
export async function* sealRound(database: Database, keys: LogKeys): AsyncGenerator<boolean> {
  const due = await database.run(FIND_DUE);
  if (due.length === 0) return;
  // A fault of the keys is nobody's in particular, and must not be noted as a setback of every feed.
  await keys.read(database);
  const together = due.filter(({ hasSetback }) => !hasSetback).map(({ id }) => id);
  const alone = due.filter(({ hasSetback }) => hasSetback).map(({ id }) => id);

  while (together.length > 0) {
    const feedIds = together.splice(0, FEEDS_PER_TRANSACTION);
    yield await sealTogether(database, keys, feedIds).catch((error: unknown) => {
      if (isOutage(error) && !isLockTimeout(error)) throw error;
      // Each is tried by itself, which finds the one at fault and notes why.
      alone.push(...feedIds);
      return false;
    });
  }
  for (const feedId of alone) yield await sealAlone(database, keys, feedId);
}

function sealTogether(database: Database, keys: LogKeys, feedIds: readonly number[]): Promise<boolean> {
  return database.transaction(async (transaction) => {
    await transaction.write(LIMIT_LOCK_WAITS);
    return sealFeeds(transaction, keys, feedIds);
  });
}

async function sealAlone(database: Database, keys: LogKeys, feedId: number): Promise<boolean> {
  const hasMore = await tryStep(
    database,
    { work: 'sealing', target: String(feedId), feedId },
    async (transaction) => {
      // Passing over a feed that another sealer has would count as a success, and end a setback that still stands.
      await lockLog(transaction, feedId);
      return sealFeeds(transaction, keys, [feedId]);
    },
  );
  return hasMore ?? false;
}
