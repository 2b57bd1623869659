import { AUDIT_LOG_SCHEMA } from '@aviso/audit-log';
import { SUBSCRIPTIONS_SCHEMA } from '@aviso/directory';
import { DEFAULT_OPTIONS } from '@aviso/endpoints';
import { LEDGER_SCHEMA } from '@aviso/ledger-core';
import { DISPATCH_SCHEMA } from '@aviso/ledger-dispatch';
import { INTAKE_SCHEMA } from '@aviso/ledger-intake';
import { Database, type Session, statement } from '@aviso/postgres';
import { VAULT_SCHEMA } from '@aviso/vault';
import { followClock, SET_TIME } from './database-time';
import type { ManualClock } from './manual-clock';
import { TestDatabase } from './test-database';
import { uniqueName } from './unique-name';

const ROWS_READ = statement<{ count: number }>(
  'rows-read',
  `SELECT sum(pg_stat_get_xact_tuples_returned(oid))::float8 AS count FROM pg_class
   WHERE relnamespace IN ('ledger'::regnamespace, 'subscriptions'::regnamespace)`,
);

const ENDPOINT = {
  environment: 'live',
  profile: 'standard',
  sealed_url: 'https://erp.test/hook',
  url_without_query: 'https://erp.test/hook',
  events: [],
  ordered: false,
  timeout_seconds: 15,
  sealed_secret: `whsec_${Buffer.alloc(24, 7).toString('base64')}`,
  epoch: 0,
  created_at: '2026-01-01T00:00:00Z',
};

/** Whatever has no column of its own goes into `more_options`, as in the real projection. */
const ADD_ENDPOINT = `
  WITH given AS (SELECT jsonb_populate_record(NULL::subscriptions.endpoints, $1) AS columns)
  INSERT INTO subscriptions.endpoints
  SELECT whole.* FROM given, jsonb_populate_record(
    columns, jsonb_build_object('more_options', $1::jsonb - ARRAY(SELECT jsonb_object_keys(to_jsonb(columns))))
  ) whole
  RETURNING more_options`;

/** A migrated database with no service on it, for the enclosing file. Given a clock, PostgreSQL tells that clock's time. */
export function useLedger({ clock }: { clock?: ManualClock } = {}) {
  const server = new TestDatabase(process.env.AVISO_TEST_DATABASE_URL, uniqueName('ledger'));
  const ledger = {
    server,
    database: undefined as Database,
    /** Moves PostgreSQL's time and then the clock, so that the clock's timers find the new time in both. */
    async advance(byMs: number) {
      await ledger.database.orm.query(SET_TIME, [new Date(clock.nowMs() + byMs)]);
      clock.advance(byMs);
    },
    /** Stores an enabled endpoint with these columns and options. Its sealed values are plain text. */
    async addEndpoint(fields: Record<string, unknown> = {}) {
      const row = { ...ENDPOINT, id: uniqueName('ep'), tenant_id: uniqueName('tenant'), ...fields };
      const [{ more_options }] = await ledger.database.orm.query(ADD_ENDPOINT, [JSON.stringify(row)]);
      const unknown = Object.keys(more_options).filter((name) => !(name in DEFAULT_OPTIONS));
      if (unknown.length > 0) throw new Error(`An endpoint has no column or option ${unknown.join(', ')}.`);
      return row;
    },
    /** Runs `work` in a transaction, and counts the table rows and index entries that it went through. */
    measure<Result>(
      work: (session: Session) => Promise<Result>,
      pool: 'transaction' | 'unitOfWork' = 'transaction',
    ) {
      return ledger.database[pool](async (session) => {
        const [before] = await session.run(ROWS_READ);
        const result = await work(session);
        const [after] = await session.run(ROWS_READ);
        return { result, rowsRead: after.count - before.count };
      });
    },
  };
  beforeAll(async () => {
    await server.create();
    if (clock) await followClock(server, clock);
    await Database.migrate(server.url, [
      VAULT_SCHEMA,
      SUBSCRIPTIONS_SCHEMA,
      AUDIT_LOG_SCHEMA,
      LEDGER_SCHEMA,
      INTAKE_SCHEMA,
      DISPATCH_SCHEMA,
    ]);
    ledger.database = await Database.connect(server.url, []);
  });
  afterAll(async () => {
    await ledger.database.close();
    await server.drop();
  });
  return ledger;
}
