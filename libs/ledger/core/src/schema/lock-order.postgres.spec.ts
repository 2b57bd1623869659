import { SUBSCRIPTIONS_SCHEMA } from '@aviso/directory';
import { TestDatabase, uniqueName } from '@aviso/harness';
import { Database } from '@aviso/postgres';
import { eventually } from '@aviso/testbed';
import { Client } from 'pg';
import { LEDGER_SCHEMA } from './schema';

const SCHEMAS = [SUBSCRIPTIONS_SCHEMA, LEDGER_SCHEMA];
/** What a recovery's step, an intake and a dispatcher lock, in the order in which they do. */
const LOCK_ORDER = [
  'ledger.feeds',
  'ledger.recoveries',
  'ledger.lines',
  'ledger.queue',
  'subscriptions.published_destinations',
  'ledger.attempts',
  'ledger.deliveries',
  'ledger.tallies',
  'ledger.failing_endpoints',
  'ledger.events',
];
let server: TestDatabase;
let service: Client;

beforeEach(async () => {
  server = new TestDatabase(process.env.AVISO_TEST_DATABASE_URL, uniqueName('locks'));
  await server.create();
  service = new Client(server.url);
  await service.connect();
});

afterEach(async () => {
  await service.end();
  await server.drop();
});

const FIRST_RELEASE = (_migration, index) => index === 0;
const BEFORE_EVIDENCE = ({ name }) => name.slice(-13) <= '1798565000000';

test.each([
  ['0.1.0', 'ledger.recoveries', FIRST_RELEASE],
  ['0.1.0', 'ledger.feeds', FIRST_RELEASE],
  ['0.1.0', 'ledger.lines', FIRST_RELEASE],
  ['the release before evidence', 'ledger.recoveries', BEFORE_EVIDENCE],
  ['the release before evidence', 'ledger.attempts', BEFORE_EVIDENCE],
])(
  'an upgrade from %s that waits for %s holds nothing that a service needs next',
  async (_release, table, isReleased) => {
    await Database.migrate(
      server.url,
      SCHEMAS.map(({ migrations }) => ({ migrations: migrations.filter(isReleased) })),
    );
    await service.query(`BEGIN; LOCK TABLE ${table} IN ROW EXCLUSIVE MODE`);
    const migrated = Database.migrate(server.url, SCHEMAS);
    const waits = 'SELECT FROM pg_locks WHERE relation = $1::regclass AND NOT granted';
    await eventually(async () => expect((await service.query(waits, [table])).rows).not.toEqual([]));

    const next = LOCK_ORDER.slice(LOCK_ORDER.indexOf(table) + 1).join();
    const refusal = await service
      .query(`LOCK TABLE ${next} IN ROW EXCLUSIVE MODE NOWAIT`)
      .then(() => null, String);
    await service.query('ROLLBACK');
    await migrated;

    expect(refusal).toBeNull();
  },
);
