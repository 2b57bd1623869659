import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kafka } from '@aviso/kafka';
import { freePort, startKafka } from '@aviso/local-infra';
import { readSettings } from '@aviso/settings';
import { bodyOf, eventually } from '@aviso/harness';
import { complaintsOf, useRig } from './rig';

const IDS = [1, 2, 3];
const PATIENCE = { timeoutMs: 80_000, intervalMs: 250 };
const rig = useRig();
const redriven = [];
let brokers, addresses, aviso;

beforeAll(async () => {
  const ports = await Promise.all([...IDS, ...IDS].map(() => freePort()));
  const at = (index) => `127.0.0.1:${ports[index - 1]}`;
  const clusterId = randomBytes(16).toString('base64url');
  const start = (id) => {
    const properties = {
      'node.id': `${id}`,
      listeners: `PLAINTEXT://${at(id)},CONTROLLER://${at(id + 3)}`,
      'controller.quorum.voters': IDS.map((voter) => `${voter}@${at(voter + 3)}`).join(),
      'offsets.topic.replication.factor': '3',
    };
    return rig.keep(
      startKafka({ ...rig.place(`kafka-${id}`, ports[id - 1]), disposable: true }, { clusterId, properties }),
    );
  };
  brokers = await Promise.all(IDS.map(start));
  addresses = IDS.map(at);
  const env = { AVISO_SWEEP_INTERVAL: undefined, AVISO_KAFKA_REPLICATION_FACTOR: '3' };
  aviso = await rig.installation({ kafkaBrokers: addresses.join(), env }).start();
}, 180_000);

const connect = (env) => new Kafka(readSettings({ ...aviso.env, ...env }).kafka);

async function partitionsOf(topic) {
  const names = [aviso.topics.fullName(topic)];
  const { topics } = await aviso.topics.administer((admin) => admin.fetchTopicMetadata({ topics: names }));
  return topics[0].partitions;
}

async function rejectedOf(tenant) {
  const records = [];
  for (let cursor = ''; cursor !== null;) {
    const page = bodyOf(
      await aviso.admin.get(`/v1/rejected-records?q=${tenant.id}&limit=5&cursor=${cursor}`),
    );
    records.push(...page.data);
    cursor = page.next_cursor;
  }
  return records;
}

test('its own topics pass the check, and too few replicas or too few in sync do not', async () => {
  expect(await connect({}).auditTopics()).toEqual({ faults: [], unreadable: [] });
  const configEntries = [{ name: 'unclean.leader.election.enable', value: 'true' }];
  const topics = [
    { topic: 'weak.deliveries', numPartitions: 1, replicationFactor: 3, configEntries },
    // This leaves a partition on each broker alone, which has no leader once that broker is killed.
    { topic: 'weak.deliveries.dlt', numPartitions: 3, replicationFactor: 1 },
  ];
  await aviso.topics.administer((admin) => admin.createTopics({ topics, waitForLeaders: false }));
  await eventually(async () => {
    const { faults } = await connect({ AVISO_TOPIC_PREFIX: 'weak' }).auditTopics();
    expect(faults.map(({ problem }) => problem.split(',')[0])).toEqual([
      'has min.insync.replicas=1',
      'has unclean.leader.election.enable=true',
      'has a replication factor of 1',
    ]);
  });
  const strict = await connect({ AVISO_KAFKA_MIN_INSYNC_REPLICAS: '3' }).auditTopics();
  expect(strict.faults[0].remedy).toBe('Set min.insync.replicas to 3.');
});

test('a first broker that never answers does not keep it from the others', async () => {
  const port = await freePort();
  const mute = createServer((socket) => socket.resume()).listen(port, '127.0.0.1');
  await once(mute, 'listening');
  const kafka = connect({ AVISO_KAFKA_BROKERS: `127.0.0.1:${port},${addresses}` });
  await eventually(() => kafka.inspect()).finally(() => mute.close());
});

test('rejected records are listed from every leader, and two admins at once make one event of each', async () => {
  const { tenant, receiver } = await aviso.customer();
  const partitions = await partitionsOf('events.rejected');
  expect(new Set(partitions.map(({ leader }) => leader)).size).toBeGreaterThan(1);
  // Records without a key go round the partitions of the rejected topic.
  const wrong = Array.from({ length: 12 }, (_, index) => tenant.event({ type: 'no type', data: { index } }));
  await aviso.topics.produce('events', wrong);
  await eventually(async () => expect(await rejectedOf(tenant)).toHaveLength(wrong.length), PATIENCE);
  const records = await rejectedOf(tenant);
  expect(new Set(records.map(({ id }) => id.split('-')[0])).size).toBeGreaterThan(1);

  const correct = ({ id, value }, type) =>
    aviso.admin.post(`/v1/rejected-records/${id}/correct`, { value: value.replace('no type', type) });
  for (const record of records.slice(0, 3)) {
    const answers = await Promise.all([correct(record, 'invoice.issued'), correct(record, 'invoice.voided')]);
    const [made, refused] = answers.sort((one, other) => one.status - other.status);
    expect(bodyOf(refused, 409).detail).toContain(bodyOf(made, 202).id);
    await receiver.requestFor(made.body.id);
    redriven.push({ id: record.id, event: made.body });
  }
  expect(await tenant.deliveries()).toHaveLength(3);
}, 120_000);

test('with a leader killed under load, nothing is lost and work goes on', async () => {
  const tenant = await aviso.tenant();
  const receiver = await aviso.receiver();
  const paths = Array.from({ length: 12 }, (_, index) => `/hooks/${index}`);
  for (const path of paths) await tenant.createEndpoint({ url: new URL(path, receiver.url).href });

  const acknowledged: string[] = [];
  let loading = true;
  async function load(name, publish) {
    for (let count = 0; loading && count < 500; count++) {
      const mark = `${name}-${count}`;
      await publish({ data: { mark } }, count).then(
        () => acknowledged.push(mark),
        // A producer may be turned away while a leader is elected. REST may not.
        (error) => (name === 'rest' ? Promise.reject(error) : undefined),
      );
      await sleep(200);
    }
  }
  const loads = Promise.all([
    load('rest', (fields) => tenant.publish(fields)),
    load('kafka', (fields, count) =>
      aviso.topics.produce('events', [tenant.event(fields)], { partition: count % 3 }),
    ),
  ]);
  const tenMoreByKafka = (from = acknowledged.length) =>
    eventually(() => {
      expect(acknowledged.slice(from).filter((mark) => mark.startsWith('kafka')).length).toBeGreaterThan(9);
    }, PATIENCE);

  try {
    await tenMoreByKafka();
    const [{ leader }] = await partitionsOf('events');
    expect((await partitionsOf('deliveries')).map((each) => each.leader)).toContain(leader);
    await brokers[leader - 1].kill();
    await eventually(async () => expect((await partitionsOf('events'))[0].leader).not.toBe(leader), PATIENCE);
    await tenMoreByKafka();
  } finally {
    loading = false;
    await loads;
  }

  await eventually(() => {
    const arrived = new Set(receiver.requests.map(({ path, text }) => path + JSON.parse(text).data.mark));
    const due = paths.flatMap((path) => acknowledged.map((mark) => path + mark));
    expect(due.filter((each) => !arrived.has(each))).toHaveLength(0);
  }, PATIENCE);
  const deliveries = receiver.requests.map(({ path, eventId }) => path + eventId);
  expect(new Set(deliveries).size).toBe(deliveries.length);

  for (const record of redriven) {
    const read = () => aviso.admin.get(`/v1/rejected-records/${record.id}`);
    await eventually(async () => expect(bodyOf(await read())).toMatchObject(record), PATIENCE);
  }

  // Without the sweeper only Kafka wakes a lane, so this shows a new process sending and consuming on two brokers.
  await aviso.process('dispatcher').restart('SIGTERM', { AVISO_SWEEP_INTERVAL: 'off' });
  const eventId = await tenant.publish();
  await eventually(() => {
    expect(receiver.requests.filter((request) => request.eventId === eventId)).toHaveLength(paths.length);
  }, PATIENCE);
  expect(complaintsOf(aviso).filter((line) => !line.includes('"level":"warn"'))).toEqual([]);
}, 180_000);
