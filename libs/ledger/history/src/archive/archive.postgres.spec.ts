import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { askDuckDb, describeWith, startMinio } from '@aviso/harness/archive';
import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { detachFeeds, toDeliveryUuid } from '@aviso/ledger-core';
import { type ObjectStore, openObjectStore, StoreError } from '@aviso/object-store';
import { DELIVERED, FAILED, sealAll, TestRealm } from '../../test/test-realm';
import { findSubject } from '../reading/subjects';
import { LedgerRecords } from '../records/ledger-records';
import type { HistorySource, RecordFilter } from '../records/record';
import { readRecords, WholeHistory } from '../records/whole-history';
import { resend } from '../recovering/resend';
import { eraseSome } from '../retention/erase';
import { findPurgeHorizon } from '../retention/horizons';
import { expireSegments } from '../retention/segment-expiry';
import { findSetbacks } from '../setbacks';
import { Archive } from './archive';
import { archiveFeeds } from './archive-feeds';
import { examineArchive } from './health';
import { removeLooseObjects } from './loose-objects';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
/** Each event of these tests with one attempt counts for 1,700 bytes and its payload. */
const TEN_EVENTS = 17_000;

const clock = new ManualClock();
const ledger = useLedger({ clock });
const query = (sql, values?) => ledger.database.orm.query(sql, values);

let folder: string;
let store: ObjectStore;
let realm: TestRealm;
let endpoint;

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'aviso-archive-'));
  store = openObjectStore({ kind: 'folder', path: join(folder, 'archive') });
  await useTenant();
});

afterEach(async () => {
  await query('UPDATE ledger.feeds SET tenant_id = NULL; TRUNCATE ledger.segments, ledger.loose_objects');
  rmSync(folder, { recursive: true });
});

async function useTenant(tenantId?: string) {
  realm = Object.assign(new TestRealm(ledger), tenantId && { tenantId });
  endpoint = await realm.addEndpoint();
  await realm.configure({ archive_years: 2 });
}

/** Delivers this many events, of the subjects `doc_0`, `doc_1` and so on. */
async function deliver(count: number) {
  await realm.publish(...Array.from({ length: count }, (_, n) => ({ subject: `doc_${n}`, to: [endpoint] })));
  await realm.attempt(endpoint, DELIVERED);
}

async function age(days = 91) {
  await sealAll(ledger.database);
  await ledger.advance(days * DAY_MS);
}

async function finish(steps: AsyncGenerator<void>) {
  while (!(await steps.next()).done);
}

const pass = (to: ObjectStore | undefined, options = {}) =>
  archiveFeeds(ledger.database, to, { retentionDays: 90, partialEveryMs: DAY_MS, ...options });
const archive = (options = {}) => finish(pass(store, options));

async function tidy() {
  while (await removeLooseObjects(ledger.database, store));
}

/** The store, with some of its methods replaced. */
const storeWith = (methods: Partial<ObjectStore>): ObjectStore =>
  Object.assign(Object.create(store), methods);

/** The store, which lets something else happen just before its first write. */
const interruptedBy = (meanwhile: () => Promise<unknown>) =>
  storeWith({ put: (key, bytes) => meanwhile().then(() => store.put(key, bytes)) });

const inLedger = () => new LedgerRecords(ledger.database);
const inArchive = (from = store) => new Archive(ledger.database, from);

async function recordsIn(source: HistorySource, filter: RecordFilter = {}) {
  const all = [];
  for await (const records of readRecords(source, await realm.feed(), filter)) all.push(...records);
  return all;
}

const positionsIn = async (source: HistorySource, filter?: RecordFilter) =>
  (await recordsIn(source, filter)).map(({ event }) => event.position);
const upTo = (last: number) => Array.from({ length: last }, (_, index) => index + 1);

const files = () =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.gz'))
    .sort()
    .map((name) => join(folder, name));

/** History with whatever a careless encoding would change. */
async function makeAwkwardHistory() {
  const other = await realm.addEndpoint();
  const data = '{\r\n "total": 168.00, "n": 12345678901234567890, "a": "ñ\\u00f1\u2028😀\\ud800" }';
  await realm.publish(
    { subject: 'Nº "1"\\', idempotencyKey: 'k', data, to: [endpoint, other] },
    { data: { xml: '<línea/>'.repeat(80_000) }, to: [endpoint] },
    { kind: 'silent', subject: 'quiet' },
  );
  const latin1 = Buffer.from('Año\0', 'latin1');
  await realm.attempt(endpoint, { status: 'pending', waitMs: 0 }, { excerpt: latin1 });
  await realm.attempt(endpoint, DELIVERED, {
    excerpt: Buffer.from('\ufeffok'),
    responseHeaders: { etag: '"1"' },
  });
  await realm.attempt(other, FAILED, { statusCode: null, error: 'timeout', responseHeaders: null });
  await age();
  // This is how an earlier release leaves an attempt.
  await query(`UPDATE ledger.attempts SET context_id = NULL, body_sha256 = NULL WHERE error = 'timeout'`);
  return recordsIn(inLedger());
}

describe('moving', () => {
  test('the archive gives back exactly what the ledger had, and a state outlives its event', async () => {
    const before = await makeAwkwardHistory();
    const { id: feedId } = await realm.feed();
    const state = await findSubject(ledger.database, feedId, 'quiet');

    await archive();

    expect(before).toHaveLength(3);
    expect(await recordsIn(inArchive())).toEqual(before);
    expect(await recordsIn(inLedger())).toEqual([]);
    expect(await query('SELECT FROM ledger.tallies WHERE feed_id = $1', [feedId])).toEqual([]);
    expect(await findSubject(ledger.database, feedId, 'quiet')).toEqual(state);
    expect(await findPurgeHorizon(ledger.database, feedId)).toBeUndefined();
  });

  test('what is recent or not yet sealed stays', async () => {
    await deliver(1);
    await age(0);
    await ledger.advance(1);
    await deliver(1);
    await ledger.advance(91 * DAY_MS);
    await deliver(1);

    await archive();

    expect([await positionsIn(inArchive()), await positionsIn(inLedger())]).toEqual([[1], [2, 3]]);
  });

  test('full segments are written at once, and others once a day', async () => {
    for (const count of [1, 1, 11]) {
      await deliver(count);
      await ledger.advance(60 * MINUTE_MS);
    }
    await age(0);
    await ledger.advance(90 * DAY_MS - 210 * MINUTE_MS);

    const objects = [];
    for (const hours of [1, 1, 1, 23]) {
      await ledger.advance(hours * 60 * MINUTE_MS);
      await archive({ segmentBytes: TEN_EVENTS });
      objects.push([files().length, (await positionsIn(inLedger())).length]);
    }

    expect(objects).toEqual([
      [1, 12],
      [1, 12],
      [2, 2],
      [3, 0],
    ]);
  });

  test("a segment's size allows for long answers and templates, which every attempt's line repeats", async () => {
    await realm.publish(...upTo(12).map(() => ({ to: [endpoint] })));
    await realm.attempt(endpoint, FAILED, { excerpt: Buffer.alloc(4_096, 'x') });
    await age();
    await query('UPDATE ledger.contexts SET template_json = $1', [JSON.stringify('x'.repeat(4_096))]);

    await archive({ segmentBytes: TEN_EVENTS });

    expect(files().map((file) => Math.round(gunzipSync(readFileSync(file)).length / TEN_EVENTS))).toEqual(
      Array(6).fill(1),
    );
  });

  test('a tenant called .. stays inside the archive', async () => {
    await useTenant('..');
    await deliver(1);
    await age();
    await archive();
    expect(files()).toEqual([expect.stringContaining('/archive/tenant_id=../environment=live/month=')]);
  });
});

describe('a move that cannot finish deletes nothing', () => {
  const down = () => Promise.reject(new StoreError('The store is down.'));
  beforeEach(() => deliver(3).then(() => age()));

  test.each([
    ['is down', () => storeWith({ put: down }), 'is down'],
    ['forgets what it took', () => storeWith({ put: () => Promise.resolve() }), 'could not read'],
    [
      'gives other bytes',
      () => storeWith({ get: async (key, size) => (await store.get(key, size)).fill(0, 20, 21) }),
      'other bytes',
    ],
    ['is not configured', () => undefined, 'AVISO_ARCHIVE_URL is not set'],
  ])('a store that %s is a setback until it works', async (_, faulty, cause) => {
    await expect(finish(pass(faulty()))).rejects.toThrow(cause);

    expect([await positionsIn(inLedger()), await positionsIn(inArchive())]).toEqual([upTo(3), []]);
    expect(await findSetbacks(ledger.database)).toMatchObject([
      { work: 'archiving', tenantId: realm.tenantId, error: expect.stringContaining(cause) },
    ]);

    await archive();
    await tidy();
    expect([await positionsIn(inArchive()), await findSetbacks(ledger.database)]).toEqual([upTo(3), []]);
    expect(files()).toHaveLength(1);
  });

  test("one tenant's failure holds up no other, and is forgotten when its tenant is put under a hold", async () => {
    const refused = realm;
    await useTenant();
    await deliver(1);
    await age();
    const put = (key, bytes) => (key.includes(refused.tenantId) ? down() : store.put(key, bytes));

    await expect(finish(pass(storeWith({ put })))).rejects.toThrow('is down');
    expect(await positionsIn(inArchive())).toEqual([1]);

    await refused.configure({ archive_years: 2, legal_hold: true });
    await archive();
    expect(await findSetbacks(ledger.database)).toEqual([]);
    expect(await refused.deliveries()).toHaveLength(3);
  });

  async function resendOne() {
    const [[{ id }], feed] = [await realm.deliveries(), await realm.feed()];
    await ledger.database.transaction((transaction) => resend(transaction, feed, [toDeliveryUuid(id)]));
  }

  test.each([
    ['an event is resent', resendOne],
    ['an event is resent and arrives', () => resendOne().then(() => realm.attempt(endpoint, DELIVERED))],
    ['the tenant is put under a hold', () => realm.configure({ archive_years: 2, legal_hold: true })],
  ])('%s while the segment is written', async (_, meanwhile) => {
    await finish(pass(interruptedBy(meanwhile)));
    expect(files()).toHaveLength(1);
    await tidy();

    expect([await positionsIn(inLedger()), await positionsIn(inArchive()), files()]).toEqual([
      upTo(3),
      [],
      [],
    ]);
  });

  test('the ledger gains a row that the segment lacks', async () => {
    const [{ id }] = await realm.deliveries();
    const addAttempt = () =>
      query(`INSERT INTO ledger.attempts VALUES ($1, now(), 9, 1, 200, NULL, '', 'standard', '')`, [
        toDeliveryUuid(id),
      ]);

    await expect(finish(pass(interruptedBy(addAttempt)))).rejects.toThrow('other rows than the segment');
    expect(await positionsIn(inLedger())).toEqual(upTo(3));
  });

  test('another replica is quicker', async () => {
    await finish(pass(interruptedBy(archive)));
    await tidy();

    expect(await query('SELECT FROM ledger.segments')).toHaveLength(1);
    expect([await positionsIn(inArchive()), files().length]).toEqual([upTo(3), 1]);
  });

  test('the writer freezes for so long that its object is removed', async () => {
    const get = async (key, size) => {
      const bytes = await store.get(key, size);
      await ledger.advance(16 * MINUTE_MS);
      await tidy();
      return bytes;
    };

    await expect(finish(pass(storeWith({ get })))).rejects.toThrow('took too long');
    expect([await positionsIn(inLedger()), files()]).toEqual([upTo(3), []]);
  });

  test('the writer dies, and its object is removed even if it arrives late', async () => {
    const write = await new Promise<() => Promise<void>>((resolve) => {
      const put = (key, bytes) => new Promise<never>(() => resolve(() => store.put(key, bytes)));
      void finish(pass(storeWith({ put })));
    });

    const left = [];
    for (const waitMs of [MINUTE_MS, 15 * MINUTE_MS, DAY_MS]) {
      await write();
      await ledger.advance(waitMs);
      await tidy();
      left.push(files().length);
    }

    expect(left).toEqual([1, 0, 0]);
    expect([await positionsIn(inLedger()), await query('SELECT FROM ledger.loose_objects')]).toEqual([
      upTo(3),
      [],
    ]);
  });
});

describe('reading', () => {
  test('a search fetches only the segments that have a match, and only from its own feed', async () => {
    await deliver(40);
    await ledger.advance(DAY_MS);
    const sinceMs = clock.nowMs();
    await deliver(10);
    const [{ id: deliveryId, event_id: eventId }] = await realm.deliveries({ subject: 'doc_25' });
    await age();
    await archive({ segmentBytes: TEN_EVENTS });

    async function search(filter: RecordFilter) {
      const get = jest.fn((key, size) => store.get(key, size));
      return [await positionsIn(inArchive(storeWith({ get })), filter), get.mock.calls.length];
    }
    expect(await search({})).toEqual([upTo(50), 5]);
    expect(await search({ subject: 'doc_3' })).toEqual([[4, 44], 2]);
    expect(await search({ subject: 'doc_3', sinceMs })).toEqual([[44], 1]);
    expect(await search({ deliveryId })).toEqual([[26], 1]);
    expect(await search({ eventId })).toEqual([[26], 1]);
    expect(await search({ untilMs: sinceMs })).toEqual([upTo(40), 4]);
    expect(await search({ deliveriesSinceMs: sinceMs })).toEqual([upTo(50).slice(40), 1]);
    expect(await search({ subject: 'doc_99' })).toEqual([[], 0]);
    await useTenant();
    await deliver(1);
    expect(await search({ deliveryId })).toEqual([[], 0]);
  });

  test.each([1, 7, 250])(
    'events that were archived late come in their place, %i to a page',
    async (limit) => {
      const slow = await Promise.all(upTo(6).map(() => realm.addEndpoint()));
      await realm.publish(...upTo(24).map((n) => ({ to: [slow[n % 6]] })));
      for (const each of slow) {
        await realm.attempt(each, DELIVERED);
        await age();
        await archive();
      }
      const [source, feed] = [inArchive(), await realm.feed()];

      const seen = [];
      for (let after = 0; after !== null;) {
        const { records, reached } = await source.read(feed, { after, limit });
        expect(records.length).toBeLessThanOrEqual(limit);
        seen.push(...records.map(({ event }) => event.position));
        after = reached;
      }

      expect([files().length, seen]).toEqual([6, upTo(24)]);
    },
  );

  test('each record is there once between any two steps of a move', async () => {
    await realm.publish({ to: [await realm.addEndpoint()] });
    await deliver(25);
    await age();

    const counts = new Set();
    const steps = pass(store, { segmentBytes: TEN_EVENTS });
    while (!(await steps.next()).done) {
      expect(await positionsIn(new WholeHistory(inLedger(), inArchive()))).toEqual(upTo(26));
      counts.add((await positionsIn(inLedger())).length);
    }

    expect([...counts]).toEqual([16, 6, 1]);
  });

  test('a segment that was altered or lost is an error, never an empty page', async () => {
    await deliver(1);
    await age();
    await archive();
    const [file] = files();
    expect(await examineArchive(ledger.database, store, 0)).toMatchObject({
      segments: 1,
      unreadable: undefined,
    });

    writeFileSync(file, readFileSync(file).fill(0, 20, 21));
    await expect(recordsIn(inArchive())).rejects.toThrow('other bytes');
    expect((await examineArchive(ledger.database, store, 0)).unreadable).toContain('other bytes');
    rmSync(file);
    await expect(recordsIn(inArchive())).rejects.toThrow('could not read');
    await expect(recordsIn(new Archive(ledger.database, undefined))).rejects.toThrow('AVISO_ARCHIVE_URL');
  });
});

describe('removing', () => {
  /** Two segments, whose events are 456 and 91 days old. */
  beforeEach(async () => {
    for (const days of [365, 91]) {
      await deliver(1);
      await age(days);
      await archive();
    }
  });

  async function expire() {
    await finish(expireSegments(ledger.database));
    await tidy();
    return [await positionsIn(inArchive()), files().length];
  }

  test("segments expire by their tenant's current archive_years, and not under a hold or without any", async () => {
    expect(await expire()).toEqual([[1, 2], 2]);
    await ledger.advance(300 * DAY_MS);
    for (const settings of [{ archive_years: 3 }, { archive_years: 1, legal_hold: true }, {}]) {
      await realm.configure(settings);
      expect(await expire()).toEqual([[1, 2], 2]);
    }

    await realm.configure({ archive_years: 2 });

    expect(await expire()).toEqual([[2], 1]);
    const horizon = await findPurgeHorizon(ledger.database, (await realm.feed()).id);
    expect([730, 731]).toContain((clock.nowMs() - horizon.getTime()) / DAY_MS);
  });

  test('a hold stops an expiry that is under way', async () => {
    const first = realm;
    await useTenant();
    await deliver(1);
    await age(1000);
    await archive();
    const steps = expireSegments(ledger.database);
    await steps.next();

    for (const each of [first, realm]) await each.configure({ archive_years: 2, legal_hold: true });
    await finish(steps);

    expect(await query('SELECT DISTINCT feed_id FROM ledger.segments')).toHaveLength(1);
  });

  test("a deleted tenant's segments go, also if the store is down at the time", async () => {
    await detachFeeds(ledger.database, realm.tenantId);
    while (await eraseSome(ledger.database));

    await expect(removeLooseObjects(ledger.database, undefined)).rejects.toThrow(StoreError);
    await ledger.advance(MINUTE_MS);
    expect(await examineArchive(ledger.database, store, 1_000)).toMatchObject({
      segments: 0,
      overdueObjects: 2,
    });

    await tidy();
    expect(readdirSync(join(folder, 'archive'))).toEqual([]);
  });

  test('so do those of a tenant that an earlier release erased', async () => {
    await query('DELETE FROM ledger.feeds WHERE tenant_id = $1', [realm.tenantId]);
    await finish(expireSegments(ledger.database));
    await tidy();
    expect(files()).toEqual([]);
  });
});

describeWith('minio')('on an S3 server', () => {
  test('history is moved and read, stays while the server is down, and expires', async () => {
    const minio = await startMinio();
    store = openObjectStore(minio.location);
    try {
      const before = await makeAwkwardHistory();
      await archive();
      expect([await recordsIn(inArchive()), await recordsIn(inLedger())]).toEqual([before, []]);

      const [{ key, size }] = await query('SELECT key, size FROM ledger.segments');
      await ledger.advance(700 * DAY_MS);
      await finish(expireSegments(ledger.database));
      await tidy();
      await expect(store.get(key, size)).rejects.toThrow('does not exist');
    } finally {
      await minio.stop();
    }

    await deliver(1);
    await age();
    await expect(archive()).rejects.toThrow('could not write');
    expect(await positionsIn(inLedger())).toEqual([4]);
    store.close();
  });
});

describeWith('duckdb')('DuckDB', () => {
  test("answers the manual's query from the segments as they are", async () => {
    await makeAwkwardHistory();
    await useTenant('acme');
    const subject = 'DTE-01-00000057';
    const [eventId] = await realm.publish({ subject, data: '{\n"estado": "RECHAZADO"}', to: [endpoint] });
    await realm.attempt(endpoint, { status: 'pending', waitMs: 0 });
    await realm.attempt(endpoint, DELIVERED, { startedAtMs: clock.nowMs() + 1 });
    await deliver(25);
    await age();
    await archive({ segmentBytes: TEN_EVENTS });
    const [, sql] = /```sql\n(.*?)```/s.exec(readFileSync('docs/evidence/archive.md', 'utf8'));

    const row = {
      event_id: eventId,
      origin_tenant_id: null,
      type: 'invoice.issued',
      estado: 'RECHAZADO',
      url: 'https://erp.test/hook',
    };
    expect(await askDuckDb(sql, folder)).toEqual([
      { ...row, started_at: expect.any(String), status_code: 500 },
      { ...row, started_at: expect.any(String), status_code: 200 },
    ]);
    expect(await askDuckDb(`SELECT count(*) AS events FROM 'archive/**/*.jsonl.gz'`, folder)).toEqual([
      { events: 29 },
    ]);
  });
});
