import { encodeEntry, hashLeaf } from '@aviso/evidence';
import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { LEAF_BYTES, toDeliveryId, unpackLeaves, unusedContexts } from '@aviso/ledger-core';
import { claim, settle } from '@aviso/ledger-dispatch';
import { unprepared } from '@aviso/postgres';
import { eventually } from '@aviso/testbed';
import { attemptAt, CONTEXT, DELIVERED, FAILED, TestRealm } from '../../test/test-realm';
import { JOIN_CONTEXT, STORED_ATTEMPT } from './attempt-facts';

const ledger = useLedger({ clock: new ManualClock() });
const DAY_MS = 86_400_000;
const AGAIN_AT_ONCE = { status: 'pending', waitMs: 0 } as const;

async function select(realm: TestRealm, sql: string) {
  return ledger.database.orm.query(sql, [(await realm.feed()).id]);
}

const queued = (realm: TestRealm) =>
  select(realm, 'SELECT * FROM ledger.unsealed WHERE feed_id = $1 ORDER BY id');

const stored = (realm: TestRealm) =>
  select(
    realm,
    `SELECT ${STORED_ATTEMPT} FROM ledger.deliveries delivery JOIN ledger.events event USING (feed_id, position)
     JOIN ledger.attempts attempt ON delivery_id = delivery.id ${JOIN_CONTEXT} WHERE delivery.feed_id = $1 ORDER BY number`,
  );

async function realmWith(...events) {
  const realm = new TestRealm(ledger);
  const endpoint = await realm.addEndpoint();
  await realm.publish(...events.map((event) => ({ to: [endpoint], ...event })));
  return { realm, endpoint };
}

test('an attempt that is read back gives the leaf that was queued for it, however odd its values', async () => {
  const { realm, endpoint } = await realmWith({ subject: 'Peña "№ 1" \\ \u2028 🧾' });
  const oddities = [
    { statusCode: null, error: 'Bad \0 name \ud800', remoteAddress: null, responseHeaders: null },
    { excerpt: Buffer.from([0, 0xff, 0xe2, 0x82]), startedAtMs: 1_798_000_000_999.7 },
    { remoteAddress: '2001:DB8:0::1', responseHeaders: { server: 'ñ "\\', location: '/b' } },
    { context: { ...CONTEXT, url: 'https://chat.test/…', templateJson: '"\\u0000"', chat: 'slack' } },
  ];
  for (const fields of oddities) await realm.attempt(endpoint, AGAIN_AT_ONCE, fields);
  await realm.attempt(endpoint, DELIVERED, { statusCode: 302 });

  const attempts = await stored(realm);
  const leaves = (await queued(realm)).flatMap((row) => unpackLeaves(row.leaves));

  expect(attempts).toHaveLength(5);
  expect(attempts[3].context).toEqual(oddities[3].context);
  expect(leaves.map(({ deliveryUuid, number, hash }) => [toDeliveryId(deliveryUuid), number, hash])).toEqual(
    attempts.map((attempt) => [attempt.deliveryId, attempt.number, hashLeaf(encodeEntry(attempt))]),
  );
});

test('a batch queues one row for each feed, with a leaf only for each attempt that it stored', async () => {
  const [one, other] = [await realmWith({}, {}, {}, {}), await realmWith({})];
  const grants = [one, other].map(({ endpoint }) => ({ endpointId: endpoint.id, slots: 9, bytes: 999 }));
  const claimed = [...(await claim(ledger.database, grants)).values()].flatMap(
    ({ deliveries }) => deliveries,
  );
  const [lapsed, unsent, ...sent] = claimed;
  const outcomes = [
    { claim: { ...lapsed, token: lapsed.deliveryUuid }, fate: FAILED, attempt: attemptAt(lapsed, FAILED) },
    { claim: unsent, fate: AGAIN_AT_ONCE },
    ...sent.map((held, index) => ({
      claim: held,
      fate: DELIVERED,
      attempt: { ...attemptAt(held, DELIVERED), startedAtMs: 9_000 - index },
    })),
  ];

  await settle(ledger.database, outcomes);
  await settle(ledger.database, outcomes);

  const rows = [...(await queued(one.realm)), ...(await queued(other.realm))];
  expect(
    rows.map((row) => [row.leaves.length / LEAF_BYTES, +row.first_started_at, +row.last_started_at]),
  ).toEqual([
    [2, 8_999, 9_000],
    [1, 8_998, 8_998],
  ]);
  expect(await select(one.realm, 'SELECT url FROM ledger.contexts WHERE feed_id = $1')).toEqual([
    { url: CONTEXT.url },
  ]);
});

describe('a context', () => {
  const UNUSED = unusedContexts('$1', `now() - interval '1 day'`);
  const unused = async (realm) => (await select(realm, `SELECT url FROM ${UNUSED}`)).map(({ url }) => url);
  const MOVED = { context: { ...CONTEXT, url: 'https://erp.test/moved' } };

  test('is needed for as long as an event from before its last use is left', async () => {
    const { realm, endpoint } = await realmWith({});
    await realm.attempt(endpoint, DELIVERED);
    await ledger.advance(10 * DAY_MS);
    await realm.publish({ to: [endpoint] });
    await realm.attempt(endpoint, DELIVERED, MOVED);
    await ledger.advance(10 * DAY_MS);
    expect(await unused(realm)).toEqual([]);

    await select(realm, 'DELETE FROM ledger.events WHERE feed_id = $1 AND position = 1');
    expect(await unused(realm)).toEqual([CONTEXT.url]);
  });

  test('that is used again while the purge is deleting it is there afterwards', async () => {
    const { realm, endpoint } = await realmWith({});
    await realm.attempt(endpoint, DELIVERED);
    await select(realm, 'DELETE FROM ledger.events WHERE feed_id = $1');
    await ledger.advance(10 * DAY_MS);
    await realm.publish({ to: [endpoint] });
    const { id } = await realm.feed();

    let attempted;
    await ledger.database.transaction(async (purge) => {
      expect(await purge.run(unprepared(`DELETE FROM ${UNUSED} RETURNING url`), [id])).toHaveLength(1);
      attempted = realm.attempt(endpoint, DELIVERED);
      const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
      await eventually(async () => expect(await ledger.database.orm.query(waiting)).toHaveLength(1));
    });
    await attempted;

    expect(await stored(realm)).toMatchObject([{ context: CONTEXT }]);
  });
});
