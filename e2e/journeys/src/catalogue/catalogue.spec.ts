import { bodyOf, expectInvalid, expectProblem, Grpc, useInstallation } from '@aviso/harness';

const aviso = useInstallation({
  layout: [['subscriptions', 'history'], ['fanout']],
  env: { AVISO_CATALOGUES: 'DTE, bilteo' },
});
const SCHEMA = {
  type: 'object',
  required: ['id'],
  properties: { lines: { items: { properties: { total: { type: 'string' } } } } },
};

const put = (type, body) => aviso.admin.put(`/v1/event-types/${type}`, body);
const listed = async (query = '') =>
  bodyOf(await aviso.admin.get(`/v1/event-types?limit=250&${query}`)).data.map(({ type }) => type);

test('holds the chosen catalogues, in pages', async () => {
  const { api } = await aviso.tenant({ scopes: ['events:read'] });
  const first = bodyOf(await api.get('/v1/event-types?limit=4'));
  const second = bodyOf(await api.get(`/v1/event-types?cursor=${first.next_cursor}`));

  expect(first.data.map(({ type }) => type)).toEqual([
    'documento.invalidado',
    'documento.rechazado',
    'documento.retornado',
    'documento.sellado',
  ]);
  expect(second.data.map(({ catalogue }) => catalogue)).toEqual(Array(8).fill('bilteo'));
  expect(await listed('catalogue=operations')).toHaveLength(5);
  expectInvalid(await api.get('/v1/event-types?catalogue=dtes'), 'catalogue', 'dte, bilteo');
});

test('the admin adds and removes a type, and a bad definition is refused', async () => {
  expectInvalid(await put('payment.made', { binding: true }), 'binding');
  bodyOf(await put('payment.made', { description: 'Paid' }));
  expect(await listed()).toContain('payment.made');

  bodyOf(await aviso.admin.delete('/v1/event-types/payment.made'), 204);
  expectProblem(await aviso.admin.get('/v1/event-types/payment.made'), 404);
});

test('a binding schema refuses what breaks it, by every way in, from its answer on', async () => {
  const tenant = await aviso.tenant();
  const bad = tenant.event({ type: 'Order.placed', data: { id: 1, lines: [{ total: 168 }] } });
  bodyOf(await put('order.placed', { schema: SCHEMA }));
  const earlierId = await tenant.publish({ ...bad, idempotency_key: 'earlier' });

  bodyOf(await put('order.placed', { binding: true }));

  expectInvalid(await aviso.admin.post('/v1/events', bad), 'data.lines[0].total', 'must be string');
  expectInvalid(
    await aviso.admin.post('/v1/events/batch', { events: [tenant.event(), bad] }),
    'events[1].data.lines[0].total',
  );
  expect(
    await Grpc.as(aviso, aviso.adminKey).call('EventService/Publish', { ...bad, data: Buffer.from('{}') }),
  ).toMatchObject({ status: 'INVALID_ARGUMENT', code: 'schema_violation', details: 'data.id is required' });
  await aviso.topics.produce('events', [bad, { ...bad, id: 'evt_good', data: { id: 1 } }], { partition: 0 });
  const [rejected] = await aviso.topics.find('events.rejected', tenant.id);
  expect(rejected.headers['aviso-reason']).toBe('schema_violation: data.lines[0].total must be string');

  expect(await tenant.publish({ ...bad, idempotency_key: 'earlier' })).toBe(earlierId);
  expect(bodyOf(await tenant.api.get('/v1/feed')).data.map(({ id }) => id)).toEqual([earlierId, 'evt_good']);
  bodyOf(await put('order.placed', { binding: false }));
  await tenant.publish(bad);
});

test('a schema of nearly 1 MiB binds, and stays out of lists', async () => {
  const tenant = await aviso.tenant();
  const field = (place) => [`f${place}`, { pattern: '^\\d{8}\\-\\d$', 'x-note': 'ñ'.repeat(2_000) }];
  const schema = { properties: Object.fromEntries(Array.from({ length: 250 }, (_, place) => field(place))) };
  bodyOf(await put('dui.checked', { schema, binding: true }));

  await tenant.publish({ type: 'dui.checked', data: { f249: '01234567-8' } });
  const bad = tenant.event({ type: 'dui.checked', data: { f249: '0' } });
  expectInvalid(await aviso.admin.post('/v1/events', bad), 'data.f249');
  expect(bodyOf(await tenant.api.get('/v1/event-types/dui.checked')).schema).toEqual(schema);
  const { data } = bodyOf(await tenant.api.get('/v1/event-types?limit=250'));
  expect(data.find(({ type }) => type === 'dui.checked')).toMatchObject({
    schema: null,
    schema_omitted: true,
  });
  const broken = { properties: { ...schema.properties, last: { type: 'text' } } };
  expectInvalid(await put('dui.checked', { schema: broken }), 'schema.properties.last.type');
});

test('a shipped schema can be made binding as it is', async () => {
  const tenant = await aviso.tenant();
  const { sample } = bodyOf(await put('documento.sellado', { binding: true }));
  await tenant.publish({ type: 'documento.sellado', data: sample });
  expectInvalid(
    await aviso.admin.post('/v1/events', tenant.event({ type: 'documento.sellado' })),
    'data.codigoGeneracion',
  );
});

test('a pattern that matches no known type is accepted, with the nearest one', async () => {
  const { tenant, endpoint } = await aviso.customer({ events: ['invoice.*', ' invoice.canceled '] });
  const edit = async (fields) =>
    bodyOf(await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, fields)).warnings;

  expect(endpoint.warnings).toMatchObject([
    { pattern: 'invoice.canceled', message: expect.stringContaining('"invoice.cancelled"') },
  ]);
  expect(await edit({ events: ['document.*'] })).toMatchObject([{ suggestion: 'documento.*' }]);
  expect(await edit({ description: 'ERP' })).toBeUndefined();
  expect(await edit({ events: ['*', 'webhook.test', 'VERIFACTU.*'] })).toBeUndefined();
  const dte = await tenant.api.post('/api/v1/dte/webhooks', {
    url: endpoint.url,
    eventos: ['documento.selado'],
  });
  expect(bodyOf(dte, 201).warnings).toMatchObject([{ suggestion: 'documento.sellado' }]);
});

test('a filter that can never match is accepted, with a warning', async () => {
  const { tenant, endpoint } = await aviso.customer({
    events: ['invoice.issued'],
    filter: { totla: '1.00' },
  });
  const edit = async (fields) =>
    bodyOf(await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, fields)).warnings;

  expect(endpoint.warnings).toMatchObject([
    { code: 'unmatchable_filter', pattern: 'totla', suggestion: 'total' },
  ]);
  expect(await edit({ description: 'ERP' })).toBeUndefined();
  expect(
    await edit({ filter: { total: { gte: 1000 }, number: 7 }, events: ['verifactu.*'] }),
  ).toBeUndefined();
  const rounded = '{"filter": {"total": {"gt": 1000.0000000000000001}}}';
  expectInvalid(await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, rounded), 'filter');
  expect(await edit({ events: ['invoice.issued'] })).toMatchObject([{ pattern: 'number', suggestion: '' }]);
  expect(await edit({ events: ['invoice.issued', 'zzz.*'] })).toMatchObject([{ code: 'unknown_event_type' }]);
});

test("a template is previewed on a type's sample, or on given data with its digits kept", async () => {
  const { api } = await aviso.tenant();
  const link = bodyOf(await api.post('/v1/panel-links', {}), 201).url.split('token=')[1];
  const preview = (body) => aviso.anonymous.withKey(link).post('/v1/endpoints/preview', body);
  const template = { amount: '{{data.total}}', in: '{{environment}}' };

  expect(bodyOf(await preview({ template, type: 'invoice.issued' }))).toEqual({
    body: '{"amount":"168.00","in":"live"}',
    type: 'invoice.issued',
    profile: 'standard',
  });
  const given = `{"profile": "sudte", "template": ${JSON.stringify(template)}, "data": {"total": 1.50}}`;
  expect(bodyOf(await preview(given)).body).toBe('{"amount":1.50,"in":"01"}');
  bodyOf(await put('order.paid', '{"sample": {"total": 168.00}}'));
  expect(bodyOf(await preview({ template, type: 'order.paid' })).body).toContain('"amount":168.00');
  expect(JSON.parse(bodyOf(await preview({ chat: 'slack' })).body).text).toContain('*webhook.test*');
  expect(JSON.parse(bodyOf(await preview({ profile: 'dte' })).body)).toHaveProperty('datos.message');
  expectInvalid(await preview({ template, chat: 'teams' }), 'template');
  expectInvalid(await preview({ type: 'no.sample' }), 'type');
});
