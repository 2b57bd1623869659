import { LogKeys } from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { Vault } from '@aviso/vault';
import { readAddresses } from '../servers/addresses';
import { auditCommand } from '../servers/audit-command';
import { findEncryptionKeys } from '../servers/encryption-keys';

/** Standard output has only the new public key, so that a script can pass it on. */
export async function rotateLogKey(): Promise<void> {
  const encryptionKeys = findEncryptionKeys();
  const database = await Database.connect(readAddresses().databaseUrl, []);
  try {
    const keys = new LogKeys(await Vault.unlock(database, encryptionKeys));
    const publicKey = await database.transaction(async (transaction) => {
      const target = await keys.rotate(transaction);
      await auditCommand(transaction, { action: 'log_key.rotated', target });
      return target;
    });
    console.log(publicKey);
    console.error(
      'This key signs from now on. Give it to your auditors, who keep the earlier keys for earlier receipts.',
    );
  } finally {
    await database.close();
  }
}
