import { bodyOf } from '@aviso/testbed';
import { count, logProgress, type Measured, percentile } from '../reporting/figures';
import { Rig } from '../rig';

const TARGET_MS = 200;
const SEARCHES = 20;
const TENANTS_PER_STATEMENT = 100;

/** Each tenant has a name, a key, an endpoint, and a feed in both environments. */
const MAKE_TENANTS = `
  WITH made AS (SELECT n, 'tenant_' || n AS id FROM generate_series(1, $1::integer) n), named AS (
    INSERT INTO subscriptions.tenants (id, name)
    SELECT id, (ARRAY['Distribuidora', 'Ferretería', 'Panadería', 'Almacén'])[1 + n % 4] || ' Ibáñez ' || left(md5(id), 8) || ', S.A. de C.V.'
    FROM made
  ), keyed AS (
    INSERT INTO subscriptions.keys (id, key_sha256, tenant_id, environment, scopes, created_at)
    SELECT 'key_' || md5(id), md5(id) || md5(id), id, 'live', '{webhooks:read}', now() FROM made
  ), copied AS (
    INSERT INTO subscriptions.endpoints
    SELECT (jsonb_populate_record(model, jsonb_build_object('id', 'ep_' || md5(made.id), 'tenant_id', made.id))).*
    FROM made, subscriptions.endpoints model
  )
  INSERT INTO ledger.feeds (tenant_id, environment, position)
  SELECT id, environment, CASE environment WHEN 'test' THEN 2 ELSE $2::integer - 2 END
  FROM made, unnest('{live,test}'::text[]) environment ORDER BY n`;

/**
 * Every event has a delivery, and every two a document. A document's id is a UUID in upper case, except that every feed
 * has an FAC-1. Attempts and payloads are left out, since a search reads neither.
 */
const MAKE_HISTORY = `
  WITH made AS MATERIALIZED (
    SELECT id AS feed_id, n, md5(id || '/' || n) AS hash,
           CASE WHEN n <= 2 THEN 'FAC-1' ELSE upper(md5(id || '//' || (n + 1) / 2)::uuid::text) END AS subject
    FROM ledger.feeds, generate_series(1, position) n WHERE tenant_id = ANY ($1)
  ), events AS (
    INSERT INTO ledger.events (feed_id, position, occurred_at, accepted_at, id, kind, type, subject, data)
    SELECT feed_id, n, now(), now(), 'evt_' || hash, 'published', 'invoice.issued', subject, '{}' FROM made
  ), subjects AS (
    INSERT INTO ledger.subjects (feed_id, position, occurred_at, subject)
    SELECT feed_id, n, now(), subject FROM made WHERE n % 2 = 0
  )
  INSERT INTO ledger.deliveries (feed_id, id, position, route, endpoint_id, status)
  SELECT feed_id, hash::uuid, n, feed_id, 'ep_1', 'delivered' FROM made`;

const READ_SAMPLES = `
  SELECT tenant_id, name, event.id AS event_id, subject, 'dlv_' || substr(event.id, 5) AS delivery_id
  FROM ledger.feeds feed JOIN subscriptions.tenants tenant ON tenant.id = tenant_id
    JOIN ledger.events event ON feed_id = feed.id AND event.position = feed.position
  WHERE environment = 'live' ORDER BY md5(tenant_id) LIMIT $1`;

type Sample = Record<'tenant_id' | 'name' | 'event_id' | 'subject' | 'delivery_id', string>;

/** What staff paste, and whose it must be found to be: the sample's tenant's, many tenants', or nobody's. */
const TEXTS: [what: string, textOf: (sample: Sample) => string, whose: 'own' | 'many' | 'none'][] = [
  ["a document's UUID, in the other case", ({ subject }) => subject.toLowerCase(), 'own'],
  ["an event's id", ({ event_id }) => event_id, 'own'],
  ["a delivery's id", ({ delivery_id }) => delivery_id, 'own'],
  ["a company's name, without accents", ({ name }) => `ibanez ${name.split(' ')[2]}`, 'own'],
  ['a document that every tenant has', () => 'FAC-1', 'many'],
  ['a word of every name', () => 'Ibáñez', 'many'],
  ['a delivery that does not exist', ({ subject }) => `dlv_${subject.replaceAll('-', '')}`, 'none'],
];

/** Times the staff's search of all tenants, over HTTP. Each search is for another tenant's ids, and its answer is checked. */
export function searchAcrossTenants(tenants = 10_000, deliveries = 5_000_000): Promise<Measured> {
  return Rig.run({ services: ['subscriptions', 'history'] }, async (rig) => {
    const samples = await fill(rig, tenants, deliveries);
    const timed: [what: string, timesMs: number[]][] = [];
    for (const [what, textOf, whose] of TEXTS) {
      const timesMs: number[] = [];
      for (const sample of samples) {
        const startedAtMs = performance.now();
        const { data, has_more } = bodyOf(
          await rig.admin.get(`/v1/search?q=${encodeURIComponent(textOf(sample))}`),
        );
        timesMs.push(performance.now() - startedAtMs);
        const isRight = {
          own: data[0]?.tenant_id === sample.tenant_id,
          many: has_more,
          none: data.length === 0,
        };
        if (!isRight[whose]) throw new Error(`The search for ${what} gave ${JSON.stringify(data)}`);
      }
      timed.push([what, timesMs]);
    }
    const ms = (timesMs: number[], rank: number): string => percentile(timesMs, rank).toFixed(0).padStart(5);
    return {
      figures: [
        `the median and the slowest of ${SEARCHES} searches in ms, over ${count(tenants)} tenants and ${count(deliveries)} deliveries`,
        ...timed.map(([what, timesMs]) => `${ms(timesMs, 50)} ${ms(timesMs, 100)}  ${what}`),
      ],
      target: `19 of every 20 under ${TARGET_MS} ms, of each kind`,
      isMet: timed.every(([, timesMs]) => percentile(timesMs, 95) < TARGET_MS),
    };
  });
}

async function fill(rig: Rig, tenants: number, deliveries: number): Promise<Sample[]> {
  logProgress(`storing ${count(deliveries)} deliveries of ${count(tenants)} tenants`);
  await rig.createEndpoint('model', { url: 'http://127.0.0.1:9/' });
  return rig.withClient(async (client) => {
    await client.query(MAKE_TENANTS, [tenants, deliveries / tenants]);
    const ids = Array.from({ length: tenants }, (_, at) => `tenant_${at + 1}`);
    while (ids.length > 0) await client.query(MAKE_HISTORY, [ids.splice(0, TENANTS_PER_STATEMENT)]);
    for (const sql of ['VACUUM ANALYZE', 'CHECKPOINT']) await client.query(sql);
    return (await client.query<Sample>(READ_SAMPLES, [SEARCHES])).rows;
  });
}
