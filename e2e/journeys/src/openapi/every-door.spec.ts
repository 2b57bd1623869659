import { bodyOf, Grpc, GRPC_METHODS, SERVICES, useInstallation } from '@aviso/harness';
import { DOCUMENT, expectDescribed, OPERATIONS } from '../../../../tools/openapi/test/description';

const aviso = useInstallation({ layout: [SERVICES] });
const TENANT_SCOPES = ['webhooks:read', 'webhooks:write', 'events:read'];

/** The routes that need a second scope. A key that lacks either is refused. */
const ALSO_NEEDS = { '/v1/evidence/receipts': ['webhooks:read'] };

/** A tenant with one of everything, and the keys that must not reach it. */
async function scene(permission, alsoNeeded = []) {
  const { tenant, endpoint, receiver } = await aviso.customer();
  const eventId = await tenant.publish({ subject: `doc_${tenant.id}`, data: { owner: tenant.id } });
  const delivery = await tenant.delivery(eventId);
  const recovery = bodyOf(
    await tenant.api.post('/v1/recoveries', { endpoint_id: endpoint.id, since: '2026-01-01T00:00:00Z' }),
    202,
  );
  const publisher = bodyOf(await aviso.admin.post('/v1/keys', { scopes: ['events:publish'] }), 201);
  const testPublisher = bodyOf(
    await aviso.admin.post('/v1/keys', { scopes: ['events:publish'], environment: 'test' }),
    201,
  );
  const keyWith = async (options) => (await aviso.tenant({ id: tenant.id, ...options })).key;
  const isScope = TENANT_SCOPES.includes(permission);

  return {
    tenant,
    url: receiver.url,
    ids: {
      endpoint: endpoint.id,
      event: eventId,
      delivery: delivery.id,
      recovery: recovery.id,
      subject: `doc_${tenant.id}`,
      key: publisher.id,
    },
    right: isScope
      ? await keyWith({ scopes: [permission, ...alsoNeeded] })
      : { admin: aviso.adminKey, tenant: tenant.key, 'events:publish': publisher.key }[permission],
    forbidden: [
      ...(permission === 'tenant'
        ? []
        : [await keyWith({ scopes: TENANT_SCOPES.filter((scope) => scope !== permission) })]),
      ...(alsoNeeded.length > 0 ? [await keyWith({ scopes: [permission] })] : []),
      permission === 'events:publish' ? testPublisher.key : publisher.key,
    ],
    strangers: [(await aviso.tenant()).key, await keyWith({ environment: 'test' })],
  };
}

function expectNothingOf({ ids }, text) {
  for (const id of Object.values(ids)) expect(text).not.toContain(id);
}

test('every process serves the whole description', async () => {
  expect(bodyOf(await aviso.anonymous.get('/openapi.json'))).toEqual(DOCUMENT);
  expect(await aviso.anonymous.get('/docs')).toMatchObject({ status: 200 });
});

const isPublic = (operation) => operation['x-permission'] === 'public';

test('only the keys that verify checkpoints are given with no credential', async () => {
  const open = OPERATIONS.filter(isPublic);
  expect(open.map(({ path }) => path)).toEqual(['/v1/evidence/keys']);
  const answer = await aviso.anonymous.get('/v1/evidence/keys');
  expect(answer.status).toBe(200);
  expectDescribed(open[0], answer);
});

test.each(OPERATIONS.filter((operation) => !isPublic(operation)))('$method $path', async (operation) => {
  const permission = operation['x-permission'];
  const own = await scene(permission, ALSO_NEEDS[operation.path]);
  const { tenant, ids, url } = own;
  if (operation.path.includes('{type}')) await aviso.admin.put(`/v1/event-types/${tenant.id}`, {});

  let recordId;
  // A record becomes only one event, so each route gets a record of its own.
  if (operation.path.includes('rejected')) {
    await aviso.topics.produce('events.rejected', [tenant.event()], { partition: 0 });
    recordId = bodyOf(await aviso.admin.get('/v1/rejected-records')).data[0].id;
  }

  const idOf = {
    endpoints: ids.endpoint,
    webhooks: ids.endpoint,
    deliveries: ids.delivery,
    recoveries: ids.recovery,
    feed: ids.event,
    subjects: ids.subject,
    documents: ids.subject,
    keys: ids.key,
    links: bodyOf(await tenant.api.post('/v1/panel-links', {}), 201).id,
    tenants: tenant.id,
    types: tenant.id,
    attempts: 1,
    records: recordId,
  };
  const path = operation.path.replace(/(\w+)\/\{\w+\}/g, (_, kind) => `${kind}/${idOf[kind]}`);
  const query = {
    '/v1/evidence/consistency': '?from=0&to=0',
    '/v1/timeline': `?subject=${ids.subject}`,
    '/v1/evidence/receipts': `?subject=${ids.subject}`,
    '/v1/search': `?q=${ids.event}`,
  }[operation.path];
  const example = operation.requestBody?.content['application/json'].example;
  const ours = { url, endpoint_id: ids.endpoint, tenant_id: tenant.id, environment: 'live' };
  const body = example && JSON.stringify(example, (field, value) => ours[field] ?? value);
  const call = async (key?) => {
    // Only the admin may say whom it acts for.
    const acting = aviso.anonymous.with({ 'aviso-tenant': tenant.id, 'aviso-environment': 'live' });
    const answer = await (key ? acting.withKey(key) : acting).request(
      operation.method,
      path + (query ?? ''),
      body,
    );
    expectDescribed(operation, answer);
    return answer;
  };

  expect((await call()).status).toBe(401);
  expect((await call('sk_live_unknown')).status).toBe(401);
  for (const key of own.forbidden) expect((await call(key)).status).toBe(403);
  const namesOurs = Object.values(ids).some((id) => `${path} ${body}`.includes(id));
  for (const key of own.strangers) {
    const { status, text } = await call(key);
    if (['admin', 'events:publish'].includes(permission)) expect(status).toBe(403);
    else if (namesOurs) expect(status).toBe(404);
    else expect(status).toBeLessThan(300);
    expectNothingOf(own, text);
  }
  expect((await call(own.right)).status).toBeLessThan(300);
});

const GRPC_DOORS = {
  'EventService/Publish': ['events:publish'],
  'EventService/PublishStream': ['events:publish'],
  'EndpointService/CreateEndpoint': ['webhooks:write'],
  'EndpointService/GetEndpoint': ['webhooks:read', 'endpoint'],
  'EndpointService/ListEndpoints': ['webhooks:read'],
  'EndpointService/UpdateEndpoint': ['webhooks:write', 'endpoint'],
  'EndpointService/DeleteEndpoint': ['webhooks:write', 'endpoint'],
  'EndpointService/RollSecret': ['webhooks:write', 'endpoint'],
  'EndpointService/RevealSecret': ['webhooks:write', 'endpoint'],
  'EndpointService/SendTestEvent': ['webhooks:write', 'endpoint'],
  'DeliveryService/ListDeliveries': ['webhooks:read'],
  'DeliveryService/GetDelivery': ['webhooks:read', 'delivery'],
  'DeliveryService/ResendDelivery': ['webhooks:write', 'delivery'],
  'FeedService/ListFeed': ['events:read'],
  'FeedService/GetEvent': ['events:read', 'event'],
};

test.each(GRPC_METHODS)('%s', async (method) => {
  const [permission, resource] = GRPC_DOORS[method];
  const own = await scene(permission);
  const isPublish = permission === 'events:publish';
  const request = isPublish
    ? own.tenant.event({ data: Buffer.from('{}') })
    : { id: own.ids[resource], url: own.url };
  const call = (key) =>
    Grpc.as(aviso, key, { 'aviso-tenant': own.tenant.id, 'aviso-environment': 'live' }).call(method, request);

  expect(await new Grpc(aviso).call(method, request)).toMatchObject({ status: 'UNAUTHENTICATED' });
  for (const key of own.forbidden) {
    const { status, refusal } = await call(key);
    expect(refusal?.code ?? status).toMatch(/^(PERMISSION_DENIED|wrong_environment)$/);
  }
  for (const key of own.strangers) {
    const answer = await call(key);
    expect(answer.status).toBe(isPublish ? 'PERMISSION_DENIED' : resource && 'NOT_FOUND');
    expectNothingOf(own, JSON.stringify(answer));
  }
  expect(await call(own.right)).not.toHaveProperty('details');
});
