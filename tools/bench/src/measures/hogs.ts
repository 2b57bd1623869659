import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { bodyOf, eventually, type Service } from '@aviso/testbed';
import { Client } from 'pg';
import { request } from 'undici';
import { atRate, type Rig } from '../rig';
import type { SlowReceiver } from './slow-receiver';

/** The key of the busy tenants' Kafka records. It leads to another partition than the quiet tenant's key. */
const KEY = 'busy';
const PATIENCE = { timeoutMs: 600_000, intervalMs: 500 };

/** Sets one kind of costly but lawful work up, and gives the work itself. */
export type Hog = (rig: Rig, receiver: SlowReceiver) => Promise<() => Promise<unknown>>;

const times = <Result>(count: number, work: (index: number) => Result): Result[] =>
  Array.from({ length: count }, (_, index) => work(index));
const invoiceOf = (bytes: number): object => ({ xml: randomBytes(0.75 * bytes).toString('base64') });
const eventOf = (tenant_id: string, fields: object): object => ({
  tenant_id,
  environment: 'live',
  type: 'invoice.issued',
  data: { total: '168.00' },
  ...fields,
});
const batchOf = (events: object[]): Buffer => Buffer.from(JSON.stringify({ events }));

/** Calls as the admin, and throws the answer's body away unparsed, so that the measurement's own process stays free. */
async function call(
  rig: Rig,
  service: Service,
  path: string,
  given: { body?: Buffer; tenantId?: string },
): Promise<number> {
  const { statusCode, body } = await request(rig.process(service).url + path, {
    method: given.body ? 'POST' : 'GET',
    body: given.body,
    headers: {
      authorization: `Bearer ${rig.settings.adminKey}`,
      ...(given.tenantId && { 'aviso-tenant': given.tenantId, 'aviso-environment': 'live' }),
    },
  });
  await once(body.resume(), 'end');
  return statusCode;
}

async function demand(status: number, answer: Promise<number>): Promise<void> {
  const given = await answer;
  if (given !== status) throw new Error(`A busy tenant's request was answered ${given}, not ${status}.`);
}

const publish = (rig: Rig, body: Buffer): Promise<void> =>
  demand(202, call(rig, 'fanout', '/v1/events/batch', { body }));
const read = (rig: Rig, tenantId: string, path: string): Promise<void> =>
  demand(200, call(rig, 'history', path, { tenantId }));
const produce = (rig: Rig, events: object[]): Promise<void> =>
  rig.kafka.send(events.map((event) => ({ topic: 'events', key: KEY, value: JSON.stringify(event) })));

function untilStored(rig: Rig, tenantId: string, count: number): Promise<void> {
  return eventually(async () => {
    const sql = 'SELECT FROM ledger.feeds WHERE tenant_id = $1 AND position >= $2';
    const rows = await rig.database.orm.query<unknown[]>(sql, [tenantId, count]);
    if (rows.length === 0) throw new Error(`${tenantId} has not yet ${count} events.`);
  }, PATIENCE);
}

const compressedBacklog: Hog = async (rig) => {
  const count = 40_000;
  const data = { xml: '<Item><Descripcion>Harina de trigo</Descripcion></Item>'.repeat(620) };
  const line = `${JSON.stringify(eventOf('compressed', { data }))}\n`;
  const { brokers, topicPrefix } = rig.settings.kafka;
  const flags = ['-z', 'zstd', '-X', 'linger.ms=1000', '-k', KEY, '-X', 'partitioner=murmur2'];
  await rig.process('fanout').stop();
  const kcat = spawn('kcat', ['-P', '-b', brokers.join(), '-t', `${topicPrefix}.events`, ...flags], {
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  await Promise.all([pipeline(Readable.from(times(count, () => line)), kcat.stdin), once(kcat, 'close')]);
  await rig.process('fanout').start();
  return () => untilStored(rig, 'compressed', count);
};

/** Publishes, twice a second by REST and by Kafka, an event that is costly to check against its type's schema. */
function boundSchema(type: string, schema: object, data: object): Hog {
  return async (rig) => {
    bodyOf(await rig.admin.put(`/v1/event-types/${type}`, { schema, binding: true }));
    await sleep(2_000);
    const event = eventOf('validated', { type, data });
    const body = Buffer.from(JSON.stringify(event));
    return () =>
      atRate({ count: 20, perSecond: 2 }, () =>
        Promise.all([produce(rig, [event]), call(rig, 'fanout', '/v1/events', { body })]),
      );
  };
}

function orderedEndpoints(
  tenantId: string,
  send: (rig: Rig, events: object[]) => Promise<unknown>,
  count: number,
): Hog {
  return async (rig, { quickUrl: url }) => {
    for (let made = 0; made < 100; made++) await rig.createEndpoint(tenantId, { url, ordered: true });
    const events = times(count, (index) => eventOf(tenantId, { subject: `doc_${index}` }));
    return () => Promise.all([send(rig, events), untilStored(rig, tenantId, count), sleep(10_000)]);
  };
}

const manyConnections: Hog = async (rig, { quickUrl: url }) => {
  await rig.createEndpoint('batches', { url });
  const data = invoiceOf(5_000);
  const body = batchOf(times(500, () => eventOf('batches', { data })));
  return () => Promise.all(times(80, () => publish(rig, body)));
};

const silentHosts: Hog = async (rig, { silentUrl: url }) => {
  const data = invoiceOf(200_000);
  const bodies: Buffer[] = [];
  for (const tenantId of times(30, (index) => `silent_${index}`)) {
    await rig.createEndpoint(tenantId, { url, retry_schedule: ['1s'] });
    bodies.push(batchOf(times(20, () => eventOf(tenantId, { data }))));
  }
  return () => Promise.all([...bodies.map((body) => publish(rig, body)), sleep(25_000)]);
};

const feedReaders: Hog = async (rig) => {
  const data = invoiceOf(200_000);
  for (let batch = 0; batch < 5; batch++)
    await publish(rig, batchOf(times(20, () => eventOf('reader', { data }))));
  return () => Promise.all(times(50, () => read(rig, 'reader', '/v1/feed?limit=250')));
};

/** Ninety days of hourly tallies for 100 endpoints, read by the day and by the hour. */
const statsReader: Hog = async (rig) => {
  await publish(rig, batchOf([eventOf('counted', {})]));
  await rig.withClient((client) =>
    client.query(`
      INSERT INTO ledger.tallies (feed_id, hour, endpoint_id, delivered, failed, attempts, failed_attempts, total_ms, longest_ms)
      SELECT id, date_trunc('hour', now()) - hours * interval '1 hour', 'ep_' || number, 9, 1, 12, 3, 900, 200
      FROM ledger.feeds, generate_series(0, 90 * 24) hours, generate_series(1, 100) number WHERE tenant_id = 'counted';
      ANALYZE ledger.tallies`),
  );
  const daysAgo = (days: number): string => new Date(Date.now() - days * 86_400_000).toISOString();
  const pathOf = (index: number): string =>
    index % 10 === 0 ? `/v1/stats?since=${daysAgo(30)}` : `/v1/stats?interval=day&since=${daysAgo(90)}`;
  return () => Promise.all(times(150, (index) => read(rig, 'counted', pathOf(index))));
};

/**
 * Holds an old snapshot open, so that the queue cannot be vacuumed. The dead rows that an hour of deliveries would
 * leave are written directly, while the endpoint is at work.
 */
const heldSnapshot: Hog = async (rig, { quickUrl: url }) => {
  const endpointId = await rig.createEndpoint('snapshot', { url });
  const body = batchOf(times(20, () => eventOf('snapshot', {})));
  const keepBusy = (seconds: number): Promise<void> =>
    atRate({ count: 10 * seconds, perSecond: 10 }, () => publish(rig, body));
  await keepBusy(1);
  const dump = new Client(rig.postgres.current.url).on('error', () => undefined);
  await dump.connect();
  await dump.query('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM ledger.feeds LIMIT 1');
  await rig.withClient(async (client) => {
    await client.query(
      `INSERT INTO ledger.queue (feed_id, delivery_id, position, due_at, size, endpoint_id)
       SELECT 0, gen_random_uuid(), n, now() - interval '1 minute' - n * interval '2 ms', 500, $1
       FROM generate_series(1, 2000000) n`,
      [endpointId],
    );
    await client.query('DELETE FROM ledger.queue WHERE feed_id = 0');
  });
  return () => keepBusy(30).finally(() => dump.end());
};

/**
 * A partner's taxpayers publish in turn for 15 s. Another session may hold the partner's feed for the first ten, and each
 * request then keeps a connection open.
 */
function taxpayers({ perSecond, isLocked }: { perSecond: number; isLocked: boolean }): Hog {
  return async (rig, { quickUrl: url }) => {
    await rig.createEndpoint('partner', { url, ordered: true });
    const data = invoiceOf(20_000);
    const bodies: Buffer[] = [];
    for (const tenantId of times(300, (index) => `taxpayer_${index}`)) {
      bodyOf(await rig.admin.patch(`/v1/tenants/${tenantId}`, { partner_id: 'partner' }));
      bodies.push(batchOf([eventOf(tenantId, { subject: 'F-1', data })]));
    }
    await publish(rig, bodies[0] as Buffer);
    const lock = `SELECT pg_sleep(10) FROM (SELECT FROM ledger.feeds WHERE tenant_id = 'partner' FOR UPDATE) feed`;
    let sent = 0;
    return () =>
      Promise.all([
        isLocked && rig.withClient((client) => client.query(lock)),
        atRate({ count: 15 * perSecond, perSecond }, () =>
          publish(rig, bodies[sent++ % bodies.length] as Buffer),
        ),
        untilStored(rig, 'partner', 1 + 15 * perSecond),
      ]);
  };
}

export const HOGS: Readonly<Record<string, Hog>> = {
  '40,000 invoices of 34 kB in zstd': compressedBacklog,
  'a pattern that backtracks': boundSchema(
    'company.named',
    { properties: { name: { type: 'string', pattern: '^([A-Za-z]+\\s?)*$' } } },
    { name: 'Distribuidora Centroamericana de Alimentos y Bebidas S.A.' },
  ),
  'uniqueItems on 20,000 objects': boundSchema(
    'items.listed',
    { properties: { items: { type: 'array', uniqueItems: true } } },
    { items: times(20_000, (code) => ({ code })) },
  ),
  '100 ordered endpoints, 3 batches of 500': orderedEndpoints(
    'ordered_rest',
    (rig, events) =>
      Promise.all(times(3, (part) => publish(rig, batchOf(events.slice(500 * part, 500 * (part + 1)))))),
    1_500,
  ),
  '100 ordered endpoints, 3,000 records': orderedEndpoints('ordered_kafka', produce, 3_000),
  'batches of 2.5 MB on 80 connections': manyConnections,
  '30 tenants, 20 x 200 kB each, silent hosts': silentHosts,
  '50 readers of 8 MB feed pages': feedReaders,
  '150 reads of long statistics': statsReader,
  'a held snapshot, 2,000,000 dead rows': heldSnapshot,
  "a partner's 300 taxpayers, 100 a second": taxpayers({ perSecond: 100, isLocked: false }),
  "the same, the partner's feed locked": taxpayers({ perSecond: 100, isLocked: true }),
};
