import { createPrivateKey, randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually, freePort, Link, Topics, uniqueName } from '@aviso/harness';
import { OwnCluster } from '@aviso/kafka';
import { startKafka } from '@aviso/local-infra';
import { AddressGuard } from '@aviso/outbound';
import { asClientCertificate } from '@aviso/testbed';
import {
  ACCEPTED,
  createProxy,
  failed,
  INVOICE,
  makeCertificates,
  MESSAGE,
  OUTBOUND,
  overloaded,
  useReceivers,
  useTransport,
} from '../../test/use-transport';
import { QueueVetter } from '../queue-vetter';

// The test run's Kafka is Aviso's own. The customer's is a cluster of two brokers that this file starts.

const PASSWORD = 'hunter2-of-kafka';
const OWN = process.env.AVISO_TEST_KAFKA_BROKERS;
const transport = useTransport('kafka');
const listen = useReceivers();
const folder = mkdtempSync(join(tmpdir(), 'aviso-queues-'));
const { ca, valid, wrongName: client } = makeCertificates('localhost');
const ports = {};
let brokers = [];
let topics: Topics;
/** The first broker has a listener that advertises this link in place of itself. */
let link: Link;

beforeAll(async () => {
  for (const name of ['open', 'second', 'sasl', 'mutual', 'linked', 'astray', 'controller'])
    ports[name] = await freePort();
  link = await Link.to(ports.linked);
  const file = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
  const at = (name) => `127.0.0.1:${ports[name]}`;
  const scram = 'org.apache.kafka.common.security.scram.ScramLoginModule required;';
  const common = {
    'controller.quorum.voters': `1@${at('controller')}`,
    'auto.create.topics.enable': 'true',
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'super.users': 'User:ANONYMOUS;User:customer;User:CN=other',
  };
  const first = {
    listeners: `PLAINTEXT://${at('open')},SASL_SSL://${at('sasl')},SSL://${at('mutual')},LINKED://${at('linked')},ASTRAY://${at('astray')},CONTROLLER://${at('controller')}`,
    'advertised.listeners': `PLAINTEXT://${at('open')},SASL_SSL://localhost:${ports.sasl},SSL://localhost:${ports.mutual},LINKED://127.0.0.1:${link.port},ASTRAY://127.0.0.2:${ports.astray}`,
    'listener.security.protocol.map':
      'PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL,LINKED:PLAINTEXT,ASTRAY:PLAINTEXT,CONTROLLER:PLAINTEXT',
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': file(
      'broker.pem',
      createPrivateKey(valid.key).export({ type: 'pkcs8', format: 'pem' }) + valid.cert,
    ),
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.location': file('ca.pem', ca),
    'listener.name.ssl.ssl.client.auth': 'required',
    'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
    'listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config': scram,
    'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config': scram,
    'listener.name.sasl_ssl.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required user_customer="${PASSWORD}" user_stranger="${PASSWORD}";`,
  };
  const second = { 'node.id': '2', 'process.roles': 'broker', listeners: `PLAINTEXT://${at('second')}` };
  const formatArgs = [256, 512].flatMap((bits) => [
    '--add-scram',
    `SCRAM-SHA-${bits}=[name=customer,password=${PASSWORD}]`,
  ]);
  const clusterId = randomBytes(16).toString('base64url');
  const start = (name, properties) =>
    startKafka(
      { folder: join(folder, name), port: ports[name], mode: 'native', disposable: true },
      { clusterId, formatArgs, properties: { ...common, ...properties } },
    );
  brokers = await Promise.all([start('open', first), start('second', second)]);
  topics = new Topics(at('open'), 'customer');
}, 240_000);

afterAll(async () => {
  await Promise.all([link.close(), ...brokers.map((broker) => broker.kill())]);
  rmSync(folder, { recursive: true });
});

/** `replicas` lists the brokers of each partition. */
async function newTopic(replicas = [[1]], config = {}) {
  const name = uniqueName('invoices');
  const topic = topics.fullName(name);
  const replicaAssignment = replicas.map((each, partition) => ({ partition, replicas: each }));
  const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }));
  await topics.administer(async (admin) => {
    await admin.createTopics({
      topics: [{ topic, replicaAssignment, configEntries }],
      waitForLeaders: false,
    });
    await eventually(async () => expect(await admin.fetchTopicOffsets(topic)).toHaveLength(replicas.length));
  });
  return {
    name,
    url: `kafka://127.0.0.1:${ports.open}/${topic}`,
    at: (port) => `kafka://127.0.0.1:${ports[port]}/${topic}`,
    securelyAt: (port) => `kafkas://localhost:${ports[port]}/${topic}`,
    read: () => topics.read(name),
    count: async () => Number((await topics.administer((admin) => admin.fetchTopicOffsets(topic)))[0].high),
  };
}

test("writes the body, headers and key as they are, to the partition that Kafka's own clients choose", async () => {
  const { name, url, read } = await newTopic([[1], [2], [1], [2]]);
  const { send } = transport();
  const keys = ['a', 'b', 'c', 'd', 'e', 'f', 'ñ 1', 'DTE-01-0001'];

  const answers = await Promise.all(keys.map((key) => send({ url }, { ...INVOICE, key })));
  for (const key of keys) await topics.produce(name, ['by another client'], { key });

  expect(answers).toMatchObject(keys.map(() => ACCEPTED));
  const records = await read();
  for (const [index, key] of keys.entries()) {
    const [ours, theirs] = records.filter((record) => record.key === key);
    expect(ours).toMatchObject({ headers: MESSAGE.headers, partition: theirs.partition });
    expect(ours.bytes.equals(INVOICE.body)).toBe(true);
    expect(`${answers[index].excerpt}`).toMatch(`Partition ${ours.partition}, offset `);
  }
  expect(new Set(records.map(({ partition }) => partition % 2)).size).toBe(2);
});

test('creates no topic, though the cluster would, and writes to it once it exists', async () => {
  const { send } = transport();
  const url = `kafka://127.0.0.1:${ports.open}/customer.late`;

  expect(await send({ url })).toMatchObject(failed('The topic does not exist'));
  await newTopic();
  expect(await topics.names()).not.toContain('late');

  await topics.administer((admin) =>
    admin.createTopics({ topics: [{ topic: 'customer.late' }], waitForLeaders: false }),
  );
  await eventually(async () => expect(await send({ url }, { key: null })).toMatchObject(ACCEPTED));
});

test('a record that the topic refuses fails alone, by name', async () => {
  const { url, count } = await newTopic([[1]], {
    'max.message.bytes': '100000',
    'cleanup.policy': 'compact',
  });
  const { send } = transport();

  const answers = await Promise.all(
    [{}, INVOICE, { key: null }, {}].map((message) => send({ url }, message)),
  );

  expect(answers).toMatchObject([ACCEPTED, failed('max.message.bytes'), failed('compacted topic'), ACCEPTED]);
  expect(await count()).toBe(2);
});

test.each([undefined, 'scram-sha-256', 'scram-sha-512'])(
  'signs in with the mechanism %s, and changed credentials count at once',
  async (mechanism) => {
    const topic = await newTopic();
    const { send } = transport();
    const as = (password) => ({
      url: topic.securelyAt('sasl'),
      tls: { trustedCa: ca },
      credentials: { mechanism, username: 'customer', password },
    });

    expect(await send(as(PASSWORD))).toMatchObject(ACCEPTED);
    expect(await send(as('wrong'))).toMatchObject(failed(/^The broker refused the credentials$/));
    expect(await topic.count()).toBe(1);
  },
);

test('lends no endpoint the connection, the trust or the certificate of another', async () => {
  const topic = await newTopic();
  const { send } = transport();
  const sasl = { url: topic.securelyAt('sasl'), tls: { trustedCa: ca } };
  const mutual = { url: topic.securelyAt('mutual'), tls: { trustedCa: ca } };
  const credentials = { username: 'customer', password: PASSWORD };
  const clientCertificate = asClientCertificate(client);

  expect(await send({ ...sasl, credentials })).toMatchObject(ACCEPTED);
  expect(await send({ ...mutual, tls: { trustedCa: ca, clientCertificate } })).toMatchObject(ACCEPTED);

  expect(await send(sasl)).toMatchObject(failed('needs TLS, credentials'));
  expect(await send({ ...sasl, credentials: { ...credentials, username: 'stranger' } })).toMatchObject(
    failed('does not allow this user'),
  );
  expect(await send({ url: sasl.url, credentials })).toMatchObject(failed('TLS certificate'));
  expect(await send(mutual)).toMatchObject(failed(/certificate/i));
  expect(await topic.count()).toBe(2);
});

test('names the usual mistakes of port and scheme', async () => {
  const topic = await newTopic();
  const { send } = transport();

  expect(await send({ url: topic.at('sasl') })).toMatchObject(failed('needs TLS'));
  expect(await send({ url: topic.securelyAt('open') })).toMatchObject(failed('TLS'));
  expect(await send({ url: topic.url, credentials: { username: 'a', password: 'b' } })).toMatchObject(
    failed('takes no credentials'),
  );
  expect(await transport({ allowHttp: 'test' }).send({ url: topic.url })).toMatchObject(
    failed('without TLS is not allowed'),
  );
});

test('does not dial an advertised broker that the guard forbids', async () => {
  const topic = await newTopic();
  const forbidden = await listen(createServer(), { host: '127.0.0.2', port: ports.astray });

  const answer = await transport().send({ url: topic.at('astray') });

  expect(answer).toMatchObject(
    failed(/^At 127.0.0.2:\d+, which the cluster advertises: .*127.0.0.2 \(loopback\)/),
  );
  expect(forbidden.sockets).toEqual([]);
});

test('reaches each broker through the proxy, on one connection for all attempts', async () => {
  const { url } = await newTopic([[2]]);
  const proxy = createProxy();
  const { port, allClosed } = await listen(proxy.server);
  const { send, close } = transport({ proxy: { host: '127.0.0.1', port, secure: false } });

  const answers = await Promise.all(Array.from({ length: 100 }, () => send({ url })));

  expect(new Set(answers.map(({ excerpt }) => `${excerpt}`)).size).toBe(100);
  expect(proxy.targets).toEqual([`127.0.0.1:${ports.open}`, `127.0.0.1:${ports.second}`]);
  await close();
  await allClosed();
});

test('gives up on a silent link at the timeout, and goes on over a new connection', async () => {
  const topic = await newTopic();
  const { send } = transport();
  const url = topic.at('linked');
  expect(await send({ url })).toMatchObject(ACCEPTED);

  link.silence();
  expect(await send({ url, timeoutMs: 300 }, INVOICE)).toMatchObject(
    overloaded('Timed out after 0.3 s waiting for the broker to confirm'),
  );
  expect(await send({ url, timeoutMs: 300 })).toMatchObject(overloaded("the broker's first answers"));
  link.heal();
  expect(await send({ url })).toMatchObject(ACCEPTED);

  link.cut();
  expect(await send({ url })).toMatchObject(ACCEPTED);
});

describe("Aviso's own Kafka", () => {
  const ownBrokers = () => `127.0.0.1:${ports.open}`;

  test('takes nothing under its own address, another name, or a listener that Aviso does not know', async () => {
    const topic = await newTopic();
    const { send } = transport({ ownBrokers: ownBrokers() });
    const signedIn = {
      url: topic.securelyAt('sasl'),
      tls: { trustedCa: ca },
      credentials: { username: 'customer', password: PASSWORD },
    };

    expect(await send({ url: topic.url })).toMatchObject(failed("one of Aviso's own brokers"));
    expect(await send({ url: topic.url.replace('127.0.0.1', 'alias.localhost') })).toMatchObject(
      failed("one of Aviso's own brokers"),
    );
    expect(await send({ url: topic.at('linked') })).toMatchObject(
      failed("the cluster id of Aviso's own Kafka"),
    );
    expect(await send(signedIn)).toMatchObject(failed("the cluster id of Aviso's own Kafka"));
    expect(await topic.count()).toBe(0);
  });

  test('takes nothing when another cluster advertises it as a leader', async () => {
    const topic = await newTopic();
    link.retarget(Number(OWN.split(':')[1]));
    const answer = await transport().send({ url: topic.at('linked') });
    link.retarget(ports.linked);

    expect(answer).toMatchObject(
      failed("which the cluster advertises: .* the cluster id of Aviso's own Kafka"),
    );
  });

  test('keeps the names of its topics on any cluster', async () => {
    const url = `kafka://127.0.0.1:${ports.open}/aviso.events`;
    expect(await transport().send({ url })).toMatchObject(failed("one of Aviso's own"));
  });

  test('holds deliveries back, at no cost to them, until it has been recognised', async () => {
    const topic = await newTopic();
    const { port } = await listen(createServer());

    const answer = await transport({ ownBrokers: `127.0.0.1:${port}` }).send({
      url: topic.url,
      timeoutMs: 200,
    });

    expect(answer).toMatchObject({ kind: 'local_fault', error: expect.stringMatching("Aviso's own Kafka") });
    expect(await topic.count()).toBe(0);
  });

  test('is refused when a URL is saved, also by the address of a broker that only the cluster names', async () => {
    const own = new OwnCluster({ brokers: [ownBrokers()], topicPrefix: 'aviso' });
    await own.describe();
    const vet = (address) =>
      new QueueVetter(new AddressGuard(OUTBOUND), own).vet('kafka', `kafka://${address}/a`, 'live');

    for (const address of [ownBrokers(), `alias.localhost:${ports.open}`, `0x7f.1:${ports.second}`]) {
      expect(await vet(address)).toEqual({ fault: "must not lead to Aviso's own Kafka" });
    }
    expect(await vet(OWN)).toEqual({ url: `kafka://${OWN}/a` });
  });
});

// This stops the second broker, so it comes last.
test('follows a new leader, and calls nothing delivered that too few replicas have', async () => {
  const lenient = await newTopic([[2, 1]]);
  const strict = await newTopic([[1, 2]], { 'min.insync.replicas': '2' });
  const { send } = transport();
  expect([await send({ url: lenient.url }), await send({ url: strict.url })]).toMatchObject([
    ACCEPTED,
    ACCEPTED,
  ]);

  await brokers[1].stop();

  expect(await send({ url: strict.url })).toMatchObject(failed('too few replicas in sync'));
  expect(await send({ url: lenient.url })).toMatchObject(ACCEPTED);
});
