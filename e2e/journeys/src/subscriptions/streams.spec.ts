import { bodyOf, eventually, expectProblem, useInstallation } from '@aviso/harness';

const url = 'http://127.0.0.1:9/hooks';

const aviso = useInstallation({ layout: [['subscriptions'], ['subscriptions']] });

const onReplica = (api, turn) => api.at(aviso.replicas('subscriptions')[turn % 2]);
const changesOf = async ({ api }, id) => bodyOf(await api.get(`/v1/endpoints/${id}/changes?limit=250`)).data;
const recordsOf = async (id, count) =>
  (await aviso.topics.find('subscriptions', id, { count })).map(
    ({ bytes }) => bytes && JSON.parse(`${bytes}`),
  );

it('applies every one of many concurrent edits, on two replicas', async () => {
  const tenant = await aviso.tenant();
  const { id } = await tenant.createEndpoint({ url });
  const edits = Array.from({ length: 20 }, (_, turn) =>
    onReplica(tenant.api, turn).patch(`/v1/endpoints/${id}`, { description: `${turn}` }),
  );
  expect((await Promise.all(edits)).map(({ status }) => status)).toEqual(Array(20).fill(200));

  const versions = Array.from({ length: 21 }, (_, index) => index + 1);
  expect((await changesOf(tenant, id)).map(({ version }) => version)).toEqual(versions);
  expect((await recordsOf(id, 21)).map(({ version }) => version)).toEqual(versions);
});

it('disables on command, past records that are stale or unreadable', async () => {
  const tenant = await aviso.tenant();
  const { id } = await tenant.createEndpoint({ url });
  bodyOf(await tenant.api.patch(`/v1/endpoints/${id}`, { url: `${url}?v=2` }));
  const command = { command: 'disable_endpoint', endpoint_id: id };
  const records = [
    '{"command":',
    null,
    { ...command, endpoint_id: 'a\0b', reason: 'gone', epoch: 1 },
    { ...command, reason: 'gone', epoch: 1 },
    { ...command, reason: 'failing', epoch: 2 },
  ];
  await aviso.topics.produce('subscriptions.commands', records, { key: id });

  await eventually(async () =>
    expect(await changesOf(tenant, id)).toMatchObject([
      { type: 'created' },
      { type: 'edited', data: { url } },
      { type: 'disabled', actor: 'system', data: { reason: 'failing' } },
    ]),
  );
});

it('keeps credentials out of the database, the topic, the changes and the log', async () => {
  const tenant = await aviso.tenant();
  const api = tenant.api.with({ 'idempotency-key': 'sealed' });
  const request = { url: `${url}?token=query-credential`, headers: { 'X-Token': 'header-credential' } };
  const { id, secret } = bodyOf(await api.post('/v1/endpoints', request), 201);
  const rolled = bodyOf(await api.post(`/v1/endpoints/${id}/roll-secret`));

  const everything = JSON.stringify([
    await aviso.database.dump(),
    await recordsOf(id, 2),
    await changesOf(tenant, id),
    aviso.processes.map(({ output }) => output),
  ]);
  for (const hidden of ['query-credential', 'header-credential', secret, rolled.secret, tenant.key]) {
    expect(everything).not.toContain(hidden);
  }
});

it('erases a tenant, and no other', async () => {
  const [tenant, neighbour] = [await aviso.tenant(), await aviso.tenant()];
  const kept = await neighbour.createEndpoint({ url });
  const { id } = bodyOf(
    await tenant.api.with({ 'idempotency-key': 'k' }).post('/v1/endpoints', { url }),
    201,
  );

  bodyOf(await aviso.admin.delete(`/v1/tenants/${tenant.id}`), 202);

  expectProblem(await tenant.api.get('/v1/endpoints'), 401);
  expect((await recordsOf(id, 2)).at(-1)).toBeNull();
  await eventually(async () =>
    expect(await aviso.database.dump({ without: 'audit.entries' })).not.toContain(id),
  );
  expect(await aviso.database.dump({ without: 'audit.entries' })).not.toContain(tenant.id);
  bodyOf(await neighbour.api.get(`/v1/endpoints/${kept.id}`));
});
