import type { DataSource, MigrationInterface } from 'typeorm';

type Class<Instance> = new () => Instance;

/** A PostgreSQL schema, as the library or service that owns it declares it. */
export interface Schema {
  /** TypeORM orders migrations by the timestamp that ends each class name. A released one is never edited. */
  readonly migrations: readonly Class<MigrationInterface>[];
  readonly entities?: readonly Class<object>[];
}

/** Runs what is pending, in one transaction. Replicas that start together take turns. */
export async function migrate(source: DataSource): Promise<void> {
  const lock = source.createQueryRunner();
  try {
    await lock.query(`SELECT pg_advisory_lock(hashtext('aviso.migrations'))`);
    await source.runMigrations({ transaction: 'all' });
    await lock.query(`SELECT pg_advisory_unlock(hashtext('aviso.migrations'))`);
  } finally {
    await lock.release();
  }
}
