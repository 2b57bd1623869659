import { lockHistory } from '@aviso/ledger-core';
import type { Database, Transaction } from '@aviso/postgres';
import { type Task, tryStep } from '../setbacks';
import type { Expiry } from './expiries';
import { lockPolicy } from './policy';

/** One feed's purge, with what was decided when it began. */
export interface Purge extends Expiry {
  readonly isArchived: boolean;
}

/**
 * Takes the locks of a purge, and says whether it may go on. A purge can last hours, in which its tenant may be put under
 * a hold, be given an archive or a longer retention, or go back to the installation's retention, which may be longer.
 */
export async function lockForPurge(transaction: Transaction, purge: Purge): Promise<boolean> {
  const policy = await lockPolicy(transaction, purge.feedId);
  if (!policy || (policy.archiveCutoff !== null) !== purge.isArchived) return false;
  if (policy.ownCutoff ? policy.ownCutoff < purge.cutoff : purge.isOwnCutoff) return false;
  await lockHistory(transaction, purge.feedId);
  return true;
}

/** Runs one short transaction of a purge. Undefined means that it failed or may not go on, and is left to the next pass. */
export function purgeStep<Result>(
  database: Database,
  purge: Purge,
  step: (transaction: Transaction) => Promise<Result>,
): Promise<Result | undefined> {
  const task: Task = { work: 'purge', target: String(purge.feedId), feedId: purge.feedId };
  return tryStep(database, task, async (transaction) =>
    (await lockForPurge(transaction, purge)) ? step(transaction) : undefined,
  );
}
