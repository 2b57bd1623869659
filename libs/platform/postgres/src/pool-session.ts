import type { Connection } from './connection';
import type { ConnectionPool } from './connection-pool';
import { UnconfirmedCommitError } from './errors';
import { ignore } from './ignore';
import { type Session, sessionOn } from './session';
import { onlyRow } from './statement';

/** A session in which each statement is a transaction of its own, on whichever connection is free. */
export function sessionOnPool(pool: Pick<ConnectionPool, 'use'>): Session {
  const run: Session['run'] = (statement, values) =>
    pool.use((connection) => sessionOn(connection).run(statement, values));

  const call: Session['call'] = (routine, values) =>
    pool.use(async (connection) => {
      // A procedure's commit counts towards `statement_timeout`. If that runs out during the wait for a synchronous
      // standby, PostgreSQL only warns, and then reports success.
      const warnings: (string | undefined)[] = [];
      const listen = (notice: { routine?: string; message?: string }): void => {
        if (notice.routine === 'SyncRepWaitForLSN') warnings.push(notice.message);
      };
      connection.on('notice', listen);
      const rows = await sessionOn(connection)
        .run(routine.andCommit, values)
        .finally(() => connection.off('notice', listen));
      if (warnings.length > 0) throw new UnconfirmedCommitError(warnings[0]);
      return onlyRow(rows).result;
    });

  return { run, call };
}

/**
 * The same, on one connection. Statements that are started together share a round trip, and each sees what those before it
 * have committed. A pooler must see a transaction end before the next begins, so through one they take a round trip each.
 */
export function sessionInOrder(connection: Connection): Session {
  let previous: Promise<unknown> = Promise.resolve();
  return sessionOnPool({
    use(work) {
      if (!connection.isPooled) return work(connection);
      const result = previous.then(() => work(connection));
      previous = result.catch(ignore);
      return result;
    },
  });
}
