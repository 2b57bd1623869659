import { LEAF_BYTES } from '@aviso/ledger-core';
import { type Transaction, unprepared } from '@aviso/postgres';
import type { LogKeys } from '../log/keys';
import { DamagedLog } from '../log/log';
import { grow, storeGrowths } from './growth';
import { checkHead, readHeads, signHeads } from './heads';
import { type QueuedLeaves, takeQueued } from './queue';

/** The feeds of a transaction share this many leaves. Hashing more would keep the process from its requests for too long. */
const LEAVES_PER_TRANSACTION = 10_000;

const lockKey = (feedId: string): string => `hashtextextended('ledger.log', ${feedId})`;

const LOCK_LOG = unprepared(`SELECT pg_advisory_xact_lock(${lockKey('$1')})`);
const LOCK_FREE_LOGS = unprepared<{ id: number }>(
  `SELECT id::float8 FROM unnest($1::bigint[]) id WHERE pg_try_advisory_xact_lock(${lockKey('id')})`,
);

/** Waits for any other sealer of this feed. Nothing but sealers takes this lock. */
export async function lockLog(transaction: Transaction, feedId: number): Promise<void> {
  await transaction.run(LOCK_LOG, [feedId]);
}

/**
 * Moves these feeds' queued leaves to their logs, and signs the new checkpoints. All of it commits together, so each leaf
 * is appended once, and no checkpoint is seen before its leaves are stored. A feed that another sealer has is passed over.
 * It gives the feeds that used up their share, and so may have more.
 */
export async function sealFeeds(
  transaction: Transaction,
  keys: LogKeys,
  feedIds: readonly number[],
): Promise<number[]> {
  const locked = (await transaction.run(LOCK_FREE_LOGS, [feedIds])).map(({ id }) => id);
  if (locked.length === 0) return [];
  // The keys are read after the locks, so they include whichever key another sealer last signed these logs with.
  const [keyring, stored] = await Promise.all([keys.read(transaction), readHeads(transaction, locked)]);
  const heads = stored.map((each) => checkHead(each, keyring));

  const share = Math.ceil(LEAVES_PER_TRANSACTION / locked.length);
  const queued = await takeQueued(
    transaction,
    heads.map(({ feedId }) => feedId),
    share,
  );
  const torn = [...queued.values()].flat().find(({ leaves }) => leaves.length % LEAF_BYTES !== 0);
  if (torn) throw new DamagedLog(torn.feedId, 'a row of its queue holds part of a leaf');

  const due = heads.filter(
    ({ feedId, keyId = keyring.signerId }) => queued.has(feedId) || keyId !== keyring.signerId,
  );
  const growths = due.map((head) => grow(head, queued.get(head.feedId) ?? []));
  const grown = growths.map(({ head }) => head);
  await Promise.all([storeGrowths(transaction, growths), signHeads(transaction, grown, keyring)]);
  return [...queued].filter(([, rows]) => countLeaves(rows) >= share).map(([feedId]) => feedId);
}

function countLeaves(rows: readonly QueuedLeaves[]): number {
  return rows.reduce((count, { leaves }) => count + leaves.length / LEAF_BYTES, 0);
}
