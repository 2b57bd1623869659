import { bodyOf, Grpc, GRPC_METHODS, SERVICES, useInstallation } from '@aviso/harness';
import { DOCUMENT, expectDescribed, OPERATIONS } from '../../../../tools/openapi/test/description';
import { useAuditCheck } from './audited-doors';
import { RIGHTS, ROLES, STATUS_RIGHTS } from './rights';

const aviso = useInstallation({ layout: [SERVICES] });
const TENANT_SCOPES = ['webhooks:read', 'webhooks:write', 'events:read'];

/** The routes that need a second scope. A key that lacks either is refused. */
const ALSO_NEEDS = { '/v1/evidence/receipts': ['webhooks:read'] };

/** These stand in each scene's URL query and header, and in its payload, which its receiver quotes. */
const [CREDENTIAL, AMOUNT] = ['hush-hush', 'USD 168.00'];

const expectAudited = useAuditCheck(
  aviso,
  // A receipt has its payload in base64.
  /owner\\*":|"body":"[\w+/=]+"/,
  new RegExp(`${CREDENTIAL}|${AMOUNT}|whsec_|sk_|pl_`),
);

const staffKeys: Record<string, string> = {};
beforeAll(async () => {
  for (const role of ROLES) staffKeys[role] = bodyOf(await aviso.admin.post('/v1/keys', { role }), 201).key;
});

/** A tenant with one of everything, and the keys that must not reach it. */
async function scene(permission, alsoNeeded = []) {
  const [tenant, receiver] = await Promise.all([
    aviso.tenant(),
    aviso.receiver({ status: 200, body: AMOUNT }),
  ]);
  const endpoint = await tenant.createEndpoint({
    url: `${receiver.url}?token=${CREDENTIAL}`,
    headers: { 'X-Key': CREDENTIAL },
  });
  const eventId = await tenant.publish({ subject: `doc_${tenant.id}`, data: { owner: tenant.id, AMOUNT } });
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

function expectOnlyWhatRoleSees(role, text) {
  if (role !== 'admin') expect(text).not.toMatch(new RegExp(`${CREDENTIAL}|whsec_`));
  if (role === 'viewer') expect(text).not.toContain(AMOUNT);
}

/** Each role's key and, below the admin, the token of a panel link that it made for the tenant. */
async function staffAt(tenant) {
  const links = ['viewer', 'support'].map(async (role) => {
    const maker = tenant.admin.withKey(staffKeys[role]);
    // This is the user of the route's example, since a link can make others only for its own user.
    const { url } = bodyOf(await maker.post('/v1/panel-links', { user: 'ana@example.com' }), 201);
    return { role, key: url.split('#token=')[1], isLink: true };
  });
  return [
    ...(await Promise.all(links)),
    ...ROLES.map((role) => ({ role, key: staffKeys[role], isLink: false })),
  ];
}

/** The bodies that a route is tried with, and who may send each. Editing has one rule for the status and one for the rest. */
function triesOf(name, body) {
  if (!STATUS_RIGHTS[name]) return [{ body, roles: RIGHTS[name] }];
  return [
    { body: { status: 'enabled' }, roles: STATUS_RIGHTS[name] },
    { body: { status: 'enabled', description: 'ERP' }, roles: RIGHTS[name] },
  ];
}

/** A panel link works within its tenant, whatever else its maker may do. */
const isForTenants = (permission) => !['admin', 'events:publish'].includes(permission);

test('the table of rights has every route and method, and nothing else', () => {
  const names = [...OPERATIONS.map(({ method, path }) => `${method} ${path}`), ...GRPC_METHODS];
  expect(Object.keys(RIGHTS).sort()).toEqual(names.sort());
});

test('the scene does show its credential to an admin, and its payload to support', async () => {
  const { tenant, ids } = await scene('tenant');
  const read = async (role, path) => bodyOf(await tenant.admin.withKey(staffKeys[role]).get(path));
  expect((await read('admin', `/v1/endpoints/${ids.endpoint}`)).url).toContain(CREDENTIAL);
  expect(await read('support', `/v1/deliveries/${ids.delivery}`)).toMatchObject({
    data: { AMOUNT },
    attempts: [{ response_excerpt: AMOUNT }],
  });
});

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

/** This installation has no issuer to sign in at, so a staff key is turned into a session. */
async function newSession() {
  const { id } = bodyOf(await aviso.admin.post('/v1/keys', { role: 'viewer', name: 'Ana' }), 201);
  await aviso.database.query(
    "UPDATE subscriptions.keys SET person_id = 'oidc:ana', expires_at = now() + '1 hour' WHERE id = $1",
    [id],
  );
  return id;
}

/** Sets a scene for a route, and gives the means to call it there with any key. */
async function doorOf(operation) {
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
    sessions: operation.path.includes('sessions') && (await newSession()),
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
  const call = async (key?, given = body) => {
    // Only the admin may say whom it acts for.
    const acting = aviso.anonymous.with({ 'aviso-tenant': tenant.id, 'aviso-environment': 'live' });
    const answer = await (key ? acting.withKey(key) : acting).request(
      operation.method,
      path + (query ?? ''),
      given,
    );
    expectDescribed(operation, answer);
    return answer;
  };
  return { own, path, body, call };
}

test.each(OPERATIONS.filter((operation) => !isPublic(operation)))('$method $path', async (operation) => {
  const permission = operation['x-permission'];
  const { own, path, body, call } = await doorOf(operation);
  const { tenant, ids } = own;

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

  const name = `${operation.method} ${operation.path}`;
  // What a route deletes or redrives is gone for the next caller.
  const usesUp = /^DELETE |^POST .*rejected/.test(name);
  const door = usesUp ? await doorOf(operation) : { own, call };
  // An edit that changes nothing has no entry.
  const change = STATUS_RIGHTS[name] && { description: 'Audited' };
  await expectAudited({
    name,
    tenantId: door.own.tenant.id,
    call: (key) => door.call(key, change).then(({ status, text }) => ({ isLetIn: status < 300, text })),
  });
  for (const { role, key, isLink } of await staffAt(tenant)) {
    for (const { body: given, roles } of triesOf(name, body)) {
      const may = roles.includes(role) && (!isLink || isForTenants(permission));
      // The check of the audit log has just let an admin in, and a new scene is what costs most here.
      if (may && usesUp && role === 'admin') continue;
      const { status, text } = await (may && usesUp ? (await doorOf(operation)).call(key) : call(key, given));
      expect({ role, isLink, got: status < 300 ? 'in' : status }).toEqual({
        role,
        isLink,
        got: may ? 'in' : 403,
      });
      expectOnlyWhatRoleSees(role, text);
    }
  }
  expect((await call(own.right)).status).toBeLessThan(300);
});

const asText = (_, value) => (value?.type === 'Buffer' ? Buffer.from(value.data).toString() : value);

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
  const call = (key, given = request, { tenant } = own) =>
    Grpc.as(aviso, key, { 'aviso-tenant': tenant.id, 'aviso-environment': 'live' }).call(method, given);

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
  const audited = method.includes('Delete') ? await scene(permission) : own;
  await expectAudited({
    name: method,
    tenantId: audited.tenant.id,
    async call(key) {
      const answer = await call(key, { ...request, id: audited.ids[resource] }, audited);
      return { isLetIn: !('details' in answer), text: JSON.stringify(answer, asText) };
    },
  });
  for (const { role, key, isLink } of await staffAt(own.tenant)) {
    for (const { body, roles } of triesOf(method, request)) {
      const may = roles.includes(role) && (!isLink || isForTenants(permission));
      const at = may && method.includes('Delete') ? await scene(permission) : own;
      const answer = await call(key, { ...body, id: at.ids[resource] }, at);
      const got = 'details' in answer ? answer.status : 'in';
      expect({ role, isLink, got }).toEqual({ role, isLink, got: may ? 'in' : 'PERMISSION_DENIED' });
      expectOnlyWhatRoleSees(role, JSON.stringify(answer, asText));
    }
  }
  expect(await call(own.right)).not.toHaveProperty('details');
});
