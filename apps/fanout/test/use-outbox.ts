import { randomUUID } from 'node:crypto';
import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { parseSources, type TableSource } from '@aviso/sources';
import { eventually } from '@aviso/testbed';
import { Client } from 'pg';
import { Registry } from 'prom-client';
import { Intake } from '../src/intake/intake';
import { PayloadFormat } from '../src/intake/payload-format';
import { Transactions } from '../src/intake/transactions';
import { EndpointIndexes } from '../src/matching/endpoint-indexes';
import { Matcher } from '../src/matching/matcher';
import { SchemaChecker } from '../src/schemas/schema-checker';
import { TableProbe } from '../src/sources/tables/table-probe';
import { TableReader } from '../src/sources/tables/table-reader';

const COLUMNS = `id bigserial PRIMARY KEY, type text DEFAULT 'invoice.issued', payload json DEFAULT '{}'`;
export const PASSWORD = 'reader-password';

/** A ledger, and for each test a provider's schema with a user of few rights. Only Kafka is stood in for. */
export function useOutbox() {
  const ledger = useLedger();
  const user = `reader_${randomUUID().slice(0, 8)}`;
  const endings: (() => Promise<unknown>)[] = [];

  const outbox = {
    ledger,
    user,
    /** It names the schema, the source and the tenant. */
    name: '',
    url: '',
    intake: undefined as Intake,
    owner: undefined as Client,
    warnings: [] as string[],
    rejected: [] as { place: string; value: string | undefined; reason: string }[],

    sql: async (text: string, values?: unknown[]) => (await outbox.owner.query(text, values)).rows,
    create: (columns = COLUMNS, table = 'outbox') =>
      outbox.sql(`CREATE TABLE ${table} (${columns}); GRANT SELECT, DELETE ON ${table} TO ${user}`),
    insert: (...payloads: string[]) =>
      outbox.sql('INSERT INTO outbox (payload) SELECT unnest($1::json[])', [payloads]),
    left: async () => (await outbox.sql('SELECT id::integer FROM outbox ORDER BY id')).map(({ id }) => id),
    leaves: (ids: number[]) =>
      eventually(async () => expect(await outbox.left()).toEqual(ids), { intervalMs: 20 }),
    warns: (text: string) =>
      eventually(() => expect(outbox.warnings.join()).toContain(text), { intervalMs: 20 }),

    async connect() {
      const client = new Client(ledger.server.url);
      await client.connect();
      await client.query(`SET search_path = ${outbox.name}`);
      endings.push(() => client.end());
      return client;
    },
    source({ postgres = {}, event = {}, ...rest } = {}) {
      const { name } = outbox;
      const own = {
        tenant_id: { fixed: name },
        environment: { fixed: 'live' },
        type: { column: 'type' },
        data: { column: 'payload' },
      };
      const source = {
        name,
        postgres: { url_variable: 'BILLING_URL', table: `${name}.outbox`, ...postgres },
        event: { ...own, ...event },
        ...rest,
      };
      const { sources, problems } = parseSources(JSON.stringify({ sources: [source] }));
      expect(problems).toEqual([]);
      return sources[0] as TableSource;
    },
    read(source = outbox.source(), parts = {}) {
      const reader = new TableReader(source, {
        intake: outbox.intake,
        database: ledger.database,
        setAside: outbox.setAside,
        count: () => undefined,
        warn: (line) => outbox.warnings.push(line),
        env: { BILLING_URL: outbox.url },
        ...parts,
      });
      reader.start();
      endings.push(() => reader.stop());
      return reader;
    },
    async setAside({ place, value }, { message }) {
      outbox.rejected.push({ place, value: value?.toString(), reason: message });
    },
    probe(source = outbox.source(), url = outbox.url) {
      const probe = new TableProbe(source, { BILLING_URL: url });
      endings.push(() => probe.close());
      return probe;
    },
    events: () =>
      ledger.database.orm.query(
        `SELECT events.id, subject, occurred_at, convert_from(data, 'UTF8') AS data FROM ledger.events
         JOIN ledger.feeds ON feeds.id = feed_id WHERE tenant_id = $1 ORDER BY events.position`,
        [outbox.name],
      ),
    stored: async () => (await outbox.events()).map(({ data }) => data),
    stores: (data: string[]) =>
      eventually(async () => expect(await outbox.stored()).toEqual(data), { intervalMs: 20 }),
  };

  beforeAll(async () => {
    const { database, server } = ledger;
    const matcher = new Matcher(database, new EndpointIndexes(database), new SchemaChecker());
    const transactions = new Transactions(database, { announce: () => undefined }, new ManualClock());
    outbox.intake = new Intake(
      matcher,
      transactions,
      new PayloadFormat(true),
      { tracer: undefined },
      new Registry(),
    );
    outbox.url = Object.assign(new URL(server.url), { username: user, password: PASSWORD }).href;
    await server.query(`CREATE ROLE ${user} LOGIN PASSWORD '${PASSWORD}'`);
  });
  beforeEach(async () => {
    Object.assign(outbox, { name: `billing_${randomUUID().slice(0, 8)}`, warnings: [], rejected: [] });
    outbox.owner = await outbox.connect();
    await outbox.sql(
      `ALTER ROLE ${user} RESET ALL; CREATE SCHEMA ${outbox.name}; GRANT USAGE ON SCHEMA ${outbox.name} TO ${user}`,
    );
  });
  afterEach(() => Promise.all(endings.splice(0).map((end) => end())));
  afterAll(async () => {
    const client = new Client(process.env.AVISO_TEST_DATABASE_URL);
    await client.connect();
    await client.query(`DROP ROLE ${user}`).finally(() => client.end());
  });
  return outbox;
}
