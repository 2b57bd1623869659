import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { sha256 } from '@aviso/evidence';
import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { detachFeeds, orderCopyErasures } from '@aviso/ledger-core';
import { claim, settle } from '@aviso/ledger-dispatch';
import { type ObjectStore, openObjectStore, StoreError } from '@aviso/object-store';
import {
  attemptAt,
  DELIVERED,
  FAILED,
  openLogKeys,
  RETRY_IN_AN_HOUR,
  TestRealm,
} from '../../test/test-realm';
import { Archive } from '../archive/archive';
import { archiveFeeds } from '../archive/archive-feeds';
import { removeLooseObjects } from '../archive/loose-objects';
import { FeedAudit } from '../audit/feed-audit';
import { exportDeliveries } from '../exporting/export-deliveries';
import type { LogKeys } from '../log/keys';
import { readLog } from '../log/log';
import { surveyMissed } from '../missed/survey';
import { purgedThrough } from '../reading/events';
import { readTallies } from '../reading/stats';
import { listSubjects } from '../reading/subjects';
import { issueReceipts } from '../receipts/issue';
import { LedgerRecords } from '../records/ledger-records';
import { WholeHistory } from '../records/whole-history';
import { checkOutcomes } from '../recovering/outcomes';
import { addRecovery, findRecovery } from '../recovering/recoveries';
import { RECOVERY_STEP_MS, stepRecovery } from '../recovering/step';
import { eraseSome } from '../retention/erase';
import { handOrphansToErasure } from '../sealing/orphans';
import { findSetbacks } from '../setbacks';
import { eraseSomeArchivedCopies } from './erase-archived';
import { eraseSomeCopies } from './erase-copies';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

const clock = new ManualClock();
const ledger = useLedger({ clock });
const query = (sql, values?) => ledger.database.orm.query(sql, values);

let keys: LogKeys;
let folder: string;
let store: ObjectStore;
let partner: TestRealm;
let endpoint;
/** The taxpayer that is deleted, and its neighbour. */
let gone: string;
let stays: string;

beforeAll(async () => (keys = await openLogKeys(ledger.database)));

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'aviso-copies-'));
  store = openObjectStore({ kind: 'folder', path: folder });
  partner = new TestRealm(ledger);
  endpoint = await partner.addEndpoint({ ordered: true });
  [gone, stays] = [new TestRealm(ledger).tenantId, new TestRealm(ledger).tenantId];
});

afterEach(async () => {
  await query('UPDATE subscriptions.tenants SET archive_years = NULL');
  await query('TRUNCATE ledger.copy_erasures, ledger.setbacks, ledger.loose_objects');
  rmSync(folder, { recursive: true });
});

const copy = (origin: string, subject = 'A-1', fields = {}) =>
  partner.publishFrom(origin, { subject, to: [endpoint], data: { of: origin }, ...fields });

const deleteTenant = (id: string) =>
  ledger.database.transaction(async (session) => orderCopyErasures(session, await detachFeeds(session, id)));

async function eraseInLedger() {
  while (await eraseSome(ledger.database));
  while (await eraseSomeCopies(ledger.database, keys));
}

async function eraseAll(through = store) {
  await eraseInLedger();
  while (await eraseSomeArchivedCopies(ledger.database, through, keys));
  while (await removeLooseObjects(ledger.database, store));
}

/** Moves all of the partner's closed history to a segment. */
async function archive() {
  await partner.configure({ archive_years: 5 });
  await partner.seal();
  await ledger.advance(91 * DAY_MS);
  const steps = archiveFeeds(ledger.database, store, { retentionDays: 90, partialEveryMs: 0 });
  while (!(await steps.next()).done);
}

const objects = () =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.gz'))
    .map((name) => gunzipSync(readFileSync(join(folder, name))).toString());

/** The ledger's tables, and the archive, that have this text anywhere. */
async function placesWith(text: string) {
  const tables = await query(
    `SELECT tablename AS name FROM pg_tables WHERE schemaname = 'ledger' ORDER BY 1`,
  );
  const found = await query(
    tables
      .map(({ name }) => `(SELECT '${name}' AS name FROM ledger.${name} t WHERE t::text ~ $1 LIMIT 1)`)
      .join(' UNION ALL '),
    [`${text}|${Buffer.from(text).toString('hex')}`],
  );
  return [...found.map(({ name }) => name), ...(objects().join().includes(text) ? ['archive'] : [])];
}

async function audit() {
  await partner.seal();
  const feed = await partner.feed();
  const run = new FeedAudit(ledger.database, feed, await readLog(ledger.database, feed.id));
  const sources = {
    ledger: new LedgerRecords(ledger.database),
    archive: new Archive(ledger.database, store),
  };
  const findings = [];
  const { verifiers } = await keys.read(ledger.database);
  for await (const finding of run.run(sources, { verifiers, kept: [] })) findings.push(finding);
  return { findings, ...run.totals };
}

async function receipts(filter = {}, from = store) {
  const history = new WholeHistory(new LedgerRecords(ledger.database), new Archive(ledger.database, from));
  const wanted = { ...filter, after: { position: 0 }, limit: 100 };
  const { receipts, altered } = await issueReceipts(ledger.database, history, await partner.feed(), wanted);
  expect(altered).toEqual([]);
  return receipts.map(({ entry, body }) => ({
    ...JSON.parse(String(entry)),
    sent: JSON.parse(String(body)).data,
  }));
}

const originsOf = (rows) => rows.map((row) => row.origin_tenant_id);
const states = async () =>
  (await listSubjects(ledger.database, (await partner.feed()).id, { after: '' }, 10)).states;

const storeWith = (methods: Partial<ObjectStore>): ObjectStore =>
  Object.assign(Object.create(store), methods);

describe("a partner's evidence", () => {
  test.each(['ledger', 'archive'])('tells apart the documents of one subject, in the %s', async (place) => {
    await partner.publish({ subject: 'A-1', to: [endpoint], data: { of: 'itself' } });
    await copy(gone, 'A-1', { id: 'inv-1' });
    await copy(stays, 'A-1', { id: 'inv-1' });
    await partner.attempt(endpoint, DELIVERED);
    await (place === 'archive' ? archive() : partner.seal());
    async function exported(filter) {
      const rows = [];
      const pages = exportDeliveries(
        ledger.database,
        new Archive(ledger.database, store),
        await partner.feed(),
        filter,
      );
      for await (const page of pages) rows.push(...page);
      return originsOf(rows);
    }

    expect(originsOf(await receipts({ subject: 'A-1' }))).toEqual([undefined, gone, stays]);
    expect(await receipts({ subject: 'A-1', originTenantId: stays })).toMatchObject([
      { subject: 'A-1', origin_tenant_id: stays, sent: { of: stays } },
    ]);
    expect(await receipts({ subject: 'A-1', originTenantId: null })).toMatchObject([
      { sent: { of: 'itself' } },
    ]);
    expect(await exported({ subject: 'A-1' })).toEqual([null, gone, stays]);
    expect(await exported({ originTenantId: null })).toEqual([null]);
    expect(await exported({ originTenantId: stays, eventId: 'inv-1' })).toEqual([stays]);
    expect(await audit()).toMatchObject({ findings: [], intact: 3 });
  });
});

describe('deleting a taxpayer', () => {
  test('leaves no trace of it at its partner, whose other history, cursors and log stand', async () => {
    await copy(gone, 'archived-alone');
    await partner.attempt(endpoint, DELIVERED);
    await archive();
    for (const origin of [stays, gone]) await copy(origin, 'archived-together');
    await partner.attempt(endpoint, DELIVERED);
    await archive();
    for (const fate of [DELIVERED, FAILED, RETRY_IN_AN_HOUR]) {
      for (const origin of [gone, stays]) await copy(origin);
      await partner.attempt(endpoint, fate);
    }
    await copy(gone);
    await copy(gone, 'silent', { kind: 'silent', to: [] });
    // A dispatcher would have relayed the dead letters by now.
    await query('TRUNCATE ledger.outbox');
    const { id: feedId } = await partner.feed();
    const purged = await purgedThrough(ledger.database, feedId);
    expect(await placesWith(gone)).toEqual([
      'copy_spans',
      'events',
      'feeds',
      'lines',
      'queue',
      'subjects',
      'archive',
    ]);

    expect(await deleteTenant(gone)).toEqual([partner.tenantId]);
    await eraseAll();

    expect(await placesWith(gone)).toEqual([]);
    expect(objects()).toHaveLength(1);
    expect(await purgedThrough(ledger.database, feedId)).toBe(purged);
    expect((await states()).map(({ originTenantId }) => originTenantId)).toEqual([stays, stays]);
    expect(await audit()).toMatchObject({
      findings: [],
      intact: 4,
      purged: 0,
      erased: 5,
      erasures: [{ tenant_sha256: sha256(gone).toString('hex'), attempts: 5 }],
    });
    expect(originsOf(await receipts())).toEqual([stays, stays, stays, stays]);
    const hourMs = Math.floor(clock.nowMs() / HOUR_MS) * HOUR_MS;
    expect(
      await readTallies(ledger.database, feedId, { boundsMs: [hourMs - HOUR_MS, hourMs + HOUR_MS] }),
    ).toMatchObject([{ delivered: 1, failed: 1, pending: 1 }]);
  });

  test('takes its events out of what an endpoint has missed, and of what a recovery waits for', async () => {
    for (const origin of [gone, stays, gone]) await copy(origin, undefined, { subject: undefined });
    await partner.attempt(endpoint, FAILED);
    const feed = await partner.feed();
    const { id } = await addRecovery(ledger.database, feed, {
      endpointId: endpoint.id,
      sinceMs: 0,
      includePending: false,
    });
    await ledger.advance(RECOVERY_STEP_MS);
    while (await stepRecovery(ledger.database));
    await partner.attempt(endpoint, FAILED);
    await checkOutcomes(ledger.database, id, 10);
    for (const origin of [gone, stays]) await copy(origin, 'unsent', { to: [] });
    const counts = async () => ({
      missed: (
        await ledger.database.transaction(async (session) => surveyMissed(session, await partner.feed()))
      )[0],
      recovery: await findRecovery(ledger.database, feed.id, id),
    });
    const before = await counts();
    expect(before).toMatchObject({ missed: { failed: 3 }, recovery: { failed: 3 } });

    await deleteTenant(gone);
    await eraseAll();

    expect(await counts()).toMatchObject({
      missed: { failed: 1, unsent: before.missed.unsent / 2, complete: true },
      recovery: { failed: 1, pending: 0 },
    });
  });

  test('drops the outcome of an attempt that was in flight', async () => {
    await copy(gone);
    const claimed = await claim(ledger.database, [{ endpointId: endpoint.id, slots: 1, bytes: 2 ** 20 }]);
    const [delivery] = claimed.get(endpoint.id).deliveries;
    await deleteTenant(gone);
    await eraseAll();

    await settle(ledger.database, [{ claim: delivery, fate: FAILED, attempt: attemptAt(delivery, FAILED) }]);

    expect(await placesWith(gone)).toEqual([]);
    expect(await placesWith(delivery.deliveryUuid)).toEqual([]);
  });

  test('spares the copies of a new tenant with its id, which go on in their line and give the state', async () => {
    await copy(gone, 'A-1', { id: 'inv-1', occurredAtMs: clock.nowMs() + DAY_MS });
    await partner.attempt(endpoint, RETRY_IN_AN_HOUR);
    await deleteTenant(gone);
    await copy(gone, 'A-1', { id: 'inv-1', data: { estado: 'sellado' } });

    await eraseAll();

    const sent = await partner.attempt(endpoint, DELIVERED);
    expect(sent.map(({ readData }) => String(readData()))).toEqual(['{"estado":"sellado"}']);
    expect(await states()).toMatchObject([{ originTenantId: gone, eventId: sent[0].eventId }]);
    expect(await query('SELECT estado FROM ledger.subjects WHERE feed_id = $1', [sent[0].feedId])).toEqual([
      { estado: 'SELLADO' },
    ]);
    await copy(gone);
    expect(await partner.attempt(endpoint, DELIVERED)).toMatchObject([{ sequence: sent[0].sequence + 1 }]);
  });

  test('goes through a long feed in steps, on two replicas, together with a tenant deleted meanwhile', async () => {
    const other = new TestRealm(ledger).tenantId;
    for (const origin of [gone, other]) await copy(origin, 'first');
    const { id: feedId } = await partner.feed();
    // Every twentieth event is of each deleted tenant, and the purge has taken the second half, whose states remain.
    await query(
      `WITH made AS (
         SELECT position, 'doc-' || position AS subject, CASE position % 20 WHEN 0 THEN $2 WHEN 1 THEN $3 ELSE $4 END AS origin
         FROM generate_series(3, 12000) position
       ), events AS (
         INSERT INTO ledger.events (feed_id, position, id, kind, type, subject, origin_tenant_id, occurred_at, accepted_at, data)
         SELECT $1, position, subject, 'published', 'a.b', subject, origin, now(), now(), '{}' FROM made WHERE position <= 6000
       ), feed AS (UPDATE ledger.feeds SET position = 12000 WHERE id = $1)
       INSERT INTO ledger.subjects (feed_id, position, occurred_at, subject)
       SELECT $1, position, now(), subject || chr(31) || 'origin=' || origin FROM made WHERE position % 20 < 6`,
      [feedId, gone, other, stays],
    );
    for (const origin of [gone, other]) await copy(origin, 'last');
    const count = (table) => query(`SELECT count(*)::int FROM ledger.${table} WHERE feed_id = $1`, [feedId]);

    await deleteTenant(gone);
    await eraseSomeCopies(ledger.database, keys);
    expect(await count('events')).toEqual([{ count: 6001 }]);
    await deleteTenant(other);
    await Promise.all([eraseAll(), eraseAll()]);
    await ledger.advance(60_000);
    await eraseAll();

    expect(await placesWith(`(${gone}|${other})`)).toEqual([]);
    expect([await count('events'), await count('subjects')]).toEqual([[{ count: 5399 }], [{ count: 2399 }]]);
    await query('DELETE FROM ledger.events WHERE feed_id = $1', [feedId]);
  });

  test('is finished even if an earlier release, which knows of no copies, did all the rest', async () => {
    await copy(gone);
    for (const table of ['events', 'subjects'])
      await query(
        `DELETE FROM ledger.${table} WHERE feed_id = (SELECT id FROM ledger.feeds WHERE tenant_id = $1)`,
        [gone],
      );
    await query('DELETE FROM ledger.feeds WHERE tenant_id = $1', [gone]);

    await handOrphansToErasure(ledger.database);
    await eraseAll();

    expect(await placesWith(gone)).toEqual([]);
  });

  test("waits while a hold that came later is on the partner, also one placed during a segment's writing", async () => {
    for (const origin of [gone, stays]) await copy(origin);
    await partner.attempt(endpoint, DELIVERED);
    await archive();
    await copy(gone);
    await deleteTenant(gone);
    const hold = (legal_hold) => partner.configure({ archive_years: 5, legal_hold });

    await hold(true);
    await eraseAll();
    expect(await partner.deliveries({ originTenantId: gone })).toHaveLength(1);

    await hold(false);
    await eraseAll(storeWith({ put: (key, bytes) => hold(true).then(() => store.put(key, bytes)) }));
    expect(originsOf(await receipts())).toEqual([gone, stays]);
    expect(objects()).toHaveLength(1);

    await hold(false);
    await eraseAll();
    expect(await placesWith(gone)).toEqual([]);
  });

  test('shows as a setback while the store is down, and goes on afterwards under a reader', async () => {
    for (const origin of [gone, stays]) await copy(origin);
    await partner.attempt(endpoint, DELIVERED);
    await archive();
    await deleteTenant(gone);

    await eraseAll(storeWith({ put: () => Promise.reject(new StoreError('The store is down.')) }));
    expect(await findSetbacks(ledger.database)).toMatchObject([
      { work: 'erasure', tenantId: partner.tenantId, error: expect.stringContaining('The store is down.') },
    ]);
    expect(await audit()).toMatchObject({ findings: [], intact: 2, erased: 0 });

    await ledger.advance(60_000);
    const overtaken = storeWith({ get: (key, size) => eraseAll().then(() => store.get(key, size)) });
    expect(originsOf(await receipts({}, overtaken))).toEqual([stays]);
    expect(await findSetbacks(ledger.database)).toEqual([]);
    expect(await placesWith(gone)).toEqual([]);
  });
});

describe('an erasure hides no removal', () => {
  beforeEach(async () => {
    for (const origin of [gone, stays, gone]) await copy(origin, undefined, { subject: undefined });
    await partner.attempt(endpoint, DELIVERED);
    await partner.seal();
    await deleteTenant(gone);
  });

  test("of another's copy that was made out to be the deleted tenant's", async () => {
    await query('UPDATE ledger.events SET origin_tenant_id = $1 WHERE origin_tenant_id = $2', [gone, stays]);
    await eraseAll();

    expect(await audit()).toMatchObject({ findings: [{ problem: 'removed' }], erased: 2 });
  });

  test('behind a note that was edited', async () => {
    await eraseAll();
    const { id } = await partner.feed();
    await query(`UPDATE ledger.erasure_notes SET note = replace(note, ' 1 ', ' 01 ') WHERE feed_id = $1`, [
      id,
    ]);

    expect(await audit()).toMatchObject({
      findings: [{ problem: 'log' }, { problem: 'removed' }, { problem: 'removed' }],
      erased: 0,
    });
  });
});

test("deleting a partner leaves its taxpayers' own history, and nothing that is the partner's", async () => {
  for (const origin of [gone, stays, gone]) await copy(origin);
  await partner.attempt(endpoint, DELIVERED);
  await deleteTenant(gone);
  await eraseInLedger();
  const { id } = await partner.feed();

  await deleteTenant(partner.tenantId);
  await eraseAll();

  expect(await placesWith(stays)).toEqual(['events', 'feeds']);
  expect(await placesWith(gone)).toEqual([]);
  expect(await query('SELECT FROM ledger.erasure_notes WHERE feed_id = $1', [id])).toEqual([]);
});
