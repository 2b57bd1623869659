import { Chore } from '@aviso/batching';
import { Logger } from '@nestjs/common';
import { ConnectionPool } from './connection-pool';
import { isOutage } from './errors';
import type { Servers } from './servers';
import { SILENCE_LIMIT_MS, STATEMENT_LIMIT_MS, TIME_LIMITS } from './session-settings';

/** Ends the application name of a connection that migrates. Its statements may take as long as they need. */
export const MIGRATING_SUFFIX = ' migration';

const EVERY_MS = 2_000;
/** By this time the client that sent a statement has given it up, if that client is running at all. */
const ABANDONED_AFTER_MS = STATEMENT_LIMIT_MS + 5_000;

/**
 * Only Aviso's own sessions are ended: those of the same user, database and application name. A commit that waits for
 * a synchronous standby is left alone, since ending it would show its rows before the standby has them.
 *
 * The clock is named with its schema because tests replace `now()`, while `query_start` is always the real time.
 */
const END_STUCK_SESSIONS = `
  WITH stuck AS MATERIALIZED (
    SELECT pid, coalesce(host(client_addr), 'a local socket') AS client,
           round(date_part('epoch', pg_catalog.now() - query_start)) AS seconds
    FROM pg_stat_activity, current_setting('application_name') AS own_name
    WHERE usename = current_user AND datname = current_database() AND xact_start IS NOT NULL
      AND application_name IN (own_name, own_name || '${MIGRATING_SUFFIX}')
      AND CASE
        WHEN wait_event_type = 'Client' AND (backend_xid IS NOT NULL OR application_name <> own_name)
          THEN query_start < pg_catalog.now() - interval '${SILENCE_LIMIT_MS} ms'
        ELSE application_name = own_name AND wait_event IS DISTINCT FROM 'SyncRep'
          AND query_start < pg_catalog.now() - interval '${ABANDONED_AFTER_MS} ms'
      END
  )
  SELECT * FROM stuck WHERE pg_terminate_backend(pid)`;

/**
 * Ends the sessions of other Aviso processes that have stopped in the middle of a statement.
 *
 * PostgreSQL has no timer for a client that stops between the messages of one statement, and its timer for a client that
 * stops reading does not work through a Unix socket or some proxies. Such a session would keep its locks for ever.
 */
export class Reaper {
  /** How many sessions this process has ended. */
  endedCount = 0;
  private heardAtMs = performance.now();
  private readonly logger = new Logger('reaper');
  /** It has a connection of its own, because all the others may be waiting for the session that it has to end. */
  private readonly pool: ConnectionPool;
  private readonly chore = new Chore({
    name: 'reaper',
    everyMs: EVERY_MS,
    retryMs: EVERY_MS,
    run: () => this.endStuckSessions(),
    onError: (error) => {
      if (!isOutage(error)) this.logger.warn(`Stuck sessions cannot be looked for: ${String(error)}`);
    },
  });

  constructor(servers: Servers) {
    this.pool = new ConnectionPool(servers, { size: 1, settings: TIME_LIMITS, patienceMs: 5_000 });
  }

  /** How long ago PostgreSQL last answered on this connection, which no other work can keep busy. */
  get unheardForMs(): number {
    return performance.now() - this.heardAtMs;
  }

  start(): void {
    this.chore.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.chore.stop(), this.pool.close()]);
  }

  private async endStuckSessions(): Promise<void> {
    const { rows } = await this.pool
      .use<{ rows: { pid: number; client: string; seconds: number }[] }>((connection) =>
        connection.query({ name: 'end-stuck-sessions', text: END_STUCK_SESSIONS }),
      )
      .catch((error: unknown) => {
        // A refusal is an answer too.
        if (!isOutage(error)) this.heardAtMs = performance.now();
        throw error;
      });
    this.heardAtMs = performance.now();
    for (const { pid, client, seconds } of rows) {
      this.endedCount += 1;
      this.logger.warn(
        `Ended PostgreSQL session ${pid}, of an Aviso process at ${client} that stopped in mid-statement ${seconds} s ago.`,
      );
    }
  }
}
