import { Client, escapeIdentifier, type QueryResultRow } from 'pg';

/** An installation's own database, on a server whose user can create them. */
export class TestDatabase {
  readonly url: string;

  constructor(
    private readonly serverUrl: string,
    readonly name: string,
  ) {
    this.url = Object.assign(new URL(serverUrl), { pathname: name }).href;
  }

  async create(): Promise<void> {
    await query(this.serverUrl, `CREATE DATABASE ${escapeIdentifier(this.name)}`);
  }

  async drop(): Promise<void> {
    await query(this.serverUrl, `DROP DATABASE IF EXISTS ${escapeIdentifier(this.name)} WITH (FORCE)`);
  }

  query<Row extends QueryResultRow>(sql: string, values: unknown[] = []): Promise<Row[]> {
    return query(this.url, sql, values);
  }

  /** Every row of every table but `without` as text, in which binary columns are hex. It is sorted, so that two can be compared. */
  async dump({ without = '' } = {}): Promise<string> {
    const tables = await this.query<{ name: string }>(
      'SELECT relid::regclass::text AS name FROM pg_stat_user_tables WHERE relid::regclass::text <> $1',
      [without],
    );
    const rows = await this.query<{ line: string }>(
      tables.map(({ name }) => `SELECT whole::text AS line FROM ${name} AS whole`).join(' UNION ALL '),
    );
    const lines = rows.map(({ line }) => line);
    return lines.sort().join('\n');
  }
}

async function query<Row extends QueryResultRow>(url: string, sql: string, values?: unknown[]) {
  const client = new Client(url);
  await client.connect();
  const { rows } = await client.query<Row>(sql, values).finally(() => client.end());
  return rows;
}
