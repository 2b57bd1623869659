import type { Realm } from '@aviso/contracts';
import { openFeed } from '@aviso/ledger-core';
import type { Database } from '@aviso/postgres';
import type { LogKeys } from '../log/keys';
import { type Log, readLog } from '../log/log';
import { checkHead, readHeads, signHeads } from './heads';
import { lockLog } from './seal';

/**
 * A realm's log. If it has none yet, an empty one is signed, so that an auditor can keep a checkpoint from the first day.
 * Undefined only if the tenant is deleted at that very moment.
 */
export async function openLog(database: Database, keys: LogKeys, realm: Realm): Promise<Log | undefined> {
  const { id: feedId } = await openFeed(database, realm);
  return (
    (await readLog(database, feedId)) ??
    database.transaction(async (transaction) => {
      await lockLog(transaction, feedId);
      const [keyring, stored] = await Promise.all([keys.read(transaction), readHeads(transaction, [feedId])]);
      const unsigned = stored
        .filter(({ checkpoint }) => checkpoint === null)
        .map((head) => checkHead(head, keyring));
      await signHeads(transaction, unsigned, keyring);
      return readLog(transaction, feedId);
    })
  );
}
