import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { addDeliveries } from '@aviso/ledger-core';
import { openObjectStore, StoreError } from '@aviso/object-store';
import { fillLedger } from '@aviso/testbed';
import { DELIVERED, FAILED, TestRealm } from '../../test/test-realm';
import { Archive } from '../archive/archive';
import { archiveFeeds } from '../archive/archive-feeds';
import { exportDeliveries } from './export-deliveries';

const DAY_MS = 86_400_000;
/** Small, so that a short history crosses many of every kind of boundary. */
const STEPS = { rowsPerRange: 4, rowsPerScan: 7 };

const clock = new ManualClock();
const ledger = useLedger({ clock });
const folder = mkdtempSync(join(tmpdir(), 'aviso-test-'));
const store = openObjectStore({ kind: 'folder', path: folder });
afterAll(() => rmSync(folder, { recursive: true }));

const idsOf = (rows) => rows.map((row) => row.delivery_id ?? row.id).sort();

async function purge() {
  const steps = archiveFeeds(ledger.database, store, {
    retentionDays: 90,
    partialEveryMs: 0,
    segmentBytes: 8_000,
  });
  while (!(await steps.next()).done);
}

/**
 * Thirty events, of which the first 24 are past their retention. Some of those stay in the ledger, since they are still
 * pending at one endpoint. A recovery gave the first event another delivery a day later.
 */
async function givenHistory() {
  const realm = new TestRealm(ledger);
  const [good, bad, stuck, late] = await Promise.all([1, 2, 3, 4].map(() => realm.addEndpoint()));
  const eventIds = [];
  const timesMs = [];
  for (const daysToNext of [1, 1, 1, 100, 0]) {
    timesMs.push(clock.nowMs());
    const events = [0, 1, 2, 3, 4, 5].map((n) => ({
      subject: `doc_${n}`,
      type: n % 2 ? 'invoice.issued' : 'invoice.paid',
      to: [[good], [good, bad], [], [bad], [good, stuck], [good]][n],
    }));
    eventIds.push(...(await realm.publish(...events)));
    if (timesMs.length === 2) {
      const delivery = {
        feedId: (await realm.feed()).id,
        position: 1,
        tenantId: realm.tenantId,
        endpointId: late.id,
      };
      await ledger.database.transaction((session) =>
        addDeliveries(session, [{ ...delivery, type: 'invoice.paid', size: 2, line: null }], clock.nowMs()),
      );
    }
    for (const endpoint of [good, late]) await realm.attempt(endpoint, DELIVERED);
    await realm.attempt(bad, FAILED);
    await ledger.advance(daysToNext * DAY_MS);
  }
  await realm.seal();
  await ledger.database.orm.query('INSERT INTO subscriptions.tenants (id, archive_years) VALUES ($1, 10)', [
    realm.tenantId,
  ]);

  async function exported(
    filter = {},
    afterPage = async () => undefined,
    archive = new Archive(ledger.database, store),
  ) {
    const rows = [];
    for await (const page of exportDeliveries(ledger.database, archive, await realm.feed(), filter, STEPS)) {
      rows.push(...page);
      await afterPage();
    }
    return rows.sort((one, other) => one.delivery_id.localeCompare(other.delivery_id));
  }
  return { realm, exported, bad, eventIds, timesMs };
}

test('every filter gives what the list gives, and the same rows once they are archived', async () => {
  const { realm, exported, bad, eventIds, timesMs } = await givenHistory();
  const all = await realm.deliveries();
  const filters = [
    {},
    { id: all.at(-1).id },
    { eventId: eventIds[1] },
    { subject: 'doc_4' },
    { endpointId: bad.id },
    { type: 'invoice.paid' },
    ...['pending', 'delivered', 'failed'].map((status) => ({ status })),
    { sinceMs: timesMs[1] },
    { untilMs: timesMs[1] },
    { sinceMs: timesMs[1], untilMs: timesMs[2], type: 'invoice.paid', status: 'delivered' },
  ];

  const before = [];
  for (const filter of filters) {
    before.push(await exported(filter));
    expect(before.at(-1)).not.toEqual([]);
    expect({ filter, ids: idsOf(before.at(-1)) }).toEqual({
      filter,
      ids: idsOf(await realm.deliveries(filter)),
    });
  }
  await purge();

  expect([all.length, (await realm.deliveries()).length]).toEqual([36, 15]);
  for (const [at, filter] of filters.entries())
    expect({ filter, rows: await exported(filter) }).toEqual({ filter, rows: before[at] });
  expect(await exported({ id: 'no-delivery' })).toEqual([]);
});

test.each([1, 6, 14])('no row is missed or repeated if the purge runs after page %d', async (count) => {
  const { realm, exported } = await givenHistory();
  const before = await exported();
  let pages = 0;

  const during = await exported({}, async () => {
    if (++pages === count) await purge();
  });

  expect(await realm.deliveries()).toHaveLength(15);
  expect(during).toEqual(before);
});

test('a row that moves between the reads of the ledger and of the archive comes once', async () => {
  const { exported } = await givenHistory();
  const before = await exported();
  const archive = new Archive(ledger.database, store);
  const overtaken = {
    async read(feed, query) {
      await purge();
      return archive.read(feed, query);
    },
  };

  expect(await exported({}, undefined, overtaken)).toEqual(before);
});

test('an archive that cannot be read fails the export, unless the period does not reach into it', async () => {
  const { exported, timesMs } = await givenHistory();
  await purge();
  const lost = new Archive(ledger.database, openObjectStore({ kind: 'folder', path: join(folder, 'empty') }));

  await expect(exported({}, undefined, lost)).rejects.toThrow(StoreError);
  expect(await exported({ sinceMs: timesMs[4] }, undefined, lost)).toHaveLength(7);
});

test('the work goes by the rows that are wanted, and not by the length of the history', async () => {
  const realm = new TestRealm(ledger);
  const endpointIds = [(await realm.addEndpoint()).id];
  const query = (sql, values) => ledger.database.orm.query(sql, values);
  await fillLedger(query, { tenantId: realm.tenantId, endpointIds, count: 3_000, sinceDaysAgo: 30 });
  const feed = await realm.feed();

  // The statement that reads rows was prepared by the tests above, while the tables were small.
  const { result, rowsRead } = await ledger.measure(async (session) => {
    const [database, archive] = [{ ...session, planned: session }, new Archive(ledger.database, store)];
    const filter = { sinceMs: Date.now() - DAY_MS };
    const rows = [];
    for await (const page of exportDeliveries(database, archive, feed, filter, {
      rowsPerRange: 50,
      rowsPerScan: 50,
    }))
      rows.push(...page);
    return rows;
  });

  expect(result).toHaveLength(100);
  expect(rowsRead).toBeLessThan(1_000);
});
