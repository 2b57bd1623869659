import { readEncryptionKeys } from '@aviso/settings';
import type { Command } from 'commander';
import { readAddresses } from '../servers/addresses';

export function addRotateKeyCommand(evidence: Command): void {
  evidence
    .command('rotate-key')
    .description('sign checkpoints with a new key from now on, and print its public half')
    .action(rotateKey);
}

async function rotateKey(): Promise<void> {
  const { databaseUrl } = readAddresses();
  const encryptionKeys = readEncryptionKeys(process.env);
  // These are imported late, so that the commands that work offline start without them.
  const { Database } = await import('@aviso/postgres');
  const { Vault } = await import('@aviso/vault');
  const { LogKeys } = await import('@aviso/ledger-history');
  const database = await Database.connect(databaseUrl, []);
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
