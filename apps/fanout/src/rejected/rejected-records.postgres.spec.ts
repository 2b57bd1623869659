import { randomUUID } from 'node:crypto';
import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { rejectionFrom } from '@aviso/kafka';
import { SchemaRegistry } from '@aviso/schema-registry';
import { parseSources } from '@aviso/sources';
import { Registry } from 'prom-client';
import { Intake } from '../intake/intake';
import { PayloadFormat } from '../intake/payload-format';
import { Transactions } from '../intake/transactions';
import { readRecordEvent } from '../kafka/record-event';
import { EndpointIndexes } from '../matching/endpoint-indexes';
import { Matcher } from '../matching/matcher';
import { SchemaChecker } from '../schemas/schema-checker';
import { RejectionTally } from '../sources/watching/rejection-tally';
import { RedriveMarks } from './redrive-marks';
import { Redriver } from './redriver';
import { RejectedRecords } from './rejected-records';

const ADMIN = { kind: 'admin', id: 'admin' };
const NO_BODY = Buffer.alloc(0);
const EVENT = {
  tenant_id: { header: 'tenant' },
  environment: { fixed: 'live' },
  type: { fixed: 'a.b' },
  subject: { key: true },
};
const WHEN = { pointer: '/status', is_not: 'draft' };
const [source] = parseSources(
  JSON.stringify({ sources: [{ topic: 'a', event: EVENT, when: WHEN }] }),
).sources;
const sources = { named: (name) => (name === source.name ? source : undefined) };
const clock = new ManualClock();
const ledger = useLedger();
const query = (sql, values?) => ledger.database.orm.query(sql, values);
let partitions, tenantId, records;
let timeMs = 0;

/** The rejected topic, in memory. The journeys read a real one. */
const topic = {
  extents: async () => partitions.map(({ length }, partition) => ({ partition, start: 0, end: length })),
  async *read({ partition, start, end }) {
    yield* partitions[partition].slice(start, end);
  },
};
const kafka = { browse: (_name, work) => work(topic) };

function startFanOut() {
  const { database } = ledger;
  const matcher = new Matcher(database, new EndpointIndexes(database), new SchemaChecker());
  const transactions = new Transactions(database, { announce: () => undefined }, clock);
  const intake = new Intake(
    matcher,
    transactions,
    new PayloadFormat(true),
    { tracer: undefined },
    new Registry(),
  );
  const marks = new RedriveMarks(database, sources);
  const redriver = new Redriver(intake, sources, new SchemaRegistry(undefined), marks);
  return Object.assign(new RejectedRecords(kafka, redriver, marks, sources, clock), { intake });
}

beforeEach(() => {
  partitions = [[], []];
  tenantId = randomUUID();
  records = startFanOut();
});

const asBytes = (headers) =>
  Object.fromEntries(Object.entries(headers).map(([name, text]) => [name, Buffer.from(text)]));

/** Puts a record's copy on the rejected topic, and gives its id. */
function reject(
  value,
  { headers = {}, added = {}, place = 'events/0/7', timestampMs = 1, partition = 0 } = {},
) {
  const original = {
    key: Buffer.from(tenantId),
    value: Buffer.from(value),
    headers: asBytes(headers),
    timestampMs,
  };
  const copy = rejectionFrom(place, original, 'invalid_input: it is wrong');
  const offset = String(partitions[partition].length);
  partitions[partition].push({
    ...copy,
    headers: asBytes({ ...copy.headers, ...added }),
    offset,
    timestampMs: ++timeMs,
  });
  return `${partition}-${offset}`;
}

const event = (fields = {}) =>
  JSON.stringify({ tenant_id: tenantId, environment: 'live', type: 'invoice.issued', data: {}, ...fields });

const stored = () =>
  query(
    `SELECT events.id, subject, convert_from(data, 'UTF8') AS data
     FROM ledger.events JOIN ledger.feeds ON feeds.id = feed_id WHERE starts_with(tenant_id, $1)`,
    [tenantId],
  );

const conflictNaming = ({ id }) => ({ code: 'already_redriven', message: expect.stringContaining(id) });

describe('a record becomes one event', () => {
  test('all its copies are marked, the same request is harmless, and any other is a conflict', async () => {
    await ledger.addEndpoint({ tenant_id: tenantId });
    await query(
      `INSERT INTO subscriptions.revisions VALUES ($1, 'live', nextval('subscriptions.revision'))`,
      [tenantId],
    );
    const [first, second] = [reject('{'), reject('{', { partition: 1 })];
    const made = await records.redrive(ADMIN, first, Buffer.from(event()));
    expect(made).toMatchObject({
      tenant_id: tenantId,
      type: 'invoice.issued',
      deliveries: 1,
      was_stored: false,
    });
    expect((await records.page({})).data.map(({ event }) => event)).toEqual([made, made]);

    for (const id of [first, second]) {
      expect(await records.correct(ADMIN, id, { value: event() })).toEqual(made);
      await expect(records.redrive(ADMIN, id, Buffer.from(`${event()} `))).rejects.toMatchObject(
        conflictNaming(made),
      );
      await expect(records.redrive(ADMIN, id, NO_BODY)).rejects.toMatchObject(conflictNaming(made));
    }
    expect(await stored()).toHaveLength(1);
  });

  test.each([
    ['one tenant', (index) => ({ data: { index } })],
    ['one id', (index) => ({ id: 'evt_1', data: { index } })],
    ['several tenants', (index) => ({ tenant_id: `${tenantId}-${index}` })],
  ])('with corrections for %s at once, on two fan-outs', async (_name, fieldsOf) => {
    const id = reject('{');
    const fanOuts = [records, startFanOut()];
    const results = await Promise.allSettled(
      [0, 1, 2, 3, 4, 5].map((index) =>
        fanOuts[index % 2].correct(ADMIN, id, { value: event(fieldsOf(index)) }),
      ),
    );
    const events = await stored();
    expect(events).toHaveLength(1);
    expect(results.flatMap(({ reason }) => reason ?? [])).toMatchObject(
      Array(5).fill(conflictNaming(events[0])),
    );
  });

  test('an event whose mark cannot be written is not stored', async () => {
    const id = reject('{');
    await query(`ALTER TABLE ledger.redrives ADD CONSTRAINT broken CHECK (type <> 'cut.off')`);
    await expect(records.correct(ADMIN, id, { value: event({ type: 'cut.off' }) })).rejects.toThrow('broken');
    expect(await stored()).toEqual([]);
    expect(await records.correct(ADMIN, id, { value: event() })).toMatchObject({ deliveries: 0 });
  });

  test('a redrive by the last release is recognised, and an event that only shares the id is not', async () => {
    const [unchanged, clashing] = [reject(event()), reject(event({ id: 'evt_1', data: { n: 2 } }))];
    const taken = [partitions[0][0], { ...partitions[0][1], value: Buffer.from(event({ id: 'evt_1' })) }];
    const [id] = await records.intake.submitEach(taken.map((copy) => readRecordEvent(copy, 0)));

    await expect(records.correct(ADMIN, unchanged, { value: `${event()} ` })).rejects.toMatchObject(
      conflictNaming({ id }),
    );
    expect(await records.redrive(ADMIN, unchanged, NO_BODY)).toMatchObject({ id, was_stored: true });
    expect((await records.read(clashing)).event).toBeNull();
    const repeat = await records.correct(ADMIN, clashing, { value: event({ id: 'evt_1' }) });
    expect(repeat).toMatchObject({ id: 'evt_1', was_stored: true });
    expect(await stored()).toHaveLength(2);
  });

  test('once the topics are made anew, a record with the same offsets and bytes is another', async () => {
    const { id, fingerprint } = await records.read(reject('{'));
    await records.correct(ADMIN, id, { value: event(), fingerprint });
    partitions = [[]];
    expect(await records.read(reject('{', { timestampMs: 2 }))).toMatchObject({ id, event: null });
    await expect(records.correct(ADMIN, id, { value: event(), fingerprint })).rejects.toMatchObject({
      code: 'not_found',
    });
    await records.correct(ADMIN, id, { value: event() });
    expect(await stored()).toHaveLength(2);
  });
});

describe('correcting', () => {
  test("a binary CloudEvent's header", async () => {
    const attributes = {
      specversion: '1.0',
      id: '1',
      source: 's',
      type: 'a.b',
      tenantid: tenantId,
      environment: 'prod',
    };
    const headers = Object.fromEntries(
      Object.entries(attributes).map(([name, text]) => [`ce_${name}`, text]),
    );
    const id = reject('{"total": 1.10}', { headers: { ...headers, ce_time: 'never' } });
    expect(await records.read(id)).toMatchObject({ tenant_id: tenantId, environment: 'prod', type: 'a.b' });
    await records.correct(ADMIN, id, { headers: { ce_environment: 'live', ce_time: null } });
    expect(await stored()).toMatchObject([{ data: '{"total": 1.10}' }]);
  });

  test("the key and a header of a source's record", async () => {
    const id = reject('{}', { place: 'sources/a/a/0/7' });
    expect(await records.read(id)).toMatchObject({ tenant_id: null, environment: 'live', type: 'a.b' });
    await records.correct(ADMIN, id, { key: 'inv_57', headers: { tenant: tenantId } });
    expect(await stored()).toMatchObject([{ subject: 'inv_57' }]);
  });

  test('text that is not UTF-8 is announced, and is not published with replacement characters', async () => {
    const meant = event({ data: { name: 'Muñoz' } });
    const shown = await records.read(reject(Buffer.from(meant, 'latin1')));
    expect(shown).toMatchObject({ tenant_id: tenantId, not_utf8: ['value'] });
    expect(Buffer.from(shown.value_base64, 'base64').toString('latin1')).toBe(meant);
    await expect(records.correct(ADMIN, shown.id, { value: shown.value })).rejects.toThrow('U+FFFD');
    await expect(records.redrive(ADMIN, shown.id, Buffer.from(shown.value))).rejects.toThrow('U+FFFD');
    await records.correct(ADMIN, shown.id, { value: meant });
    expect(await stored()).toMatchObject([{ data: '{"name":"Muñoz"}' }]);
  });

  const ROW = { place: 'sources/a/outbox/id 1', headers: { 'aviso-row': 'f' } };
  test.each([
    ['value must not be empty', {}, { value: '' }],
    ['value must not be empty', {}, { value: null }],
    ['is set by Aviso', {}, { headers: { 'aviso-source': 'x' } }],
    ["key must be left out for a table's row", ROW, { key: 'k' }],
    ['no longer has a source named b', { place: 'sources/b/b/0/7' }, {}],
    ['now skips the record', { place: 'sources/a/a/0/7' }, { value: '{"status":"draft"}' }],
    ['too large to be kept whole', { place: 'sources/a/a/0/7', added: { 'aviso-truncated': 'true' } }, {}],
  ])('is refused with "%s", and stores nothing', async (cause, options, correction) => {
    await expect(records.correct(ADMIN, reject(event(), options), correction)).rejects.toThrow(cause);
    expect(await stored()).toEqual([]);
  });
});

describe('searching', () => {
  const idsOf = ({ data }) => data.map(({ id }) => id);

  test('finds text past the excerpt, in any case, however JSON wrote it, and a type that only the mapping has', async () => {
    const deep = reject(`{"pad":"${'x'.repeat(9_000)}","name":"Mu\\u00f1oz"}`);
    const mapped = reject('{"name":"MUÑOZ"}', { place: 'sources/a/a/0/7', partition: 1 });
    reject('{}');
    expect(idsOf(await records.page({ q: ' munoz ' }))).toEqual([mapped, deep]);
    expect(idsOf(await records.page({ q: 'A.B' }))).toEqual([mapped]);
    expect(await records.page({ q: 'absent' })).toEqual({ data: [], next_cursor: null, searched_to: null });
  });

  test('finds a record by the event and the tenant that a correction gave it', async () => {
    const [corrected] = [reject('{'), reject('[')];
    const made = await records.correct(ADMIN, corrected, {
      value: event({ tenant_id: `${tenantId}-meant` }),
    });
    for (const q of [made.id, made.tenant_id]) expect(idsOf(await records.page({ q }))).toEqual([corrected]);
  });

  test.each([
    ['many records', 6_500, 10],
    ['whole invoices', 220, 200_000],
  ])('stops short among %s, says so, and misses nothing when it goes on', async (_name, count, bytes) => {
    const wanted = [reject('needle'), reject('needle', { partition: 1 })].reverse();
    for (let index = 0; index < count; index++) reject('x'.repeat(bytes), { partition: index % 3 ? 0 : 1 });
    const first = await records.page({ q: 'needle' });
    expect(first).toEqual({ data: [], next_cursor: expect.any(String), searched_to: expect.any(Date) });
    const second = await records.page({ q: 'needle', cursor: first.next_cursor });
    expect([idsOf(second), second.next_cursor]).toEqual([wanted, null]);
  });
});

test("a source's rejections are counted afresh in a topic that was made anew and has grown as long", async () => {
  const tally = new RejectionTally(kafka);
  reject('{');
  expect(await tally.count(['a'])).toMatchObject([{ count: 0 }]);
  partitions = [[]];
  reject('{', { place: 'sources/a/a/0/7' });
  expect(await tally.count(['a'])).toMatchObject([{ count: 1 }]);
});
