import { expectInvalid } from '@aviso/harness/problems';
import { DELIVERED, FAILED, RETRY_IN_AN_HOUR } from '@aviso/ledger-history/test';
import { bodyOf } from '@aviso/testbed';
import { useHistory } from '../../test/use-history';

const { admin, clock, ledger, newRealm } = useHistory();
const sql = (text, ...values) => ledger.database.orm.query(text, values);
const list = async (query = '') => bodyOf(await admin().get(`/v1/failing-endpoints?${query}`));
const idsOf = async (query) => (await list(query)).data.map(({ endpoint_id }) => endpoint_id);

/** An endpoint of a new tenant, and ways to give it attempts and to read how it stands. */
async function scene({ environment = 'live', ...columns } = {}) {
  const { realm, api } = newRealm();
  Object.assign(realm, { environment });
  const endpoint = await realm.addEndpoint({ environment, ...columns });
  return {
    id: endpoint.id,
    realm,
    async send(fate, fields = {}, count = 1) {
      await ledger.advance(1_000);
      await realm.publish(...Array(count).fill({ to: [endpoint] }));
      await realm.attempt(endpoint, fate, { startedAtMs: clock.nowMs(), ...fields });
    },
    move: () => sql('UPDATE subscriptions.endpoints SET epoch = epoch + 1 WHERE id = $1', endpoint.id),
    stats: async () => bodyOf(await api.get('/v1/stats')).data[0],
  };
}

beforeEach(() => sql('DELETE FROM ledger.failing_endpoints'));

test('the stats of a failing endpoint give the cause, and what became of its latest deliveries', async () => {
  const { send, stats, realm } = await scene();
  await send(DELIVERED, {}, 10);
  expect(await stats()).toMatchObject({ last_failure: null, recent_statuses: [], untried: false });
  await send(RETRY_IN_AN_HOUR, { statusCode: 422 });

  const [{ id }] = await realm.deliveries();
  expect(await stats()).toMatchObject({
    last_failure: { delivery_id: id, status_code: 422, error: null },
    recent_statuses: ['pending', ...Array(10).fill('delivered')],
  });
});

test('neither failures nor successes at a former URL speak for the present one', async () => {
  const { send, stats, move } = await scene();
  await send(FAILED, { statusCode: 404 });
  await move();
  expect(await stats()).toMatchObject({ failing_since: null, last_failure: null, untried: true });
  expect(await idsOf('')).toEqual([]);

  await send(FAILED, { statusCode: 401, epoch: 1 });
  expect(await stats()).toMatchObject({ last_failure: { status_code: 401 }, untried: false });
  await send(DELIVERED, { epoch: 1 });
  await move();
  expect(await stats()).toMatchObject({ failing_since: null, untried: true });
});

test.each([FAILED, RETRY_IN_AN_HOUR])(
  'the cause is found where an older release wrote a $status outcome',
  async (fate) => {
    await (await scene()).send(fate, { statusCode: 503 });
    await sql('UPDATE ledger.failing_endpoints SET last_delivery_id = NULL');
    expect((await list()).data).toMatchObject([{ last_failure: { status_code: 503 } }]);
  },
);

test('live endpoints come first and then the newest outages, and paging holds while they go on failing', async () => {
  const scenes = [];
  for (const environment of ['live', 'test', 'live', 'test', 'test', 'test']) {
    scenes.push(await scene({ environment }));
    await scenes.at(-1).send(FAILED);
  }
  const tied = scenes.slice(4).map(({ id }) => id);
  await sql(
    `UPDATE ledger.failing_endpoints SET since = now() + interval '0.7 ms' WHERE endpoint_id = ANY ($1)`,
    tied,
  );

  const seen = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await list(`limit=1${cursor && `&cursor=${cursor}`}`);
    seen.push(page.data[0].endpoint_id);
    cursor = page.next_cursor;
    await scenes[1].send(FAILED);
  }
  expect(seen).toEqual([scenes[2].id, scenes[0].id, ...tied.sort(), scenes[3].id, scenes[1].id]);
  expectInvalid(await admin().get('/v1/failing-endpoints?cursor=bGl2ZSB4IHk'), 'cursor', 'next_cursor');
});

test("an earlier release's cursor starts the list again", async () => {
  const { id, send } = await scene();
  await send(FAILED);
  expect(await idsOf(`cursor=${Buffer.from(id).toString('base64url')}`)).toEqual([id]);
});

test('the list has names, and is filtered and searched', async () => {
  const erp = await scene({ description: 'Contabilidad' });
  const chat = await scene({
    environment: 'test',
    url_without_query: 'https://chat.test/T0/secret',
    chat: { text: 'Hi' },
  });
  await sql(`INSERT INTO subscriptions.tenants (id, name) VALUES ($1, 'ÓPTICA IBÁÑEZ')`, erp.realm.tenantId);
  await erp.send(FAILED);
  await chat.send(FAILED, { statusCode: null, error: 'timeout' });
  await chat.realm.disable(chat);

  expect((await list()).data).toMatchObject([
    { endpoint_name: 'Contabilidad', tenant_name: 'ÓPTICA IBÁÑEZ', last_failure: { status_code: 500 } },
    { endpoint_name: 'https://chat.test', tenant_name: null, last_failure: { error: 'timeout' } },
  ]);
  for (const query of ['environment=live', 'status=enabled', 'cause=5xx', 'search=optica+conta'])
    expect(await idsOf(query)).toEqual([erp.id]);
  for (const query of [
    'environment=test',
    'status=disabled',
    'cause=no_answer',
    `tenant_id=${chat.realm.tenantId}`,
  ])
    expect(await idsOf(query)).toEqual([chat.id]);
  expect(await idsOf('cause=4xx')).toEqual([]);
});
