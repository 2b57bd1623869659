import { SUBSCRIPTIONS_SCHEMA } from '@aviso/directory';
import { encodeEntry, hashLeaf } from '@aviso/evidence';
import { TestDatabase, uniqueName } from '@aviso/harness';
import { LEDGER_SCHEMA } from '@aviso/ledger-core';
import { sealAll } from '@aviso/ledger-history/test';
import { Database } from '@aviso/postgres';
import { VAULT_SCHEMA } from '@aviso/vault';
import { readLeaves } from '../log/leaves';
import { readLog } from '../log/log';
import { awaitsSealing } from '../log/places';
import { queueEarlierAttempts } from './earlier-attempts';
import { measureSealingLag } from './lag';

const SCHEMAS = [VAULT_SCHEMA, SUBSCRIPTIONS_SCHEMA, LEDGER_SCHEMA];
const FIRST_WITH_EVIDENCE = 1798700000000;
const STARTED_AT = '2026-03-01T12:00:00.123Z';
const server = new TestDatabase(process.env.AVISO_TEST_DATABASE_URL, uniqueName('arrears'));
let database: Database;

const query = (sql: string, values = []) => database.orm.query(sql, values);

/** A feed whose every event has a delivery. */
async function addFeed(tenantId: string, events: number): Promise<number> {
  const [{ id }] = await query(
    `WITH feed AS (INSERT INTO ledger.feeds (tenant_id, environment) VALUES ($1, 'live') RETURNING id),
     events AS (
       INSERT INTO ledger.events (feed_id, position, occurred_at, accepted_at, id, kind, type, data)
       SELECT id, n, now(), now(), 'evt_' || n, 'published', 'invoice.issued', '{}' FROM feed, generate_series(1, $2) n
     ), deliveries AS (
       INSERT INTO ledger.deliveries (feed_id, id, position, route, endpoint_id)
       SELECT id, gen_random_uuid(), n, 1, 'ep_1' FROM feed, generate_series(1, $2) n
     )
     SELECT id::float8 FROM feed`,
    [tenantId, events],
  );
  return id;
}

/** Records one more attempt of a feed's first deliveries, with the columns that the earlier release wrote. */
async function attemptAsReleased(feedId: number, deliveries: number): Promise<void> {
  await query(
    `WITH listed AS (
       UPDATE ledger.deliveries SET attempt_count = attempt_count + 1 WHERE feed_id = $1 AND position <= $2 RETURNING *
     )
     INSERT INTO ledger.attempts (delivery_id, number, started_at, duration_ms, status_code, response_excerpt, profile, signature)
     SELECT id, attempt_count, $3, 40, 200, 'ok', 'standard', 'v1,x' FROM listed`,
    [feedId, deliveries, STARTED_AT],
  );
}

async function countWaiting(feedId: number): Promise<number> {
  const [{ count }] = await query(
    `SELECT count(*)::integer FROM ledger.deliveries JOIN ledger.attempts attempt ON delivery_id = id
     WHERE feed_id = $1 AND ${awaitsSealing('$1', 'attempt')}`,
    [feedId],
  );
  return count;
}

beforeAll(async () => {
  await server.create();
  const isEarlier = ({ name }) => Number(name.slice(-13)) < FIRST_WITH_EVIDENCE;
  await Database.migrate(
    server.url,
    SCHEMAS.map(({ migrations }) => ({ migrations: migrations.filter(isEarlier) })),
  );
  database = await Database.connect(server.url, []);
});

afterAll(async () => {
  await database.close();
  await server.drop();
});

test('attempts from before an upgrade and during it are each sealed once, with their missing facts null', async () => {
  const [large, small] = [await addFeed('large', 1_000), await addFeed('small', 1)];
  await attemptAsReleased(large, 1_000);
  await attemptAsReleased(large, 10);
  await attemptAsReleased(small, 1);

  await Database.migrate(server.url, SCHEMAS);
  expect(await measureSealingLag(database.planned)).toMatchObject({ feedsInArrears: 2 });
  // These fall on both sides of the mark that goes through the arrears.
  await attemptAsReleased(large, 100);
  for (let step = 0; step < 4; step++) {
    expect(await countWaiting(large)).toBe(1_110 + step * 50);
    await queueEarlierAttempts(database);
    await attemptAsReleased(large, 50);
  }
  await Promise.all([sealAll(database), sealAll(database)]);
  await sealAll(database);

  const leaves = await readLeaves(database, large, 0, 2_000);
  expect(await readLog(database, large)).toMatchObject({ size: 1_310 });
  expect(new Set(leaves.map(({ deliveryUuid, number }) => `${deliveryUuid}/${number}`)).size).toBe(1_310);
  expect(await countWaiting(large)).toBe(0);
  expect(await measureSealingLag(database.planned)).toEqual({
    seconds: 0,
    tenantId: null,
    feedsInArrears: 0,
  });

  const [only, ...others] = await readLeaves(database, small, 0, 2);
  const entry = encodeEntry({
    deliveryId: `dlv_${only.deliveryUuid}`,
    number: 1,
    eventId: 'evt_1',
    type: 'invoice.issued',
    subject: null,
    endpointId: 'ep_1',
    startedAtMs: Date.parse(STARTED_AT),
    durationMs: 40,
    url: null,
    remoteAddress: null,
    bodySha256: null,
    profile: 'standard',
    signature: 'v1,x',
    succeeded: true,
    statusCode: 200,
    error: null,
    responseHeaders: null,
    responseExcerpt: Buffer.from('ok'),
  });
  expect([only.hash, ...others]).toEqual([hashLeaf(entry)]);
});
