import { bodyOf, expectInvalid, expectProblem, PROFILES, useInstallation } from '@aviso/harness';

const aviso = useInstallation({ layout: [['subscriptions']] });
const url = 'https://erp.cliente.test/hooks';

describe('an endpoint', () => {
  test('is created with a secret that no read or edit holds', async () => {
    const tenant = await aviso.tenant({ environment: 'test' });
    const { secret, ...endpoint } = await tenant.createEndpoint({ url, events: [' invoice.* '] });
    const path = `/v1/endpoints/${endpoint.id}`;

    expect(secret).toMatch(/^whsec_([A-Za-z0-9]{4}){8,}$/);
    expect(endpoint).toMatchObject({
      url,
      events: ['invoice.*'],
      profile: 'standard',
      environment: 'test',
      status: 'enabled',
      disabled_reason: null,
      created_at: expect.stringMatching(/^\d{4}-\d\d-\d\dT.+Z$/),
    });
    expect(bodyOf(await tenant.api.get(path))).toEqual(endpoint);
    expect(bodyOf(await tenant.api.get('/v1/endpoints'))).toEqual({ data: [endpoint], next_cursor: null });
    expect(bodyOf(await tenant.api.patch(path, {}))).toEqual(endpoint);
  });

  test('has no change recorded when a client sends back what it read', async () => {
    const { api } = await aviso.tenant();
    const fields = {
      url: `${url}?token=1`,
      events: ['invoice.*'],
      description: 'Muñoz 🧾',
      retry_schedule: ['2s', '1m'],
      timeout_seconds: 5,
      ordered: true,
      filter: { emitter_id: ['emi_1', 'emi_2'], 'mh.code': 1 },
      headers: { 'X-Token': 'abc' },
      rate_limit: 10,
      max_concurrency: 2,
    };
    const path = `/v1/endpoints/${bodyOf(await api.post('/v1/endpoints', fields), 201).id}`;
    const endpoint = bodyOf(await api.get(path));
    const { id, environment, disabled_reason, created_at, ...editable } = endpoint;

    expect(endpoint).toMatchObject({ ...fields, headers: { 'X-Token': '********' } });
    expect(bodyOf(await api.patch(path, editable))).toEqual(endpoint);
    expect(bodyOf(await api.get(`${path}/changes`)).data).toHaveLength(1);
    expect(bodyOf(await api.patch(path, { rate_limit: null }))).toEqual({
      ...endpoint,
      rate_limit: null,
      version: 2,
    });
  });

  test('is disabled and enabled through its status', async () => {
    const tenant = await aviso.tenant();
    const path = `/v1/endpoints/${(await tenant.createEndpoint({ url })).id}`;
    const setStatus = async (status) => bodyOf(await tenant.api.patch(path, { status }));

    expect(await setStatus('disabled')).toMatchObject({ status: 'disabled', disabled_reason: 'manual' });
    expectProblem(await tenant.api.post(`${path}/test`), 409);
    expect(await setStatus('enabled')).toMatchObject({ status: 'enabled', disabled_reason: null });
  });

  test('is gone from every route once deleted', async () => {
    const tenant = await aviso.tenant();
    const path = `/v1/endpoints/${(await tenant.createEndpoint({ url })).id}`;

    expect(await tenant.api.delete(path)).toMatchObject({ status: 204, text: '' });

    expectProblem(await tenant.api.get(path), 404);
    expectProblem(await tenant.api.patch(path, { description: 'x' }), 404);
    expectProblem(await tenant.api.post(`${path}/roll-secret`), 404);
    expectProblem(await tenant.api.post(`${path}/test`), 404);
    expectProblem(await tenant.api.delete(path), 404);
    expect(bodyOf(await tenant.api.get('/v1/endpoints')).data).toEqual([]);
  });

  test('takes concurrent edits without losing one', async () => {
    const tenant = await aviso.tenant();
    const path = `/v1/endpoints/${(await tenant.createEndpoint({ url })).id}`;
    const edits = [
      { description: 'ERP' },
      { events: ['a.*'] },
      { timeout_seconds: 3 },
      { status: 'disabled' },
    ];

    const answers = await Promise.all(edits.map((edit) => tenant.api.patch(path, edit)));

    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
    expect(bodyOf(await tenant.api.get(path))).toMatchObject(Object.assign({}, ...edits));
  });

  test('has each change, and a tombstone, on the compacted topic', async () => {
    const tenant = await aviso.tenant();
    const { id } = await tenant.createEndpoint({ url });
    await aviso.topics.find('subscriptions', id);
    await tenant.api.patch(`/v1/endpoints/${id}`, { status: 'disabled' });
    await aviso.topics.find('subscriptions', id, { count: 2 });
    await tenant.api.delete(`/v1/endpoints/${id}`);

    const records = await aviso.topics.find('subscriptions', id, { count: 3 });

    expect(records.map(({ key, bytes }) => [key, bytes && JSON.parse(`${bytes}`)])).toMatchObject([
      [id, { id, tenant_id: tenant.id, url, status: 'enabled' }],
      [id, { id, status: 'disabled' }],
      [id, null],
    ]);
    const resource = {
      type: 2,
      name: aviso.topics.fullName('subscriptions'),
      configNames: ['cleanup.policy'],
    };
    const { resources } = await aviso.topics.administer((admin) =>
      admin.describeConfigs({ resources: [resource], includeSynonyms: false }),
    );
    expect(resources).toMatchObject([{ configEntries: [{ configValue: 'compact' }] }]);
  });
});

describe('profiles', () => {
  test("an endpoint that names none gets its tenant's default", async () => {
    const tenant = await aviso.tenant();
    bodyOf(await aviso.admin.put(`/v1/tenants/${tenant.id}`, { default_profile: 'sudte' }));

    expect(await tenant.createEndpoint({ url })).toMatchObject({ profile: 'sudte' });
    expect(await tenant.createEndpoint({ url, profile: 'dte' })).toMatchObject({ profile: 'dte' });
  });

  test.each(PROFILES)(
    'a %s secret can be rolled, and is revealed only if the profile allows',
    async (profile) => {
      const tenant = await aviso.tenant();
      const endpoint = await tenant.createEndpoint({ url, profile });

      const { secret } = bodyOf(await tenant.api.post(`/v1/endpoints/${endpoint.id}/roll-secret`));

      expect(secret).toMatch(/^whsec_/);
      expect(secret).not.toBe(endpoint.secret);
      expect(await tenant.api.get(`/v1/endpoints/${endpoint.id}/secret`)).toMatchObject(
        profile === 'dte' || profile === 'sudte' ? { status: 403 } : { status: 200, body: { secret } },
      );
    },
  );
});

describe('bad input', () => {
  test.each([
    ['no URL', { url: undefined }, 'url', 'required'],
    ['a long URL', { url: url.padEnd(2049, 'a') }, 'url', '2048'],
    ['a pattern with no dot', { events: ['invoice*'] }, 'events', '"invoice.*"'],
  ])('%s is refused by name, in a creation and in an edit', async (_, fields, field, hint) => {
    const tenant = await aviso.tenant();
    const { secret, ...endpoint } = await tenant.createEndpoint({ url });

    expectInvalid(await tenant.api.post('/v1/endpoints', { url, ...fields }), field, hint);
    if (hint !== 'required') {
      expectInvalid(await tenant.admin.patch(`/v1/endpoints/${endpoint.id}`, fields), field, hint);
    }
    expect(bodyOf(await tenant.api.get('/v1/endpoints')).data).toEqual([endpoint]);
  });

  test('values at the limits are accepted', async () => {
    const tenant = await aviso.tenant();
    const fields = {
      url: url.padEnd(2048, 'a'),
      description: '🧾'.repeat(500),
      events: Array.from({ length: 100 }, (_, n) => `type.${n}`),
      retry_schedule: ['1s', ...Array(29).fill('24h')],
    };

    expect(await tenant.createEndpoint(fields)).toMatchObject(fields);
  });

  test('an unreadable body, an unknown route and an odd id each get a problem document', async () => {
    const { api } = await aviso.tenant();

    expectProblem(await api.post('/v1/endpoints', '{"url": '), 400);
    expectProblem(await api.get('/v1/webhooks'), 404);
    expectProblem(await api.get('/v1/endpoints/%00'), 404);
  });

  test.each([
    ['limit=0', 'limit'],
    ['limit=251', 'limit'],
    ['limit=many', 'limit'],
    ['cursor=%3F', 'cursor'],
    ['page=2', 'page'],
  ])('a list with %s is refused', async (query, field) => {
    const { api } = await aviso.tenant();

    expectInvalid(await api.get(`/v1/endpoints?${query}`), field);
  });
});

test('a tenant has room for 100 endpoints in each environment, listed in pages', async () => {
  const tenant = await aviso.tenant();
  const answers = await Promise.all(
    Array.from({ length: 103 }, () => tenant.admin.post('/v1/endpoints', { url })),
  );
  const created = answers.filter(({ status }) => status === 201).map(({ body }) => body.id);
  expect(created).toHaveLength(100);
  answers.filter(({ status }) => status !== 201).forEach((answer) => expectProblem(answer, 409));

  const first = bodyOf(await tenant.api.get('/v1/endpoints'));
  const rest = bodyOf(await tenant.api.get(`/v1/endpoints?limit=250&cursor=${first.next_cursor}`));
  expect(first.data).toHaveLength(25);
  expect(rest.next_cursor).toBeNull();
  expect([...first.data, ...rest.data].map(({ id }) => id).sort()).toEqual(created.sort());

  await (await aviso.tenant({ id: tenant.id, environment: 'test' })).createEndpoint({ url });
  await tenant.api.delete(`/v1/endpoints/${created[0]}`);
  await tenant.createEndpoint({ url });
});
