import { LogKeys, queueEarlierAttempts, sealRound } from '@aviso/ledger-history';
import type { Database } from '@aviso/postgres';
import { Vault } from '@aviso/vault';

/** The encryption key of every ledger that a test uses without a service. */
export const TEST_ENCRYPTION_KEY = Buffer.alloc(32);

export async function openLogKeys(database: Database): Promise<LogKeys> {
  return new LogKeys(await Vault.unlock(database, [TEST_ENCRYPTION_KEY]));
}

/** Does the sealer's work until none is left that it can do. */
export async function sealAll(database: Database): Promise<void> {
  const keys = await openLogKeys(database);
  for (let more = true; more;) {
    const hasQueued = await queueEarlierAttempts(database);
    more = (await sealRound(database, keys)).isBehind || hasQueued;
  }
}
