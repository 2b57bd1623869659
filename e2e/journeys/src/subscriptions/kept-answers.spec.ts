import { bodyOf, eventually, expectProblem, useInstallation } from '@aviso/harness';

const url = 'http://127.0.0.1:9/hooks';
const aviso = useInstallation({ layout: [['subscriptions'], ['subscriptions']] });

const keyed = (api, key = 'k') => api.with({ 'idempotency-key': key });
const create = async (api, body = { url }) => bodyOf(await keyed(api).post('/v1/endpoints', body), 201);
const expire = ({ id }) =>
  aviso.database.query(
    `UPDATE idempotency.answers SET expires_at = now() - interval '1 minute' WHERE tenant_id = $1`,
    [id],
  );

it.each(['/v1/endpoints', '/api/v1/dte/webhooks', '/v1/webhook-endpoints', '/api/v1/webhook-endpoints'])(
  'makes one endpoint, and gives one answer, for twenty concurrent requests to %s on two replicas',
  async (route) => {
    const tenant = await aviso.tenant();
    const api = keyed(tenant.api);

    const answers = await Promise.all(
      aviso.processes.flatMap((replica) =>
        Array.from({ length: 10 }, () => api.at(replica).post(route, { url })),
      ),
    );

    const [first, ...others] = answers.map((answer) => bodyOf(answer, 201));
    expect(others).toEqual(Array(19).fill(first));
    expect(first.secret ?? first.secreto).toMatch(/^whsec_/);
    expect(bodyOf(await tenant.api.get('/v1/endpoints')).data).toHaveLength(1);
  },
);

it('replays the same JSON however it is typed, and refuses another body', async () => {
  const { api } = await aviso.tenant();
  const first = await create(api, { url, events: ['a'] });
  expect(await create(api, `\uFEFF{\r\n "events": [ "a" ], "url": "${url}"}`)).toEqual(first);
  expectProblem(await keyed(api).post('/v1/endpoints', { url, events: ['b'] }), 409);
});

it('replays an edit and a delete that have the same key, on either replica', async () => {
  const { api } = await aviso.tenant();
  const path = `/v1/endpoints/${(await create(api)).id}`;
  const replicas = aviso.processes.map((replica) => keyed(api).at(replica));

  for (const replica of replicas)
    expect(bodyOf(await replica.with({ 'if-match': '"1"' }).patch(path, { ordered: true })).version).toBe(2);
  expectProblem(await api.with({ 'if-match': '"1"' }).delete(path), 412);
  for (const replica of replicas) bodyOf(await replica.delete(path), 204);
  expectProblem(await api.get(path), 404);
});

it('replays after the name has come to lead somewhere forbidden', async () => {
  const { api } = await aviso.tenant();
  aviso.dns.zone.set('erp.test', { a: ['127.0.0.1'] });
  const first = await create(api, { url: 'http://erp.test/' });
  aviso.dns.zone.set('erp.test', { a: ['127.0.0.2'] });
  await eventually(async () =>
    expectProblem(await api.post('/v1/endpoints', { url: 'http://erp.test/' }), 422),
  );
  expect(await create(api, { url: 'http://erp.test/' })).toEqual(first);
});

it('keeps tenants, environments, routes and resources apart', async () => {
  const live = await aviso.tenant();
  const others = [await aviso.tenant({ id: live.id, environment: 'test' }), await aviso.tenant()];
  const made = await Promise.all([live, ...others].map(({ api }) => create(api)));
  made.push(bodyOf(await keyed(live.api).post('/v1/webhook-endpoints', { url }), 201));
  expect(new Set(made.map(({ id }) => id)).size).toBe(4);

  const sibling = await live.createEndpoint({ url });
  const roll = async ({ id }) => bodyOf(await keyed(live.api).post(`/v1/endpoints/${id}/roll-secret`)).secret;
  const secret = await roll(made[0]);
  expect(await roll(sibling)).not.toBe(secret);
  expect(await roll(made[0])).toBe(secret);
});

it('frees a key when its request fails, its resource is deleted or its day is over', async () => {
  const tenant = await aviso.tenant();
  expectProblem(await keyed(tenant.api).post('/v1/endpoints', { url: 'https://10.0.0.1/' }), 422);
  expectProblem(await keyed(tenant.api).post('/v1/endpoints', { url, profile: 'unheard-of' }), 422);
  const first = await create(tenant.api);
  bodyOf(await tenant.api.delete(`/v1/endpoints/${first.id}`), 204);
  const second = await create(tenant.api);
  await expire(tenant);
  const third = await create(tenant.api);
  expect(new Set([first.id, second.id, third.id]).size).toBe(3);
  expect(await create(tenant.api)).toEqual(third);
});

it('never replays to a tenant what only the admin could ask for', async () => {
  const { admin, api } = await aviso.tenant();
  const body = { url, profile: 'dte', secret: 'from the old system' };
  await create(admin, body);
  expectProblem(await keyed(api).post('/v1/endpoints', body), 403);
  expectProblem(await keyed(api).post('/v1/endpoints', { url }), 403);
});

it('gives one test event and one API key for a repeat', async () => {
  const tenant = await aviso.tenant();
  const { id } = await tenant.createEndpoint({ url });
  const test = async () => bodyOf(await keyed(tenant.api).post(`/v1/endpoints/${id}/test`), 202);
  expect(await test()).toEqual(await test());

  const makeKey = async () =>
    bodyOf(await keyed(aviso.admin).post('/v1/keys', { scopes: ['events:publish'] }), 201);
  const key = await makeKey();
  expect(await makeKey()).toEqual(key);
  bodyOf(await aviso.admin.delete(`/v1/keys/${key.id}`), 204);
  expect((await makeKey()).id).not.toBe(key.id);
});

it('purges answers that have expired, and no others', async () => {
  const [stale, fresh] = [await aviso.tenant(), await aviso.tenant()];
  await Promise.all([create(stale.api), create(fresh.api)]);
  await expire(stale);
  await aviso.processes[1].restart();

  const sql = 'SELECT tenant_id FROM idempotency.answers WHERE tenant_id = ANY ($1)';
  await eventually(async () =>
    expect(await aviso.database.query(sql, [[stale.id, fresh.id]])).toEqual([{ tenant_id: fresh.id }]),
  );
});
