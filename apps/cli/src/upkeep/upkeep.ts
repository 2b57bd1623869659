import { Database } from '@aviso/postgres';
import { Kafka } from '@aviso/kafka';
import { readEncryptionKeys } from '@aviso/settings';
import { NEW_KEY_DELAY_SECONDS, rotateDataKeys } from '@aviso/vault';
import { Logger } from '@nestjs/common';
import type { Command } from 'commander';
import { parseTime, TIME_HELP } from '../client/arguments';
import { readAddresses } from '../servers/addresses';
import { auditCommand } from '../servers/audit-command';
import { withDatabase } from './with-database';

export function addUpkeepCommands(program: Command): void {
  program
    .command('migrate')
    .description('migrate the database and make the missing topics, waiting for both servers')
    .action(migrate);
  program
    .command('rebuild')
    .description("write the endpoints' read table and their compacted topic afresh from the event store")
    .action(rebuild);
  program
    .command('rotate-key')
    .description('make AVISO_ENCRYPTION_KEY the only key that opens the stored secrets')
    .action(rotateKey);
  program
    .command('replay')
    .description('take the events topic in again, after PostgreSQL has lost commits')
    .option('--since <time>', `instead of where the loss began: ${TIME_HELP}`, parseTime)
    .action(async ({ since }: { since?: string }) => (await import('./replay.js')).replay(since));
}

async function migrate(): Promise<void> {
  const { databaseUrl, kafka } = readAddresses();
  const { JsonLogger, SCHEMAS, whenReachable } = await import('@aviso/host');
  Logger.overrideLogger(new JsonLogger('info'));
  await whenReachable(() => Database.migrate(databaseUrl, SCHEMAS));
  console.log('The database is up to date.');
  await new Kafka(kafka).createTopics();
  console.log('Every topic exists.');
}

async function rebuild(): Promise<void> {
  const { rebuildProjections, SUBSCRIPTIONS_ENTITIES } = await import('@aviso/subscriptions');
  const count = await withDatabase(SUBSCRIPTIONS_ENTITIES, async (database) => {
    // The work takes many transactions, so its entry comes first.
    await auditCommand(database, { action: 'endpoints.rebuilt' });
    return rebuildProjections(database);
  });
  console.log(`Endpoints rebuilt: ${count}. The subscriptions service sends their records to Kafka.`);
}

async function rotateKey(): Promise<void> {
  const keys = readEncryptionKeys(process.env);
  await withDatabase([], (database) =>
    database.transaction(async (transaction) => {
      await rotateDataKeys(transaction, keys);
      await auditCommand(transaction, { action: 'encryption_key.rotated' });
    }),
  );
  console.log(
    `Only AVISO_ENCRYPTION_KEY opens the secrets now, so AVISO_PREVIOUS_ENCRYPTION_KEYS can go.\nIn ${NEW_KEY_DELAY_SECONDS} seconds, new secrets will be encrypted with a new data key.`,
  );
}
