import { randomUUID } from 'node:crypto';
import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { copyIdOf, detachFeeds } from '@aviso/ledger-core';
import { Registry } from 'prom-client';
import { EndpointIndexes } from '../matching/endpoint-indexes';
import { Matcher } from '../matching/matcher';
import { SchemaChecker } from '../schemas/schema-checker';
import { Intake } from './intake';
import { PayloadFormat } from './payload-format';
import { Transactions } from './transactions';

const clock = new ManualClock();
const ledger = useLedger();
const query = (sql, values) => ledger.database.orm.query(sql, values);
let intake, tenantId;

beforeAll(() => {
  const { database } = ledger;
  const matcher = new Matcher(database, new EndpointIndexes(database), new SchemaChecker());
  const transactions = new Transactions(database, { announce: () => undefined }, clock);
  intake = new Intake(matcher, transactions, new PayloadFormat(true), { tracer: undefined }, new Registry());
});
beforeEach(() => (tenantId = randomUUID()));

function eventOf({ data = {}, ...fields } = {}) {
  const own = { tenantId, environment: 'live', kind: 'published', type: 'invoice.issued' };
  return { ...own, data: Buffer.from(JSON.stringify(data)), ...fields };
}

/** Adds an endpoint and moves its realm's revision on, as the subscriptions service does. */
async function addEndpoint(columns = {}) {
  await ledger.addEndpoint({ tenant_id: tenantId, ...columns });
  await query(
    `INSERT INTO subscriptions.revisions VALUES ($1, 'live', nextval('subscriptions.revision'))
     ON CONFLICT (tenant_id, environment) DO UPDATE SET revision = excluded.revision`,
    [tenantId],
  );
}

/** Publishes the events, and gives how many deliveries each has. */
async function deliveriesOf(...events) {
  const { ids } = await intake.submit(events.map(eventOf));
  const rows = await query(
    'SELECT events.id FROM ledger.deliveries JOIN ledger.events USING (feed_id, position) WHERE events.id = ANY ($1)',
    [ids],
  );
  return ids.map((id) => rows.filter((row) => row.id === id).length);
}

describe('matching', () => {
  const TYPES = ['fiscal', 'fiscal.a', 'fiscal.report.ready', 'fiscalX.a'];

  test.each([
    [['fiscal.report.ready'], [0, 0, 1, 0]],
    [['fiscal.*'], [0, 1, 1, 0]],
    [['FISCAL.Report.*'], [0, 0, 1, 0]],
    [
      ['fiscal.*', 'fiscal.report.*', 'fiscal.a'],
      [0, 1, 1, 0],
    ],
    [['*'], [1, 1, 1, 1]],
    [[], [1, 1, 1, 1]],
  ])('%j takes each of its types once', async (events, counts) => {
    await addEndpoint({ events });

    expect(await deliveriesOf(...TYPES.map((type) => ({ type })))).toEqual(counts);
  });

  test('whole invoices are filtered by their items, each with its own result', async () => {
    await addEndpoint({ filter: { 'items.code': 'A1', total: { gte: '1000.00' } } });
    await addEndpoint();
    const invoice = (code, total) => ({
      data: { items: [...Array(5000).fill({ code: 'B2' }), { code }], total },
    });

    expect(await deliveriesOf(invoice('A1', 1000), invoice('A1', '999.99'), invoice('A2', 1000))).toEqual([
      2, 1, 1,
    ]);
  });

  test('a filter takes the events whose data has all of its values', async () => {
    await addEndpoint({ filter: { emitter_id: ['emi_1', 'emi_2'], 'mh.code': 1 } });

    const counts = await deliveriesOf(
      { data: { emitter_id: 'emi_2', mh: { code: 1 } } },
      { data: { emitter_id: 'emi_3', mh: { code: 1 } } },
      { data: { emitter_id: 'emi_1' } },
    );

    expect(counts).toEqual([1, 0, 0]);
  });

  test('never crosses tenants or environments, and takes no silent event', async () => {
    await addEndpoint();

    const counts = await deliveriesOf(
      { environment: 'test' },
      { tenantId: `${tenantId}.other` },
      { kind: 'silent' },
      {},
    );

    expect(counts).toEqual([0, 0, 0, 1]);
  });

  test('counts a new endpoint at once, although the old ones are kept in memory', async () => {
    for (const count of [0, 1, 2]) {
      expect(await deliveriesOf({})).toEqual([count]);
      await addEndpoint();
    }
  });
});

test('a value that PostgreSQL refuses fails only its own event', async () => {
  const events = [
    { id: 'evt_1' },
    { subject: 'a\0b' },
    { id: 'evt_3' },
    { id: 'evt_4', tenantId: randomUUID() },
  ];

  const results = await intake.submitEach(events.map(eventOf));

  expect(results.map((result) => result.code ?? result)).toEqual(['evt_1', 'unstorable', 'evt_3', 'evt_4']);
});

test('a locked feed holds up no other tenant, and its own events are refused after 20 s', async () => {
  await intake.submit([eventOf()]);

  await ledger.database.unitOfWork(async ({ manager }) => {
    await manager.query('SELECT FROM ledger.feeds WHERE tenant_id = $1 FOR UPDATE', [tenantId]);
    const locked = intake.submit([eventOf()]).catch((refusal) => refusal);
    expect(await intake.submit([eventOf({ tenantId: randomUUID() })])).toMatchObject({ accepted: true });

    clock.advance(20_001);
    expect(await locked).toMatchObject({ code: 'unavailable' });
  });
});

describe("a partner's feed", () => {
  let ana, beto;

  /** Links a taxpayer to this test's tenant, or to another or none, as the subscriptions service does. */
  async function link(taxpayerId, partnerId = tenantId) {
    await query('INSERT INTO subscriptions.tenants (id) VALUES ($1) ON CONFLICT DO NOTHING', [
      partnerId ?? tenantId,
    ]);
    await query(
      'INSERT INTO subscriptions.tenants (id, partner_id) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET partner_id = $2',
      [taxpayerId, partnerId],
    );
    await query(
      `INSERT INTO subscriptions.revisions SELECT $1, unnest('{live,test}'::text[]), nextval('subscriptions.revision')
       ON CONFLICT (tenant_id, environment) DO UPDATE SET revision = excluded.revision`,
      [taxpayerId],
    );
  }
  const publish = (from, fields = {}) => intake.submit([eventOf({ tenantId: from, ...fields })]);
  const feedOf = (id = tenantId, environment = 'live') =>
    query(
      `SELECT event.*, convert_from(data, 'UTF8')::json AS data, ARRAY(
                SELECT sequence FROM ledger.deliveries WHERE (feed_id, position) = (event.feed_id, event.position)
              ) AS deliveries
       FROM ledger.events event JOIN ledger.feeds ON feeds.id = feed_id
       WHERE tenant_id = $1 AND environment = $2 ORDER BY event.position`,
      [id, environment],
    );

  beforeEach(async () => {
    [ana, beto] = [randomUUID(), randomUUID()];
    await link(ana);
    await link(beto);
  });

  test('keeps equal ids, keys and subjects of two taxpayers and its own apart, and copies no repeat', async () => {
    await addEndpoint({ ordered: true });
    const same = { id: 'e1', idempotencyKey: 'k1', subject: 'F-1' };
    const events = [ana, tenantId, beto].map((of) => eventOf({ ...same, tenantId: of, data: { of } }));

    expect(await intake.submit([...events, events[0]])).toMatchObject({ ids: ['e1', 'e1', 'e1', 'e1'] });
    expect(await intake.submitEach(events)).toEqual(['e1', 'e1', 'e1']);
    expect(await publish(ana, same)).toMatchObject({ cause: 'conflict' });
    const { ids } = await publish(ana, { subject: 'F-1' });

    const copy = (of) => ({
      origin_tenant_id: of,
      origin_event_id: 'e1',
      id: copyIdOf(of, 'e1'),
      data: { of },
    });
    expect(await feedOf()).toMatchObject([
      { ...copy(ana), subject: 'F-1', idempotency_key: null, deliveries: [1] },
      { origin_tenant_id: null, id: 'e1', data: { of: tenantId }, deliveries: [1] },
      { ...copy(beto), deliveries: [1] },
      { origin_tenant_id: ana, id: ids[0], deliveries: [2] },
    ]);
    expect(await feedOf(beto)).toMatchObject([{ origin_tenant_id: null, id: 'e1', data: { of: beto } }]);
    const spans =
      'SELECT first_position::int, last_position::int FROM ledger.copy_spans WHERE origin_tenant_id = $1';
    expect(await query(spans, [ana])).toEqual([{ first_position: 1, last_position: 4 }]);
  });

  test("is matched by the partner's present patterns and filters, in the event's environment", async () => {
    await publish(ana);
    await addEndpoint({ events: ['invoice.*'], filter: { total: 1 } });
    const wanted = { data: { total: 1 } };

    for (const fields of [wanted, {}, { ...wanted, type: 'other' }, { ...wanted, kind: 'silent' }])
      await publish(ana, fields);
    await publish(ana, { ...wanted, environment: 'test' });

    expect((await feedOf()).map(({ deliveries }) => deliveries.length)).toEqual([0, 1, 0, 0, 0]);
    expect(await feedOf(tenantId, 'test')).toMatchObject([{ origin_tenant_id: ana, deliveries: [] }]);
  });

  test('gets nothing from the moment that a taxpayer is unlinked or moved, or the partner erased', async () => {
    const other = randomUUID();
    await publish(ana, { subject: 'linked' });
    await link(ana, null);
    await publish(ana, { subject: 'unlinked' });
    await link(ana, other);
    await publish(ana, { subject: 'moved' });
    await query('DELETE FROM subscriptions.tenants WHERE id = $1', [other]);
    await publish(ana, { subject: 'erased' });

    expect(await feedOf()).toMatchObject([{ subject: 'linked' }]);
    expect(await feedOf(other)).toMatchObject([{ subject: 'moved' }]);
    expect(await feedOf(ana)).toHaveLength(4);
  });

  test('takes an event whose id an older copy still has, under a new id', async () => {
    await publish(ana, { id: 'e1' });
    await detachFeeds(ledger.database, ana);

    expect(await publish(ana, { id: 'e1', type: 'other' })).toMatchObject({ ids: ['e1'] });

    expect(await feedOf()).toMatchObject([
      { id: copyIdOf(ana, 'e1') },
      { type: 'other', origin_event_id: 'e1' },
    ]);
  });

  test('when locked, holds up no other tenant, and has all its taxpayers refused after 20 s with nothing stored', async () => {
    await publish(tenantId);
    const taxpayers = Array.from({ length: 12 }, () => randomUUID());
    for (const id of taxpayers) await link(id);

    await ledger.database.unitOfWork(async ({ manager }) => {
      await manager.query('SELECT FROM ledger.feeds WHERE tenant_id = $1 FOR UPDATE', [tenantId]);
      const locked = taxpayers.map((id) => publish(id).catch((refusal) => refusal));
      expect(await publish(randomUUID())).toMatchObject({ accepted: true });

      clock.advance(20_001);
      for (const refusal of await Promise.all(locked)) expect(refusal.message).toContain("its partner's");
    });

    expect(await feedOf(taxpayers[0])).toEqual([]);
    expect(await publish(taxpayers[0])).toMatchObject({ accepted: true });
    expect(await feedOf()).toHaveLength(2);
  });
});
