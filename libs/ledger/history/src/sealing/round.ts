import { type Database, isLockTimeout, isOutage, unprepared } from '@aviso/postgres';
import type { LogKeys } from '../log/keys';
import { LIMIT_LOCK_WAITS, mayBeTried, tryStep } from '../setbacks';
import { OLDEST_QUEUED } from './queue';
import { lockLog, sealFeeds } from './seal';

/** Quiet feeds share a transaction's round trips. Each takes a lock, and PostgreSQL has room for only some thousands. */
const FEEDS_PER_TRANSACTION = 100;

/** The most that a round spends on feeds with long queues, before it looks again for quiet ones. */
const FURTHER_TRANSACTIONS = 10;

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

export interface SealingRound {
  /** How many feeds were due. */
  readonly feedCount: number;
  /** Whether a feed had more than the round could take. */
  readonly isBehind: boolean;
}

/**
 * Gives every feed that is due a turn, and then further turns to those that used up their share. With no quiet feeds
 * among them their shares are larger, so one busy tenant keeps up beside thousands. `signal` ends the round early.
 */
export async function sealRound(
  database: Database,
  keys: LogKeys,
  signal?: AbortSignal,
): Promise<SealingRound> {
  const due = await database.run(FIND_DUE);
  // A fault of the keys is nobody's in particular, and must not be noted as a setback of every feed.
  if (due.length > 0) await keys.read(database);
  const together = due.filter(({ hasSetback }) => !hasSetback).map(({ id }) => id);
  const alone = due.filter(({ hasSetback }) => hasSetback).map(({ id }) => id);

  const transactions = Math.ceil(together.length / FEEDS_PER_TRANSACTION) + FURTHER_TRANSACTIONS;
  for (let done = 0; done < transactions && together.length > 0 && !signal?.aborted; done++) {
    const feedIds = together.splice(0, FEEDS_PER_TRANSACTION);
    try {
      together.push(...(await sealTogether(database, keys, feedIds)));
    } catch (error) {
      if (isOutage(error) && !isLockTimeout(error)) throw error;
      // Each is tried by itself, which finds the one at fault and notes why.
      alone.push(...feedIds);
    }
  }
  const behind = [...together];
  for (const feedId of alone) if (!signal?.aborted) behind.push(...(await sealAlone(database, keys, feedId)));
  return { feedCount: due.length, isBehind: behind.length > 0 };
}

function sealTogether(database: Database, keys: LogKeys, feedIds: readonly number[]): Promise<number[]> {
  return database.transaction(async (transaction) => {
    await transaction.write(LIMIT_LOCK_WAITS);
    return sealFeeds(transaction, keys, feedIds);
  });
}

async function sealAlone(database: Database, keys: LogKeys, feedId: number): Promise<number[]> {
  const behind = await tryStep(
    database,
    { work: 'sealing', target: String(feedId), feedId },
    async (transaction) => {
      // Passing over a feed that another sealer has would count as a success, and end a setback that still stands.
      await lockLog(transaction, feedId);
      return sealFeeds(transaction, keys, [feedId]);
    },
  );
  return behind ?? [];
}
