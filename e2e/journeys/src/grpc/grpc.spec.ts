import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  allDelivered,
  bodyOf,
  bufCurl,
  eventually,
  Grpc,
  holding,
  range,
  useInstallation,
  verify,
} from '@aviso/harness';

const aviso = useInstallation({ layout: [['subscriptions', 'dispatcher', 'history'], ['fanout']] });
const admin = Grpc.as(aviso, aviso.adminKey);
const AWKWARD = '{"n":9007199254740993, "total":168.00,"name":"Muñoz € 🧾","10":2,"2":3}';

const message = (tenant, fields = {}) => tenant.event({ data: Buffer.from(AWKWARD), ...fields });

describe('Publish', () => {
  test('delivers the very bytes, and they read back the same', async () => {
    const { tenant, receiver, endpoint } = await aviso.customer();
    const { id } = await admin.call(
      'EventService/Publish',
      message(tenant, { subject: 'doc', occurred_at: '2026-10-12T10:15:04-06:00' }),
    );

    const request = await receiver.requestFor(id);
    verify(request, endpoint.secret);
    expect(request.text).toBe(
      `{"id":"${id}","type":"invoice.issued","timestamp":"2026-10-12T16:15:04.000Z","data":${AWKWARD}}`,
    );
    const { event } = await Grpc.as(aviso, tenant.key).call('FeedService/GetEvent', { id });
    expect(event).toMatchObject({
      subject: 'doc',
      data: Buffer.from(AWKWARD),
      occurred_at: { seconds: 1791821704 },
    });
  });

  test("reaches the tenant's partner, who reads whose event it is", async () => {
    const [{ tenant: partner }, taxpayer] = await Promise.all([aviso.customer(), aviso.tenant()]);
    bodyOf(await aviso.admin.patch(`/v1/tenants/${taxpayer.id}`, { partner_id: partner.id }));
    await partner.publish();

    const { id } = await admin.call('EventService/Publish', message(taxpayer));

    const [grpc, origin_tenant_id] = [Grpc.as(aviso, partner.key), taxpayer.id];
    expect(await grpc.call('FeedService/GetEvent', { id })).toMatchObject({
      event: { origin_tenant_id, origin_event_id: id },
    });
    expect(await grpc.call('DeliveryService/ListDeliveries', { origin_tenant_id })).toMatchObject({
      data: [{ event_id: id, origin_tenant_id }],
    });
  });

  test('shares idempotency keys with REST, as a field or as metadata', async () => {
    const tenant = await aviso.tenant();
    const id = await tenant.publish(tenant.eventWithData(AWKWARD, { idempotency_key: 'once' }));

    expect(await admin.call('EventService/Publish', message(tenant, { idempotency_key: 'once' }))).toEqual({
      id,
    });
    const keyed = Grpc.as(aviso, aviso.adminKey, { 'idempotency-key': 'once' });
    expect(await keyed.call('EventService/Publish', message(tenant))).toEqual({ id });
    expect(await keyed.call('EventService/Publish', message(tenant, { type: 'other' }))).toMatchObject({
      status: 'ALREADY_EXISTS',
      code: 'idempotency_conflict',
    });
  });

  test('refuses bad input with a status and its reason', async () => {
    expect(
      await admin.call('EventService/Publish', message(await aviso.tenant(), { data: undefined })),
    ).toEqual({
      status: 'INVALID_ARGUMENT',
      code: 'invalid_input',
      details: 'data is required',
    });
  });

  test('with deliver false records the state, and stays out of the feed', async () => {
    const tenant = await aviso.tenant();
    const { id } = await admin.call(
      'EventService/Publish',
      message(tenant, { subject: 'doc', deliver: false }),
    );
    expect(bodyOf(await tenant.api.get('/v1/subjects/doc')).id).toBe(id);
    expect(bodyOf(await tenant.api.get('/v1/feed')).data).toEqual([]);
  });
});

describe('PublishStream', () => {
  test('answers each event in order, and a refused one holds up no other', async () => {
    const { tenant } = await aviso.customer();
    const stream = admin.stream('EventService/PublishStream');
    for (const index of range(1_500))
      stream.write(message(tenant, { id: `evt_${index}`, type: index === 700 ? '*' : 'a.b' }));
    const answers = await stream.end().toArray();

    expect(answers.map(({ id, refusal }) => id ?? refusal.errors[0].field)).toEqual(
      range(1_500).map((index) => (index === 700 ? 'type' : `evt_${index}`)),
    );
    await allDelivered(tenant, 1_499);
    const { data } = bodyOf(await tenant.api.get('/v1/feed?limit=250'));
    expect(data.map(({ id }) => id)).toEqual(range(250).map((index) => `evt_${index}`));
  });

  test('stops reading while the ledger is held up, and goes on afterwards', async () => {
    const tenant = await aviso.tenant();
    const large = message(tenant, { data: Buffer.from(`{"a":"${'x'.repeat(256 * 1024)}"}`) });
    const stream = admin.stream('EventService/PublishStream');
    const answers = stream.toArray();
    let taken = 0;

    await holding(aviso, async (client) => {
      await client.query('BEGIN; LOCK TABLE ledger.feeds');
      for (let left = 200; left > 0; left--) stream.write(large, () => taken++);
      await eventually(async () => {
        const before = taken;
        await sleep(500);
        expect([before > 0, taken]).toEqual([true, before]);
      });
    });
    expect(taken).toBeLessThan(100);
    stream.end();
    expect(await answers).toHaveLength(200);
  });

  test('ends when its key is revoked', async () => {
    const tenant = await aviso.tenant();
    const { id, key } = bodyOf(
      await aviso.admin.post('/v1/keys', { scopes: ['events:publish'], environment: 'live' }),
      201,
    );
    const stream = Grpc.as(aviso, key).stream('EventService/PublishStream');
    stream.write(message(tenant, { environment: 'test' }));
    expect(await once(stream, 'data')).toMatchObject([{ refusal: { code: 'wrong_environment' } }]);

    await aviso.admin.delete(`/v1/keys/${id}`);
    stream.write(message(tenant));
    expect(await once(stream, 'error')).toMatchObject([{ code: 16 }]);
    expect(bodyOf(await tenant.api.get('/v1/feed')).data).toEqual([]);
  });
});

test("an endpoint's life, and its deliveries", async () => {
  const reply = { status: 200, headers: { 'x-request-id': 'r-1' } };
  const [tenant, receiver] = await Promise.all([aviso.tenant(), aviso.receiver(reply)]);
  const client = Grpc.as(aviso, tenant.key);
  const keyed = Grpc.as(aviso, tenant.key, { 'idempotency-key': 'once' });
  const fields = {
    url: receiver.url,
    events: ['invoice.isued'],
    rate_limit: 50,
    headers: { 'X-Key': 'k' },
    retry_schedule: { values: [{ stringValue: '2s' }] },
  };

  const created = await keyed.call('EndpointService/CreateEndpoint', fields);
  const { id } = created.endpoint;
  expect(created).toMatchObject({
    secret: expect.stringMatching(/^whsec_/),
    warnings: [{ suggestion: 'invoice.issued' }],
  });
  expect(await keyed.call('EndpointService/CreateEndpoint', fields)).toEqual(created);
  expect(await client.call('EndpointService/ListEndpoints', { limit: 5 })).toEqual({
    data: [created.endpoint],
  });

  await client.call('EndpointService/UpdateEndpoint', {
    id,
    description: 'ERP',
    clear: ['events', 'rate_limit'],
  });
  expect(bodyOf(await tenant.api.get(`/v1/endpoints/${id}`))).toMatchObject({
    description: 'ERP',
    events: [],
    rate_limit: null,
    retry_schedule: ['2s'],
    headers: { 'X-Key': '********' },
  });
  expect(await client.call('EndpointService/UpdateEndpoint', { id, timeout_seconds: 0 })).toMatchObject({
    status: 'INVALID_ARGUMENT',
    details: expect.stringContaining('timeout_seconds'),
  });

  expect(
    await Grpc.as(aviso, tenant.key, { 'if-match': '"1"' }).call('EndpointService/DeleteEndpoint', { id }),
  ).toMatchObject({ status: 'ABORTED', code: 'version_mismatch' });

  const { secret } = await client.call('EndpointService/RollSecret', { id, overlap_seconds: 60 });
  expect((await client.call('EndpointService/GetEndpoint', { id })).endpoint).toMatchObject({
    version: 3,
    overlap_ends_at: { seconds: expect.any(Number) },
  });
  expect(await client.call('EndpointService/RevealSecret', { id })).toEqual({ secret });
  const test = await client.call('EndpointService/SendTestEvent', { id });
  verify(await receiver.requestFor(test.id), secret);
  await tenant.delivery(test.id);

  const { data } = await client.call('DeliveryService/ListDeliveries', {
    status: 'delivered',
    since: { seconds: 1 },
  });
  expect(await client.call('DeliveryService/GetDelivery', data[0])).toMatchObject({
    delivery: { event_id: test.id },
    attempts: [
      {
        number: 1,
        status_code: 200,
        url: expect.stringContaining(receiver.url),
        remote_address: '127.0.0.1',
        body_sha256: createHash('sha256').update(receiver.requests[0].bytes).digest('hex'),
        response_headers: { 'x-request-id': 'r-1' },
      },
    ],
    data: expect.any(Buffer),
  });
  await client.call('DeliveryService/ResendDelivery', data[0]);
  await receiver.received(2);

  expect(await client.call('EndpointService/DeleteEndpoint', { id })).toEqual({});
  expect(await client.call('EndpointService/GetEndpoint', { id })).toMatchObject({ status: 'NOT_FOUND' });
  expect(await client.call('DeliveryService/ResendDelivery', data[0])).toMatchObject({
    status: 'FAILED_PRECONDITION',
    code: 'endpoint_deleted',
  });
  expect(await client.call('DeliveryService/ListDeliveries', { since: { seconds: 2 ** 50 } })).toMatchObject({
    status: 'INVALID_ARGUMENT',
  });
});

test('a refusal that is cut short inside a character still arrives', async () => {
  const client = Grpc.as(aviso, (await aviso.tenant()).key);
  for (const start of ['', 'a']) {
    const clear = [start + '🧾'.repeat(500)];
    expect(await client.call('EndpointService/UpdateEndpoint', { id: 'any', clear })).toMatchObject({
      status: 'INVALID_ARGUMENT',
    });
  }
});

test("the feed takes REST's cursors", async () => {
  const tenant = await aviso.tenant();
  const ids = await tenant.publishBatch([{}, { type: 'other' }, {}]);
  const cursor = bodyOf(await tenant.api.get('/v1/feed?limit=1')).next_cursor;
  expect(
    await Grpc.as(aviso, tenant.key).call('FeedService/ListFeed', { cursor, types: ['invoice.*'] }),
  ).toMatchObject({ data: [{ id: ids[2] }] });
});

test('reflection and health need no key, and tell of the services of their own process', async () => {
  const { grpcPort } = aviso.process('subscriptions');
  const check = (service) =>
    bufCurl(grpcPort, 'grpc.health.v1.Health/Check', '-d', JSON.stringify({ service }));
  expect(JSON.parse(check('aviso.v1.EndpointService'))).toEqual({ status: 'SERVING' });
  expect(() => check('aviso.v1.EventService')).toThrow('not_found');

  const { tenant } = await aviso.customer({ filter: { estado: ['SELLADO'] }, headers: { 'X-Key': 'k' } });
  const listed = bufCurl(
    grpcPort,
    'aviso.v1.EndpointService/ListEndpoints',
    '-H',
    `authorization: Bearer ${tenant.key}`,
  );
  expect(JSON.parse(listed).data).toMatchObject([{ filter: { estado: ['SELLADO'] } }]);
});

test('an open stream does not keep a process from stopping', async () => {
  const stream = admin.stream('EventService/PublishStream').on('error', () => undefined);
  stream.write(message(await aviso.tenant()));
  await once(stream, 'data');
  expect(await aviso.process('fanout').stop()).toBe(0);
});
