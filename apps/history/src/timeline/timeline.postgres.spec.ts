import { readMatchingHistory } from '@aviso/directory';
import { expectInvalid } from '@aviso/harness/problems';
import { DELIVERED, FAILED } from '@aviso/ledger-history/test';
import { bodyOf } from '@aviso/testbed';
import { useHistory } from '../../test/use-history';

const { clock, ledger, newRealm } = useHistory();
let realm, api;

beforeEach(() => ({ realm, api } = newRealm()));

/** Appends to an endpoint's stream, as the subscriptions service does, a second away from whatever else happens. */
async function change({ id }, type, data = {}) {
  await ledger.advance(1_000);
  await ledger.database.orm.query(
    `INSERT INTO subscriptions.events
     SELECT $1::text, count(*) + 1, $2, $3, 1, $4, 'admin', $5 FROM subscriptions.events WHERE stream_id = $1`,
    [id, realm.tenantId, type, JSON.stringify(data), new Date(clock.nowMs())],
  );
  await ledger.advance(1_000);
}

async function create(settings = {}, environment = 'live') {
  const endpoint = await realm.addEndpoint({ environment });
  await change(endpoint, 'created', { identity: { environment }, settings });
  return endpoint;
}

const read = async (query) => bodyOf(await api.get(`/v1/timeline?${new URLSearchParams(query)}`));

test('an event that was not sent has the reason that held when it was accepted', async () => {
  const publish = (fields = {}) => realm.publish({ subject: 'doc', data: { total: 5 }, ...fields });
  await create({}, 'test');
  await publish();
  const endpoint = await create({ events: ['report.*'] });
  await publish();
  await change(endpoint, 'edited', { events: ['invoice.*'], filter: { total: { gt: 10 } } });
  await publish();
  await change(endpoint, 'disabled');
  await publish();
  await change(endpoint, 'edited', { filter: null });
  await publish();
  await publish({ kind: 'silent' });
  await change(endpoint, 'enabled');
  await publish();
  await change(endpoint, 'deleted');
  await publish();

  const { data } = await read({ subject: 'doc' });

  expect(data.reverse().map(({ unsent }) => unsent.map(({ reason }) => reason).join())).toEqual([
    '',
    'type_not_matched',
    'filter_not_matched',
    'filter_not_matched',
    'endpoint_disabled',
    '',
    'unknown',
    '',
  ]);
});

test('an event that one endpoint got still names the disabled one', async () => {
  const [working, disabled] = [await create(), await create()];
  await change(disabled, 'disabled');
  const [event_id] = await realm.publish({ to: [working] });
  await change(disabled, 'enabled');

  expect((await read({ event_id })).data).toMatchObject([
    {
      deliveries: [{ endpoint_id: working.id }],
      unsent: [{ endpoint_id: disabled.id, reason: 'endpoint_disabled' }],
    },
  ]);
});

test('the latest event comes first behind any number of older ones, and every delivery is there', async () => {
  const to = await Promise.all(Array.from({ length: 12 }, () => realm.addEndpoint()));
  const [latest] = await realm.publish({ subject: '..', to, occurredAtMs: 1_000 });
  const older = await realm.publish(...Array(30).fill({ subject: '..', to, occurredAtMs: -1_000 }));

  const first = await read({ subject: '..' });
  const second = await read({ subject: '..', cursor: first.next_cursor });

  const events = [...first.data, ...second.data];
  expect(events.map(({ id }) => id)).toEqual([latest, ...older.reverse()]);
  expect(events.map(({ deliveries }) => deliveries.length)).toEqual(Array(31).fill(12));
  expect(bodyOf(await api.get('/v1/subjects?subject=..')).data).toMatchObject([{ id: latest }]);
  expect(bodyOf(await api.get('/v1/subjects?subject=.')).data).toEqual([]);
});

test('a delivery whose resend fails still says when it arrived', async () => {
  const endpoint = await create();
  const [event_id] = await realm.publish({ to: [endpoint] });
  const delivery = async () => (await read({ event_id })).data[0].deliveries[0];
  const { id, delivered_at, created_at } = await delivery();
  expect(delivered_at).toBeNull();

  await realm.attempt(endpoint, DELIVERED);
  bodyOf(await api.post(`/v1/deliveries/${id}/resend`), 202);
  await realm.attempt(endpoint, FAILED, { startedAtMs: clock.nowMs() + 5_000 });

  expect(await delivery()).toMatchObject({ status: 'failed', delivered_at: created_at });
});

test("the reasons are found without reading other tenants' endpoints", async () => {
  await create();
  await ledger.database.orm.query(
    `INSERT INTO subscriptions.events
     SELECT 'ep_other_' || n, 1, 'other_' || n, 'created', 1, '{"identity": {"environment": "live"}}', 'admin', '2020-01-01Z'
     FROM generate_series(1, 5000) n;
     ANALYZE subscriptions.events`,
  );
  const now = new Date(clock.nowMs());

  const { result, rowsRead } = await ledger.measure(
    (session) => readMatchingHistory(session, realm, { from: now, through: now }),
    'unitOfWork',
  );

  expect(result).toHaveLength(1);
  expect(rowsRead).toBeLessThan(100);
});

test('it needs a subject or an event', async () => {
  expectInvalid(await api.get('/v1/timeline'), 'subject');
});

test('the search tells what a pasted text is the id of', async () => {
  const uuid = '0b9f6c1e-7a44-4d0e-9c3b-5f2a8d7e6c10';
  const code = 'A1B2C3D4-0000-4000-8000-00000000ABCD';
  await realm.publish({ id: uuid, subject: code, to: [await create()] }, { id: 'evt_7', subject: 'evt_7' });
  const [{ id }] = await realm.deliveries();

  for (const [text, ...found] of [
    [` ${uuid.toUpperCase()}\u00A0`, `event ${uuid}`],
    [code.toLowerCase().replaceAll('-', ' - '), `subject ${code}`],
    [`\u200B${id.toUpperCase()}\n`, `delivery ${id}`],
    ['evt_7 ', 'subject evt_7', 'event evt_7'],
    ['EVT_7'],
    ['%'],
  ]) {
    const { data } = bodyOf(await api.get(`/v1/search?${new URLSearchParams({ q: text })}`));
    expect(data.map((match) => `${match.kind} ${match.id}`)).toEqual(found);
  }
  expect(bodyOf(await api.get(`/v1/search?q=${uuid}`)).data).toEqual([
    { kind: 'event', id: uuid, tenant_id: realm.tenantId, environment: realm.environment },
  ]);
  expect(bodyOf(await newRealm().api.get(`/v1/search?q=${uuid}`)).data).toEqual([]);
  expect(bodyOf(await api.get(`/v1/deliveries?id=${id}`)).data).toMatchObject([{ id }]);
  expect(bodyOf(await api.get('/v1/deliveries?id=nonsense')).data).toEqual([]);
});
