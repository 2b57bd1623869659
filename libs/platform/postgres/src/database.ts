import type { DataSource, EntityManager } from 'typeorm';
import type { Connection } from './connection';
import { ConnectionPool } from './connection-pool';
import { openDataSource } from './data-source';
import { isLockTimeout, isOutage } from './errors';
import { migrate } from './migrate';
import { sessionInOrder, sessionOnPool } from './pool-session';
import { Reaper } from './reaper';
import type { Schema } from './schema';
import { Servers } from './servers';
import { pipelineOn, type Session, sessionOn, type Transaction } from './session';
import { INDEX_PROBES_ONLY, STATEMENT_LIMIT_MS, TIME_LIMITS } from './session-settings';
import { statement } from './statement';

/** One transaction, for entities and statements alike. */
export interface UnitOfWork extends Transaction {
  readonly manager: EntityManager;
}

/** The client waits a little longer than the server works, so that the server's reason is the one that is reported. */
const POOL = { size: 8, patienceMs: STATEMENT_LIMIT_MS + 2_000 };

const BEGIN = statement('begin', 'BEGIN');
const COMMIT = statement('commit', 'COMMIT');

/** PostgreSQL through two pools: one for prepared statements, and one for TypeORM's entities and ordinary reads. */
export class Database implements Session {
  readonly run: Session['run'];
  readonly call: Session['call'];
  /** A session for ordinary reads, in which PostgreSQL may choose any plan. The database itself allows only index probes. */
  readonly planned: Session;
  /** It does nothing until it is started, which services do and short commands do not. */
  readonly reaper: Reaper;
  private readonly pool: ConnectionPool;

  private constructor(
    servers: Servers,
    private readonly plannedPool: ConnectionPool,
    readonly orm: DataSource,
  ) {
    this.pool = new ConnectionPool(servers, { ...POOL, settings: { ...TIME_LIMITS, ...INDEX_PROBES_ONLY } });
    ({ run: this.run, call: this.call } = sessionOnPool(this.pool));
    this.planned = sessionOnPool(plannedPool);
    this.reaper = new Reaper(servers);
  }

  static async connect(url: string, schemas: readonly Schema[]): Promise<Database> {
    const servers = new Servers(url);
    const pool = new ConnectionPool(servers, { ...POOL, settings: TIME_LIMITS });
    const entities = schemas.flatMap((schema) => schema.entities ?? []);
    return new Database(servers, pool, await openDataSource(pool, { entities }));
  }

  static migrate(url: string, schemas: readonly Schema[]): Promise<void> {
    return migrate(new Servers(url), schemas);
  }

  /** Where new connections go, and whether that is a pooler. */
  describe(): Promise<{ address: string; isPooled: boolean }> {
    return this.plannedPool.use(async ({ host, port, database, isPooled }) => ({
      address: `${host}:${port}/${database}`,
      isPooled,
    }));
  }

  /**
   * A transaction of prepared statements. Those that are started together share one round trip, and the last writes
   * share `COMMIT`'s.
   */
  transaction<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    return this.pool.use(async (connection) => {
      try {
        const session = pipelineOn(connection);
        await session.run(BEGIN);
        const result = await work(session);
        await session.run(COMMIT);
        return result;
      } catch (error) {
        // Closing the connection rolls back too, and does not wait for a server that may be gone.
        if (!isLockTimeout(error)) connection.abandon();
        else await connection.query('ROLLBACK').catch(() => connection.abandon());
        throw error;
      }
    });
  }

  /** Gives `work` a session whose statements commit one by one, in the order started. It must wait for all of them. */
  inOrder<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    return this.pool.use((connection) => work(sessionInOrder(connection)));
  }

  async unitOfWork<Result>(work: (unit: UnitOfWork) => Promise<Result>): Promise<Result> {
    const runner = this.orm.createQueryRunner();
    const connection = (await runner.connect()) as Connection;
    try {
      await runner.startTransaction();
      const session = sessionOn(connection);
      // TypeORM sends its own statements in between, and would not hear of a write that failed. So each is waited for.
      const result = await work({ ...session, write: session.run, manager: runner.manager });
      await runner.commitTransaction();
      return result;
    } catch (error) {
      if (isOutage(error)) connection.abandon();
      else await runner.rollbackTransaction().catch(() => connection.abandon());
      throw error;
    } finally {
      await runner.release();
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.pool.close(), this.plannedPool.close(), this.reaper.stop()]);
  }
}
