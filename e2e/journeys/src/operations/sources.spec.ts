import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { bodyOf, type Env, eventually, freePort, run, TestDatabase, uniqueName } from '@aviso/harness';
import { stringify } from 'yaml';
import { useRig } from '../clusters/rig';
import { barriersOf, browserTest, useBrowser } from '../panel/browser';

const rig = useRig();
const open = useBrowser();
const env: Record<string, string> = { AVISO_DATA_DIR: rig.place('data', 0).folder };
const aviso = rig.installation({ env });
const billing = new TestDatabase(process.env.AVISO_TEST_DATABASE_URL, uniqueName('billing'));
/** A database that takes connections, and never answers. */
const frozen = createServer((socket) => socket.on('error', () => undefined).resume());

const INVOICES = aviso.topics.fullName('invoices');
const MISSING = aviso.topics.fullName('missing');
const ESCAPE = '\u009b2J';
const DATA = `{"note":"${ESCAPE}","total":168.00,"folio":9007199254740993,"lines":"${'x'.repeat(50_000)}"}`;

const topic = (name: string, fullName: string) => ({
  name,
  topic: fullName,
  start: 'earliest',
  when: { header: 'op', is_not: 'd' },
  event: {
    tenant_id: { header: 'tenant' },
    environment: { fixed: 'live' },
    type: { fixed: 'invoice.issued' },
  },
});
const table = (name: string, variable: string) => ({
  name,
  postgres: { url_variable: variable, table: 'outbox' },
  event: { ...topic('', '').event, tenant_id: { column: 'tenant' }, data: { column: 'payload' } },
});
const SOURCES = [
  topic('invoices', INVOICES),
  table('billing', 'BILLING_URL'),
  topic('missing', MISSING),
  table('frozen', 'FROZEN_URL'),
];
const fileOf = (name: string, sources: object[]) =>
  rig.file(name, stringify({ sources }, { aliasDuplicateObjects: false }));

beforeAll(async () => {
  await Promise.all([once(frozen.listen(0, '127.0.0.1'), 'listening'), billing.create()]);
  await billing.query(`CREATE TABLE outbox (id bigserial PRIMARY KEY, tenant text, payload json);
    INSERT INTO outbox (tenant, payload) VALUES ('acme', '${DATA}')`);
  await aviso.topics.administer((admin) =>
    admin.createTopics({ topics: [{ topic: INVOICES, numPartitions: 1 }] }),
  );
  await aviso.topics.produce('invoices', [DATA], { headers: { tenant: 'acme' } });
  await aviso.topics.produce('invoices', [DATA], { headers: { op: 'd' } });
  await aviso.topics.produce('invoices', [DATA]);
  env.AVISO_SOURCES_FILE = fileOf('sources.yaml', SOURCES);
  env.BILLING_URL = billing.url;
  env.FROZEN_URL = `postgres://aviso:hunter2@127.0.0.1:${(frozen.address() as AddressInfo).port}/billing`;
});
afterAll(async () => {
  frozen.close();
  await billing.drop();
});

/** Runs a command with no key, and with no database of Aviso's unless one is given. */
function keyless(args: string[], more: Env = {}) {
  const addresses = { AVISO_KAFKA_BROKERS: aviso.topics.brokers, AVISO_TOPIC_PREFIX: aviso.topics.prefix };
  return run(args, { ...env, ...addresses, ...more });
}

async function diagnose(sources: object[], more: Env = {}) {
  const own = { AVISO_DATABASE_URL: aviso.database.url, AVISO_SOURCES_FILE: fileOf('doctor.yaml', sources) };
  const { output } = await keyless(['doctor', '--json', '--grace', '0s'], { ...own, ...more });
  return JSON.parse(output).checks.find(({ name }) => name === 'sources');
}

describe('before any fan-out has run', () => {
  test('a dry run shows what records would become, and leaves no trace', async () => {
    const rows = await billing.dump();
    const [plain, json, one] = await Promise.all([
      keyless(['sources', 'check', 'invoices', 'billing', 'missing']),
      keyless(['sources', 'check', 'invoices', '--json', '--count', '2']),
      keyless(['sources', 'check', 'billing', '--json'], { AVISO_KAFKA_BROKERS: undefined }),
    ]);

    expect(plain.output).toMatch(
      /invoices \(topic\): 3 waiting\n +event +partition 0, offset 0\n +tenant_id +acme\n/,
    );
    expect(plain.output).toMatch(/data +\{"note":"\\u009b2J","total":168\.00,.*x… \(\d+ bytes in all\)/);
    expect(plain.output).toMatch(/skipped +partition 0, offset 1: the condition on header op/);
    expect(plain.output).toMatch(/REJECTED +partition 0, offset 2: tenant_id \(header tenant\) is required/);
    expect(plain.output).toMatch(new RegExp(`FAILED .*${MISSING}.*\n +To do: `));
    expect(plain.output.length).toBeLessThan(2_500);
    expect(json.json).toMatchObject([
      { name: 'invoices', records: [{ result: 'skipped' }, { result: 'rejected' }] },
    ]);
    expect(one.output).toContain(`"data":${DATA.replace(ESCAPE, '\\u009b2J')}}`);
    expect([plain.code, json.code, one.code]).toEqual([1, 1, 0]);

    const { groups } = await aviso.topics.administer((admin) => admin.listGroups());
    expect(groups.filter(({ groupId }) => groupId.includes(aviso.topics.prefix))).toEqual([]);
    expect(await aviso.topics.names()).toEqual(['invoices']);
    expect(await billing.dump()).toBe(rows);
  });

  test('the doctor names the sources that do not move or cannot be read, and the registry', async () => {
    const { problems } = await diagnose(SOURCES, {
      AVISO_SCHEMA_REGISTRY_URL: `http://127.0.0.1:${await freePort()}`,
    });

    expect(problems).toMatchObject([
      { code: 'stalled_source', message: expect.stringMatching(/^invoices: /) },
      { code: 'stalled_source', message: expect.stringMatching(/^billing: /) },
      { message: expect.stringContaining(MISSING) },
      { message: expect.stringMatching(/^frozen: /) },
      { code: 'schema_registry' },
    ]);
    expect(JSON.stringify(problems)).not.toContain('hunter2');
  });

  test('the doctor does not pass a topic that starts at its end and that nobody reads', async () => {
    const { problems } = await diagnose([{ ...SOURCES[0], start: 'latest' }]);

    expect(problems).toMatchObject([{ code: 'unstarted_source' }]);
  });

  test.each([[['serve', 'fanout']], [['dev']]])(
    '%j refuses a bad file before it needs a server',
    async (args) => {
      const { code, output } = await keyless(args, {
        AVISO_SOURCES_FILE: rig.file('bad.yaml', 'sources:\n  - topic: a\n'),
        AVISO_DATABASE_URL: env.FROZEN_URL,
        AVISO_ADMIN_KEY: aviso.adminKey,
        AVISO_ENCRYPTION_KEY: Buffer.alloc(32).toString('base64'),
      });

      expect(output.trim()).toMatch(
        /^The configuration is not valid:\n.*bad.yaml, line 2: sources\[0\].event is required.$/,
      );
      expect(code).toBe(2);
    },
  );
});

describe('once fan-out runs', () => {
  const listed = (process = aviso.process('fanout')) =>
    aviso.admin
      .at(process)
      .get('/v1/sources')
      .then((answer) => bodyOf(answer).data);
  const STATES = [
    { name: 'invoices', status: 'current', waiting: 0, rejected: { count: 1, is_exact: true } },
    { name: 'billing', status: 'current', waiting: 0, rejected: { count: 1, is_exact: true } },
    { name: 'missing', status: 'unreadable', waiting: null, rejected: { count: 0, last_at: null } },
    { name: 'frozen', status: 'unreadable', waiting: null },
  ];

  beforeAll(async () => {
    await billing.query(`INSERT INTO outbox (payload) VALUES ('{}')`);
    // A transaction ends with a marker, which takes an offset and must not count as a record that waits.
    const producer = aviso.topics.client.producer({ transactionalId: INVOICES });
    await producer.connect();
    const transaction = await producer.transaction();
    await transaction.send({ topic: INVOICES, messages: [{ value: null }] });
    await transaction.commit().finally(() => producer.disconnect());
    await aviso.start();
    await eventually(async () => expect(await listed()).toMatchObject(STATES), { timeoutMs: 60_000 });
  });

  test('metrics give no lag for a source that cannot be read, and the doctor passes the others', async () => {
    const metrics = await (await fetch(`${aviso.process('fanout').url}/metrics`)).text();

    expect(metrics.match(/^aviso_source_(readable|waiting|oldest).*/gm)).toEqual([
      'aviso_source_readable{source="invoices"} 1',
      'aviso_source_readable{source="billing"} 1',
      'aviso_source_readable{source="missing"} 0',
      'aviso_source_readable{source="frozen"} 0',
      'aviso_source_waiting_records{source="invoices"} 0',
      'aviso_source_waiting_records{source="billing"} 0',
      'aviso_source_oldest_waiting_seconds{source="invoices"} 0',
      'aviso_source_oldest_waiting_seconds{source="billing"} 0',
    ]);
    expect((await keyless(['sources', 'check', 'invoices'])).output).toContain(
      'its newest records, as examples',
    );
    expect(await diagnose(SOURCES.slice(0, 2))).toMatchObject({
      status: 'ok',
      summary: expect.stringMatching(
        /^invoices 0 waiting \(1 rejected, .*\), billing 0 waiting \(1 rejected, /,
      ),
    });
  });

  test('a fan-out that has rejected nothing itself gives the same counts', async () => {
    const added = await aviso.add(['fanout']);
    const rejected = STATES.map(({ name, rejected = {} }) => ({ name, rejected }));

    await eventually(async () => expect(await listed(added)).toMatchObject(rejected));
    await added.stop('SIGKILL');
  });

  browserTest(
    'the panel shows each state in both languages, and none once fan-out stops answering',
    async () => {
      const page = await open(`${aviso.process('subscriptions').url}/panel/`);
      await page.getByLabel('API key').fill(aviso.adminKey);
      await page.keyboard.press('Enter');
      await page.getByRole('link', { name: 'Sources' }).click();
      const rowOf = (name: string) =>
        page.locator('tbody tr', { has: page.getByText(name, { exact: true }) });
      const row = (name: string) => rowOf(name).innerText();

      expect(await row('invoices')).toMatch(/Recent rejections[^]*1\s+the last/);
      expect(await row('missing')).toMatch(/Cannot be read[^]*Not known/);
      expect(await page.getByRole('alert').first().innerText()).toContain(`${MISSING} does not exist`);
      expect(await barriersOf(page)).toEqual([]);
      await rowOf('billing').getByRole('link', { name: '1', exact: true }).click();
      await page.getByRole('heading', { name: 'Rejected records' }).waitFor();
      await rowOf('billing').waitFor();
      expect(await rowOf('invoices').count()).toBe(0);
      await page.getByRole('button', { name: 'Español' }).click();
      await page.getByRole('link', { name: 'Fuentes' }).click();
      await page.getByText('Rechazos recientes').first().waitFor();

      await page.route('**/v1/sources', (route) =>
        route.fulfill({ status: 404, json: { code: 'not_found' } }),
      );
      await page.getByRole('link', { name: 'Registros rechazados' }).click();
      await page.getByRole('link', { name: 'Fuentes' }).click();
      await page.getByText('aquí no se conoce su estado').waitFor();
      expect(await page.getByText('Rechazos recientes').count()).toBe(0);
    },
  );
});
