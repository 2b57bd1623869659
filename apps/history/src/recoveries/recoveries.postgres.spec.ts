import { LIMITS } from '@aviso/contracts';
import { expectInvalid, expectProblem } from '@aviso/harness/problems';
import { DELIVERED } from '@aviso/ledger-history/test';
import { bodyOf } from '@aviso/testbed';
import { useHistory } from '../../test/use-history';

const DAY_MS = 86_400_000;
const { clock, ledger, newRealm } = useHistory();
let realm, api, endpoint;

const inMs = (ms) => new Date(clock.nowMs() + ms);
const start = (fields = {}, caller = api) =>
  caller.post('/v1/recoveries', { endpoint_id: endpoint.id, since: inMs(-1_000), ...fields });

beforeEach(async () => {
  ({ realm, api } = newRealm());
  endpoint = await realm.addEndpoint({ created_at: inMs(0) });
});

test('a recovery covers the events of its range, and only its own realm sees it', async () => {
  await realm.publish({}, {});

  const recovery = bodyOf(await start(), 202);

  expect(recovery).toMatchObject({ status: 'running', total: 2, scanned: 0, until: inMs(0).toISOString() });
  expect(bodyOf(await api.get(`/v1/recoveries/${recovery.id}`))).toEqual(recovery);
  expect(bodyOf(await start({ until: inMs(0) }), 202).total).toBe(0);
  expectProblem(await newRealm().api.get(`/v1/recoveries/${recovery.id}`), 404);
});

test('its range must run forwards, and start at most a minute from now', async () => {
  expectInvalid(await start({ until: inMs(-1_000) }), 'until');
  expectInvalid(await start({ since: inMs(60_001) }), 'since', 'future');
  bodyOf(await start({ since: inMs(60_000) }), 202);
});

test("it is refused for another realm's endpoint, a disabled one, and one that has too many", async () => {
  expectProblem(await start({}, newRealm().api), 404);
  for (let count = 0; count < LIMITS.recoveriesPerEndpoint; count++) bodyOf(await start(), 202);
  expect(bodyOf(await start(), 409).code).toBe('too_many_recoveries');
  await realm.disable(endpoint);
  expect(bodyOf(await start(), 409).code).toBe('endpoint_disabled');
});

test('with no `since` it starts at the first missed event, or at an earlier retry if it includes those', async () => {
  const startOf = async (fields = {}) => {
    const { since, total } = bodyOf(await start({ since: undefined, ...fields }), 202);
    return [since, total];
  };
  await realm.publish({ to: [endpoint] });
  await realm.attempt(endpoint, DELIVERED);
  await ledger.advance(1);
  const retriedAt = inMs(0).toISOString();
  await realm.publish({ to: [endpoint] });
  await realm.attempt(endpoint, { status: 'pending', waitMs: (3 * DAY_MS) / 2 });
  await ledger.advance(1);
  const missedAt = inMs(0).toISOString();
  expect(await startOf()).toEqual([missedAt, 0]);

  await realm.publish({}, {}, {});
  await ledger.advance(DAY_MS + 1);
  await realm.publish({});

  expect(bodyOf(await api.get('/v1/missed')).data).toEqual([
    { endpoint_id: endpoint.id, failed: 0, unsent: 4, since: missedAt, complete: true },
  ]);
  expect(await startOf()).toEqual([missedAt, 4]);
  expect(await startOf({ include_pending: true })).toEqual([retriedAt, 5]);
  expect(await startOf({ until: retriedAt })).toEqual([retriedAt, 0]);
});

test('nothing is missed before the first event, and no realm sees what another has missed', async () => {
  const missed = async (caller) => bodyOf(await caller.get(`/v1/missed?endpoint_id=${endpoint.id}`)).data;
  const other = newRealm();
  expect(await missed(api)).toMatchObject([{ failed: 0, unsent: 0, since: null, complete: true }]);
  await Promise.all([realm.publish({}), other.realm.publish({})]);
  expect(await missed(other.api)).toEqual([]);
});

test('recoveries are listed newest first, by endpoint and in pages', async () => {
  const other = await realm.addEndpoint();
  const ids = [];
  for (const { id } of [endpoint, other, endpoint])
    ids.push(bodyOf(await start({ endpoint_id: id }), 202).id);
  const list = async (query, caller = api) => bodyOf(await caller.get(`/v1/recoveries?${query}`));
  const idsOf = ({ data }) => data.map(({ id }) => id);

  const first = await list('limit=2');
  expect(idsOf(first)).toEqual([ids[2], ids[1]]);
  expect(await list(`cursor=${first.next_cursor}`)).toMatchObject({
    data: [{ id: ids[0] }],
    next_cursor: null,
  });
  expect(idsOf(await list(`endpoint_id=${other.id}&in_progress=true`))).toEqual([ids[1]]);
  expect(idsOf(await list('', newRealm().api))).toEqual([]);
});
