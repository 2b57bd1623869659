import { Pool, type PoolClient, type PoolConfig } from 'pg';
import { DataSource, type EntityManager } from 'typeorm';
import { isOutage } from './errors';
import { migrate, type Schema } from './schema';
import { type Encoded, pipelineOn, type Session, sessionOn, type Statement, statement } from './statement';
import { nameUntrustedServer, withLibpqTls } from './tls';

/** One transaction, for entities and statements alike. */
export interface UnitOfWork extends Session {
  readonly manager: EntityManager;
}

const CONNECTION: PoolConfig = {
  application_name: 'aviso',
  max: 8,
  keepAlive: true,
  connectionTimeoutMillis: 5_000,
  idleTimeoutMillis: 60_000,
  query_timeout: 20_000,
  // A frozen process must not keep its locks from the others.
  idle_in_transaction_session_timeout: 10_000,
};

/**
 * A prepared statement keeps the plan that it got while its tables were empty. Every hot statement is written to
 * probe indexes row by row, so on these connections the planner has no other way left to choose.
 */
const INDEX_PROBES_ONLY = [
  'plan_cache_mode=force_generic_plan',
  'enable_seqscan=off',
  'enable_bitmapscan=off',
  'enable_hashjoin=off',
  'enable_mergejoin=off',
  'enable_material=off',
  'jit=off',
];

const BEGIN = statement('begin', 'BEGIN');
const COMMIT = statement('commit', 'COMMIT');

const ignore = (): void => undefined;

/** PostgreSQL through two pools: one for prepared statements, and TypeORM's for entities and ordinary reads. */
export class Database implements Session {
  /** Where the planner is free, and sees each statement's values. */
  readonly planned: Session;
  private readonly session: Session;

  private constructor(
    private readonly pool: Pool,
    readonly orm: DataSource,
  ) {
    this.session = sessionOn(pool);
    this.planned = sessionOn((orm.driver as unknown as { master: Pool }).master);
  }

  static async connect(url: string, schemas: readonly Schema[]): Promise<Database> {
    const entities = schemas.flatMap((schema) => schema.entities ?? []);
    const orm = await openDataSource(url, { entities, extra: CONNECTION });
    const options = INDEX_PROBES_ONLY.map((setting) => `-c ${setting}`).join(' ');
    const pool = new Pool({ ...CONNECTION, connectionString: withLibpqTls(url), options, pipeline: true });
    // A broken connection fails its query, or is dropped if idle. Unheard, its event would end the process.
    pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
    return new Database(pool, orm);
  }

  /** On connections of its own, free of time limits. */
  static async migrate(url: string, schemas: readonly Schema[]): Promise<void> {
    const migrations = schemas.flatMap((schema) => schema.migrations);
    const source = await openDataSource(url, { migrations });
    await migrate(source).finally(() => source.destroy());
  }

  run<Row>(statement: Statement<Row>, values?: readonly unknown[]): Promise<Row[]> {
    return this.session.run(statement, values);
  }

  write(statement: Statement<unknown>, values?: readonly Encoded[]): Promise<unknown> {
    return this.session.write(statement, values);
  }

  /**
   * A transaction of prepared statements. Those that are started together share one round trip, and the last writes
   * share `COMMIT`'s. With `opensSafely` the first ones go with `BEGIN`, so they must do no harm outside a transaction
   * should it fail.
   */
  async transaction<Result>(
    work: (session: Session) => Promise<Result>,
    { opensSafely = false } = {},
  ): Promise<Result> {
    const client = await this.pool.connect();
    try {
      const session = pipelineOn(client);
      await (opensSafely ? session.write(BEGIN) : session.run(BEGIN));
      const result = await work(session);
      await session.run(COMMIT);
      client.release();
      return result;
    } catch (error) {
      // Closing the connection rolls back too, and does not keep the caller waiting.
      client.release(true);
      throw error;
    }
  }

  async unitOfWork<Result>(work: (unit: UnitOfWork) => Promise<Result>): Promise<Result> {
    const runner = this.orm.createQueryRunner();
    const client = (await runner.connect()) as PoolClient;
    try {
      await runner.startTransaction();
      const result = await work({ ...sessionOn(client), manager: runner.manager });
      await runner.commitTransaction();
      return result;
    } catch (error) {
      const close = (): void => void client.end().catch(ignore);
      if (isOutage(error)) close();
      else await runner.rollbackTransaction().catch(close);
      throw error;
    } finally {
      await runner.release();
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.pool.end(), this.orm.destroy()]);
  }
}

function openDataSource(url: string, options: Partial<Schema> & { extra?: PoolConfig }): Promise<DataSource> {
  const source = new DataSource({
    type: 'postgres',
    url: withLibpqTls(url),
    entities: [...(options.entities ?? [])],
    migrations: [...(options.migrations ?? [])],
    migrationsTableName: 'aviso_migrations',
    installExtensions: false,
    connectTimeoutMS: CONNECTION.connectionTimeoutMillis,
    poolErrorHandler: ignore,
    extra: options.extra,
  });
  return source.initialize().catch(nameUntrustedServer);
}
