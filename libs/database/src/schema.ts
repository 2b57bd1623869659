import { type DataSource, MigrationExecutor, type MigrationInterface } from 'typeorm';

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

/** By name: the migrations that the database lacks, and those it has that these schemas do not. It only reads. */
export async function compareMigrations(
  source: DataSource,
  schemas: readonly Schema[],
): Promise<{ pending: string[]; unknown: string[] }> {
  const known = schemas.flatMap(({ migrations }) => migrations.map(({ name }) => name));
  const applied = (await new MigrationExecutor(source).getExecutedMigrations()).map(({ name }) => name);
  return {
    pending: known.filter((name) => !applied.includes(name)),
    unknown: applied.filter((name) => !known.includes(name)),
  };
}
