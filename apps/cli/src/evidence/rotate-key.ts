import { LogKeys } from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { Vault } from '@aviso/vault';
import { readAddresses } from '../servers/addresses';
import { findEncryptionKeys } from '../servers/encryption-keys';

/** Standard output has only the new public key, so that a script can pass it on. */
export async function rotateLogKey(): Promise<void> {
  const encryptionKeys = findEncryptionKeys();
  const database = await Database.connect(readAddresses().databaseUrl, []);
  try {
    const keys = new LogKeys(await Vault.unlock(database, encryptionKeys));
    console.log(await database.transaction((transaction) => keys.rotate(transaction)));
    console.error(
      'This key signs from now on. Give it to your auditors, who keep the earlier keys for earlier receipts.',
    );
  } finally {
    await database.close();
  }
}
