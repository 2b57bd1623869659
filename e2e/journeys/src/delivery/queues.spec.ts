import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  blocksOf,
  bodyOf,
  eventually,
  freePort,
  run,
  Topics,
  uniqueName,
  useInstallation,
  verify,
} from '@aviso/harness';
import { describeWith, startMoto, startRabbitMq } from '@aviso/harness/queues';
import { startKafka } from '@aviso/local-infra';

const KAFKA_LOGIN = { username: 'customer', password: 'hunter2-of-kafka' };
const ALL_TYPES = { AVISO_DESTINATION_TYPES: 'kafka,amqp,sqs' };
const DATA = '{"total": 168.00, "name": "Peña"}';

/** A customer's own cluster. Aviso signs in at one listener, and the test reads from the other. */
async function startCustomersKafka() {
  const folder = mkdtempSync(join(tmpdir(), 'aviso-queues-'));
  const [open, sasl, controller] = await Promise.all([1, 2, 3].map(() => freePort()));
  const listeners = `PLAINTEXT://127.0.0.1:${open},SASL_PLAINTEXT://127.0.0.1:${sasl}`;
  const properties = {
    listeners: `${listeners},CONTROLLER://127.0.0.1:${controller}`,
    'advertised.listeners': listeners,
    'controller.quorum.voters': `1@127.0.0.1:${controller}`,
    'listener.security.protocol.map':
      'PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT',
    'sasl.enabled.mechanisms': 'PLAIN',
    'listener.name.sasl_plaintext.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required user_customer="${KAFKA_LOGIN.password}";`,
  };
  const broker = await startKafka({ folder, port: open, mode: 'native', disposable: true }, { properties });
  const topics = new Topics(`127.0.0.1:${open}`, 'customer');
  return {
    credentials: KAFKA_LOGIN,
    stop: () => broker.kill().then(() => rmSync(folder, { recursive: true })),
    queue() {
      const name = uniqueName('invoices');
      const topic = topics.fullName(name);
      return {
        url: `kafka://127.0.0.1:${sasl}/${topic}`,
        create: () =>
          topics.administer((admin) => admin.createTopics({ topics: [{ topic }], waitForLeaders: false })),
        take: () => topics.read(name),
      };
    },
  };
}

describeWith('rabbitmq-server', 'moto_server')('queues', () => {
  const aviso = useInstallation({
    layout: [['subscriptions', 'fanout', 'history'], ['dispatcher']],
    env: { ...ALL_TYPES, AVISO_LOG_LEVEL: 'debug' },
  });
  const servers = {};
  const asRequest = {
    kafka: (record) => record,
    amqp: ({ content, properties }) => ({ bytes: content, headers: properties.headers }),
    sqs: ({ body, headers }) => ({ bytes: Buffer.from(body), headers }),
  };

  beforeAll(async () => {
    const starts = Object.entries({ kafka: startCustomersKafka, amqp: startRabbitMq, sqs: startMoto });
    await Promise.all(starts.map(async ([type, start]) => (servers[type] = await start())));
  }, 240_000);
  afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));

  /** A tenant with an endpoint at a queue that does not exist yet. */
  async function customer(type, fields = {}) {
    const tenant = await aviso.tenant();
    const queue = servers[type].queue({ isFifo: true });
    const { credentials } = servers[type];
    const endpoint = await tenant.createEndpoint({ type, url: queue.url, credentials, ...fields });
    return { tenant, queue, endpoint, take: async () => (await queue.take()).map(asRequest[type]) };
  }

  test.each([
    ['kafka', 'The topic does not exist', /^Partition 0, offset 0$/],
    ['amqp', 'No queue took the message', /^Confirmed/],
    ['sqs', 'The queue does not exist', /^Message /],
  ])(
    '%s gets retries, order, history, a test and a recovery as a webhook does',
    async (type, error, receipt) => {
      const { tenant, queue, endpoint, take } = await customer(type, { ordered: true, retry_schedule: [] });
      const path = `/v1/endpoints/${endpoint.id}`;
      const missed = await tenant.publish({ subject: 'missed' });
      await tenant.delivery(missed, { status: 'failed', reason: 'exhausted' });

      bodyOf(await tenant.api.patch(path, { retry_schedule: Array(30).fill('1s') }));
      const line = [];
      for (let count = 0; count < 3; count++)
        line.push(await tenant.publish(tenant.eventWithData(DATA, { subject: 'F-1' })));
      await eventually(async () => expect((await tenant.delivery(line[0], {})).attempts).not.toEqual([]));
      await queue.create();
      await tenant.delivery(line[2]);

      const { id, attempts } = await tenant.delivery(line[0]);
      expect(attempts[0]).toMatchObject({
        succeeded: false,
        status_code: null,
        error: expect.stringContaining(error),
      });
      expect(attempts.at(-1)).toMatchObject({
        succeeded: true,
        status_code: null,
        error: null,
        response_excerpt: expect.stringMatching(receipt),
        remote_address: '127.0.0.1',
        response_headers: null,
      });

      const test = bodyOf(await tenant.api.post(`${path}/test`), 202).id;
      await tenant.delivery(test);
      bodyOf(
        await tenant.api.post('/v1/recoveries', { endpoint_id: endpoint.id, since: '2020-01-01T00:00:00Z' }),
        202,
      );
      await tenant.delivery(missed);

      const messages = await take();
      for (const message of messages) verify(message, endpoint.secret);
      expect(messages.map(({ headers }) => headers['webhook-id'])).toEqual([...line, test, missed]);
      expect(messages.slice(0, 3).map(({ headers }) => headers['Aviso-Sequence'])).toEqual(['1', '2', '3']);
      expect(`${messages[0].bytes}`).toContain(`"data":${DATA}}`);
      const sent = bodyOf(await tenant.api.get(`/v1/deliveries/${id}/attempts/${attempts.length}/request`));
      expect(sent.body).toBe(`${messages[0].bytes}`);
    },
  );

  test.each(['kafka', 'amqp', 'sqs'])("%s names the origin of a partner's copy", async (type) => {
    const [{ tenant: partner, queue, take }, taxpayer] = await Promise.all([customer(type), aviso.tenant()]);
    await queue.create();
    bodyOf(await aviso.admin.patch(`/v1/tenants/${taxpayer.id}`, { partner_id: partner.id }));

    await partner.delivery(await taxpayer.publish({ subject: 'F-1' }));

    expect(await take()).toMatchObject([{ headers: { 'Aviso-Origin-Tenant': taxpayer.id } }]);
  });

  test("the command line and the dialects' routes show a queue, and test it", async () => {
    const { tenant, queue, endpoint } = await customer('amqp');
    await queue.create();
    const cli = (...args) => run(args, { AVISO_URL: aviso.processes[0].url, AVISO_KEY: tenant.key });

    for (const path of ['/api/v1/dte/webhooks', '/v1/webhook-endpoints', '/api/v1/webhook-endpoints']) {
      expect((await tenant.api.get(path)).text).toContain(queue.url);
    }
    expect(await cli('endpoints')).toMatchObject({
      code: 0,
      output: expect.stringContaining('amqp://127.0.0.1'),
    });
    expect(await cli('endpoints', 'test', endpoint.id)).toMatchObject({ code: 0 });
    const [delivery] = await eventually(async () => {
      const deliveries = await tenant.deliveries();
      expect(deliveries).toMatchObject([{ status: 'delivered' }]);
      return deliveries;
    });
    expect(await cli('deliveries', 'show', delivery.id)).toMatchObject({
      code: 0,
      output: expect.stringContaining('confirmed'),
    });
  });

  test("the manual's example makes an endpoint", async () => {
    const [, fields] = /-d '(.*)'/s.exec(blocksOf('queues', 'sh')[0]);
    expect(await (await aviso.tenant()).createEndpoint(JSON.parse(fields))).toMatchObject({ type: 'amqp' });
  });

  test('says what is wrong when a queue is saved', async () => {
    const tenant = await aviso.tenant();
    const refusalOf = async (fields) =>
      JSON.stringify(bodyOf(await tenant.api.post('/v1/endpoints', fields), 422));
    const { url } = servers.amqp.queue();

    expect(await refusalOf({ type: 'kafka', url: `kafka://${aviso.topics.brokers}/a` })).toContain(
      "Aviso's own Kafka",
    );
    expect(await refusalOf({ url })).toContain('must be created with');
    expect(await refusalOf({ type: 'amqp', url })).toContain('username, password');
  });

  test.each(['kafka', 'amqp', 'sqs'])(
    '%s takes changed credentials at once, and shows them nowhere',
    async (type) => {
      const { tenant, queue, endpoint } = await customer(type, { retry_schedule: ['1s', '1s', '1s'] });
      const path = `/v1/endpoints/${endpoint.id}`;
      const field = type === 'sqs' ? 'secret_access_key' : 'password';
      await queue.create();
      await tenant.delivery(await tenant.publish());

      const changed = { ...endpoint.credentials, [field]: 'hunter3-is-wrong' };
      bodyOf(await tenant.api.patch(path, { credentials: changed, retry_schedule: [] }));
      const refused = await tenant.delivery(await tenant.publish(), { status: 'failed' });
      expect(refused.attempts[0].error).toMatch(/refused the (credentials|signature)/);

      await aviso.topics.find('deliveries.dlt', refused.id);
      const everything = [
        JSON.stringify([endpoint, refused]),
        ...(await Promise.all(
          [path, `${path}/changes`].map(async (each) => JSON.stringify(bodyOf(await tenant.api.get(each)))),
        )),
        ...aviso.processes.flatMap(({ output }) => output),
        ...(await aviso.topics.read(...(await aviso.topics.names()))).map(({ text }) => text),
        await aviso.database.dump(),
      ].join('\n');
      expect(everything).toContain(endpoint.id);
      expect(everything).not.toContain(servers[type].credentials[field]);
      expect(everything).not.toContain(changed[field]);
    },
  );

  test('a dispatcher stops cleanly, and one that does not offer a type keeps its deliveries', async () => {
    const { tenant, queue, take } = await customer('amqp', { retry_schedule: [] });
    await queue.create();
    await tenant.delivery(await tenant.publish());
    const dispatcher = aviso.process('dispatcher');

    expect(await dispatcher.stop()).toBe(0);
    await dispatcher.start({ AVISO_DESTINATION_TYPES: 'webhook' });
    const waiting = await tenant.publish();
    await eventually(() =>
      expect(dispatcher.output.join()).toContain('AVISO_DESTINATION_TYPES does not list'),
    );
    await dispatcher.restart('SIGTERM', ALL_TYPES);
    const { id } = await tenant.delivery(waiting, { status: 'pending', attempt_count: 0 });

    // A resend saves this test the minute that the delivery would wait.
    bodyOf(await tenant.api.post(`/v1/deliveries/${id}/resend`), 202);
    await tenant.delivery(waiting, { status: 'delivered', attempt_count: 1 });
    expect(await take()).toHaveLength(2);
  });
});
