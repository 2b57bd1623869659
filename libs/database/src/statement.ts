import type { ClientBase, Pool, PoolClient } from 'pg';

/** SQL that each connection prepares once. `Row` is the shape that it returns. */
export interface Statement<Row> {
  readonly name: string;
  readonly text: string;
  readonly row?: Row;
}

export function statement<Row = never>(name: string, text: string): Statement<Row> {
  return { name, text };
}

/** SQL that is planned at each run, for the tables' sizes at that time. For all that is off the hot path. */
export function unprepared<Row = never>(text: string): Statement<Row> {
  return { name: '', text };
}

/** Somewhere to run statements: the pool, or one transaction. */
export interface Session {
  run<Row>(statement: Statement<Row>, values?: readonly unknown[]): Promise<Row[]>;
}

export function sessionOn(client: ClientBase | Pool): Session {
  return {
    async run<Row>({ name, text }: Statement<Row>, values: readonly unknown[] = []): Promise<Row[]> {
      const { rows } = await client.query({ name, text, values: values as unknown[] });
      return rows as Row[];
    },
  };
}

/** Sends the statements that are started together in one write. They still run one after another. */
export function pipelineOn(client: PoolClient): Session {
  const session = sessionOn(client);
  const { stream } = client.connection;
  return {
    run(statement, values) {
      stream.cork();
      process.nextTick(() => stream.uncork());
      return session.run(statement, values);
    },
  };
}

/** The row of a statement that always gives exactly one. */
export function onlyRow<Row>([row]: readonly Row[]): Row {
  if (row === undefined) throw new Error('The statement returned no row.');
  return row;
}
