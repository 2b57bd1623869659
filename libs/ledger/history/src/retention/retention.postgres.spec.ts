import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { lockAccess } from '@aviso/directory';
import { detachFeeds, lockHistory } from '@aviso/ledger-core';
import { DELIVERED, FAILED, RETRY_IN_AN_HOUR, sealAll, TestRealm } from '../../test/test-realm';
import { findEvent } from '../reading/events';
import { findSubject } from '../reading/subjects';
import { findSetbacks } from '../setbacks';
import { eraseSome } from './erase';
import { findExpiries } from './expiries';
import { findPurgeHorizon } from './horizons';
import { purgeFeed } from './purge';

const DAY_MS = 86_400_000;
const clock = new ManualClock();
const ledger = useLedger({ clock });
const query = (sql, values?) => ledger.database.orm.query(sql, values);

async function purge({ sealsFirst = true } = {}) {
  if (sealsFirst) await sealAll(ledger.database);
  for await (const expiry of findExpiries(ledger.database, 90)) {
    const steps = purgeFeed(ledger.database, expiry);
    while (!(await steps.next()).done);
  }
}

/** A realm with `count` deliveries that have just met this fate. */
async function realmWith(count, fate = DELIVERED) {
  const realm = new TestRealm(ledger);
  const endpoint = await realm.addEndpoint();
  const ids = await realm.publish(
    ...Array(count).fill({ subject: 'inv_57', data: { n: 1 }, to: [endpoint] }),
  );
  await realm.attempt(endpoint, fate);
  return { realm, endpoint, ids, feedId: (await realm.feed()).id };
}

test('after 90 days closed deliveries go with their events and attempts, and pending ones stay', async () => {
  const old = await realmWith(600);
  const [pendingId] = await old.realm.publish({ to: [old.endpoint], data: { estado: 'SELLADO' } });
  await old.realm.attempt(old.endpoint, RETRY_IN_AN_HOUR);
  await ledger.advance(2 * DAY_MS);
  const recent = await realmWith(3, FAILED);
  await ledger.advance(89 * DAY_MS);

  await purge();

  expect(await old.realm.deliveries()).toMatchObject([{ event_id: pendingId }]);
  expect(await recent.realm.deliveries()).toHaveLength(3);
  expect(await query('SELECT FROM ledger.events WHERE feed_id = $1', [old.feedId])).toHaveLength(1);
  expect(await query('SELECT FROM ledger.attempts')).toHaveLength(4);
  const [{ readData }] = await old.realm.attempt(old.endpoint, DELIVERED);
  expect(`${readData()}`).toBe('{"estado":"SELLADO"}');
});

test("a tenant's own retention holds, and a subject's state outlives its events", async () => {
  const [own, other] = [await realmWith(2), await realmWith(2)];
  const stateOf = () => findSubject(ledger.database, own.feedId, 'inv_57');
  const state = await stateOf();
  await query('INSERT INTO subscriptions.tenants (id, retention_days) VALUES ($1, 7)', [own.realm.tenantId]);
  await ledger.advance(8 * DAY_MS);

  await purge();

  expect(await own.realm.deliveries()).toEqual([]);
  expect(await other.realm.deliveries()).toHaveLength(2);
  expect(await findEvent(ledger.database, own.feedId, state.eventId)).toBeUndefined();
  await own.realm.publish({ subject: 'inv_57', occurredAtMs: 0 });
  expect(await stateOf()).toEqual(state);
});

test("the states of two taxpayers' equal subjects outlive their copies", async () => {
  const partner = new TestRealm(ledger);
  const origins = ['ana', 'beto'].map((name) => `${name}.${partner.tenantId}`);
  for (const from of origins) await partner.publishFrom(from, { subject: 'F-1', data: from });
  const feedId = (await partner.feed()).id;
  await ledger.advance(91 * DAY_MS);

  await purge();

  expect(await query('SELECT FROM ledger.events WHERE feed_id = $1', [feedId])).toEqual([]);
  for (const from of origins)
    expect(`${(await findSubject(ledger.database, feedId, 'F-1', from)).data}`).toBe(`"${from}"`);
});

test("a deleted endpoint's routes go with its last delivery, and until then its deliveries are listed", async () => {
  const [done, waiting] = [await realmWith(1), await realmWith(1, RETRY_IN_AN_HOUR)];
  const endpointIds = [done.endpoint.id, waiting.endpoint.id];
  await query('DELETE FROM subscriptions.endpoints WHERE id = ANY ($1)', [endpointIds]);
  await ledger.advance(91 * DAY_MS);

  await purge();

  expect(
    await query('SELECT endpoint_id FROM ledger.routes WHERE endpoint_id = ANY ($1)', [endpointIds]),
  ).toEqual([{ endpoint_id: waiting.endpoint.id }]);
  expect(await waiting.realm.deliveries({ type: 'invoice.issued' })).toHaveLength(1);
});

test('a feed that is locked is a setback until a later pass, and holds up no other', async () => {
  const [locked, free] = [await realmWith(1), await realmWith(1)];
  await ledger.advance(91 * DAY_MS);

  await ledger.database.unitOfWork(async (unit) => {
    await lockHistory(unit, locked.feedId);
    await purge();
  });
  expect(await free.realm.deliveries()).toEqual([]);
  expect(await findSetbacks(ledger.database)).toMatchObject([
    { work: 'purge', tenantId: locked.realm.tenantId },
  ]);

  await purge();
  expect([await locked.realm.deliveries(), await findSetbacks(ledger.database)]).toEqual([[], []]);
});

test('an attempt stays until it is sealed, and the horizon moves only once something is destroyed', async () => {
  const { realm, feedId } = await realmWith(1);
  await ledger.advance(91 * DAY_MS);

  await purge({ sealsFirst: false });
  expect(await realm.deliveries()).toHaveLength(1);
  expect(await findPurgeHorizon(ledger.database, feedId)).toBeUndefined();

  await purge();
  expect(await realm.deliveries()).toEqual([]);
  expect(await findPurgeHorizon(ledger.database, feedId)).toEqual(new Date(clock.nowMs() - 90 * DAY_MS));
});

test.each([{ legal_hold: true }, { archive_years: 10 }, { retention_days: 365 }])(
  'giving a tenant %j stops a purge that is under way, and every later one',
  async (settings) => {
    const { realm, feedId } = await realmWith(300);
    await realm.seal();
    await ledger.advance(91 * DAY_MS);
    const steps = purgeFeed(ledger.database, { feedId, cutoff: new Date(clock.nowMs() - 90 * DAY_MS) });
    await steps.next();

    await realm.configure(settings);
    while (!(await steps.next()).done);
    await purge();

    expect(await realm.deliveries()).toHaveLength(50);
    expect(await query('SELECT FROM ledger.tallies WHERE feed_id = $1', [feedId])).toHaveLength(1);
    await realm.configure({});
    await purge();
    expect(await realm.deliveries()).toEqual([]);
  },
);

test('taking its own shorter retention from a tenant stops a purge that is under way', async () => {
  const { realm, feedId } = await realmWith(300);
  await realm.configure({ retention_days: 7 });
  await realm.seal();
  await ledger.advance(8 * DAY_MS);

  for await (const expiry of findExpiries(ledger.database, 90)) {
    if (expiry.feedId !== feedId) continue;
    const steps = purgeFeed(ledger.database, expiry);
    while (!(await steps.next()).done) await realm.configure({});
  }

  expect(await realm.deliveries()).toHaveLength(50);
});

test("no step runs while a change of the tenant's settings is being committed", async () => {
  const { realm } = await realmWith(1);
  await ledger.advance(91 * DAY_MS);

  await ledger.database.unitOfWork(async (unit) => {
    await lockAccess(unit, realm.tenantId);
    await purge();
  });

  expect(await realm.deliveries()).toHaveLength(1);
});

test.each([{ legal_hold: true }, { archive_years: 10 }])(
  "an earlier release's purge is refused for a tenant with %j, and for no other",
  async (settings) => {
    const [kept, other] = [await realmWith(1), await realmWith(1)];
    await kept.realm.configure(settings);

    for (const sql of [
      'DELETE FROM ledger.deliveries WHERE feed_id = $1',
      'INSERT INTO ledger.purges VALUES ($1, 1)',
    ]) {
      await expect(query(sql, [kept.feedId])).rejects.toThrow('legal hold, or must go to the archive');
      await query(sql, [other.feedId]);
    }
    expect([await kept.realm.deliveries(), await other.realm.deliveries()]).toMatchObject([[{}], []]);
  },
);

test("a rejected record's mark outlives its event, and goes after a year", async () => {
  const { realm, feedId } = await realmWith(1);
  await query(`INSERT INTO ledger.redrives VALUES ($1, now(), 1, false, 'f', 'd', 'evt_1', 'a.b')`, [feedId]);
  await ledger.advance(91 * DAY_MS);
  await purge();
  expect([await realm.deliveries(), await query('SELECT FROM ledger.redrives')]).toEqual([[], [{}]]);
  await ledger.advance(280 * DAY_MS);
  await purge();
  expect(await query('SELECT FROM ledger.redrives')).toEqual([]);
});

test("erasing leaves no row of a deleted tenant's feed, however large, and its neighbour as it was", async () => {
  const neighbour = await realmWith(1);
  const attempts = await query('SELECT * FROM ledger.attempts ORDER BY 1');
  const { realm, feedId } = await realmWith(1_100, RETRY_IN_AN_HOUR);
  await detachFeeds(ledger.database, realm.tenantId);

  while (await eraseSome(ledger.database));

  const tables = await query(
    `SELECT table_name FROM information_schema.columns WHERE table_schema = 'ledger' AND column_name = 'feed_id'`,
  );
  const remains = tables.map(
    ({ table_name }) => `SELECT '${table_name}' FROM ledger.${table_name} WHERE feed_id = $1`,
  );
  expect(await query(remains.join(' UNION '), [feedId])).toEqual([]);
  expect(await query('SELECT * FROM ledger.attempts ORDER BY 1')).toEqual(attempts);
  expect(await neighbour.realm.deliveries()).toHaveLength(1);
});
