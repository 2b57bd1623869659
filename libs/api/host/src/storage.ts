import { setTimeout as sleep } from 'node:timers/promises';
import { AUDIT_LOG_SCHEMA } from '@aviso/audit-log';
import { SUBSCRIPTIONS_SCHEMA } from '@aviso/directory';
import { IDEMPOTENCY_SCHEMA } from '@aviso/idempotency';
import { LEDGER_SCHEMA } from '@aviso/ledger-core';
import { DISPATCH_SCHEMA } from '@aviso/ledger-dispatch';
import { INTAKE_SCHEMA } from '@aviso/ledger-intake';
import { Database, isOutage, type Schema } from '@aviso/postgres';
import type { Settings } from '@aviso/settings';
import { Vault, VAULT_SCHEMA } from '@aviso/vault';
import { Logger } from '@nestjs/common';

/** Every service migrates all of them, so that services can start in any order. */
export const SCHEMAS: readonly Schema[] = [
  VAULT_SCHEMA,
  SUBSCRIPTIONS_SCHEMA,
  IDEMPOTENCY_SCHEMA,
  AUDIT_LOG_SCHEMA,
  LEDGER_SCHEMA,
  INTAKE_SCHEMA,
  DISPATCH_SCHEMA,
];

const RETRY_MS = 1_000;

export interface Storage {
  readonly database: Database;
  readonly vault: Vault;
}

/** A wrong encryption key throws. */
export function openStorage(
  settings: Settings,
  entities: Schema['entities'],
  signal?: AbortSignal,
): Promise<Storage> {
  return whenReachable(() => open(settings, entities), signal);
}

/** Waits for PostgreSQL for as long as it is merely away. A wrong password throws. */
export async function whenReachable<Result>(
  work: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  for (let tries = 0; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (!isOutage(error)) throw error;
      if (tries % 30 === 0) new Logger('storage').warn(`Waiting for PostgreSQL: ${String(error)}`);
      await sleep(RETRY_MS, undefined, { signal });
    }
  }
}

async function open(
  { databaseUrl, encryptionKeys }: Settings,
  entities: Schema['entities'],
): Promise<Storage> {
  await Database.migrate(databaseUrl, SCHEMAS);
  const database = await Database.connect(databaseUrl, [...SCHEMAS, { migrations: [], entities }]);
  try {
    const vault = await Vault.unlock(database, encryptionKeys);
    database.reaper.start();
    return { database, vault };
  } catch (error) {
    await database.close();
    throw error;
  }
}
