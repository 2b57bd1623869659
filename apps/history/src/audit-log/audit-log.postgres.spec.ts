import { randomUUID } from 'node:crypto';
import { hashKey } from '@aviso/access';
import { addAuditEntries } from '@aviso/audit-log';
import { expectProblem } from '@aviso/harness/problems';
import { DELIVERED } from '@aviso/ledger-history/test';
import { lockAccess } from '@aviso/directory';
import { unprepared } from '@aviso/postgres';
import { bodyOf, eventually } from '@aviso/testbed';
import { useHistory } from '../../test/use-history';

const history = useHistory();
const { ledger } = history;
const READER = ['webhooks:read', 'events:read'];
const NOTE_ERASURE = unprepared(
  `INSERT INTO subscriptions.erasures VALUES (sha256(convert_to($1, 'UTF8')), now())`,
);

/** A realm with one document that was delivered and sealed, and the means to call for it with a new key. */
async function scene() {
  const { realm, api } = history.newRealm();
  const endpoint = await realm.addEndpoint();
  await realm.publish({ subject: 'DTE-1', data: '{"total": 168.00}', to: [endpoint] });
  await realm.attempt(endpoint, DELIVERED, { excerpt: Buffer.from('Got 168.00') });
  await realm.seal();
  const [{ id }] = await realm.deliveries();
  const { tenantId } = realm;

  async function withKey(columns) {
    const key = randomUUID();
    const row = {
      id: `key_${key}`,
      key_sha256: hashKey(key),
      scopes: [],
      created_at: new Date(),
      ...columns,
    };
    await ledger.database.orm.query(
      'INSERT INTO subscriptions.keys SELECT * FROM json_populate_record(NULL::subscriptions.keys, $1)',
      [JSON.stringify(row)],
    );
    return api.withKey(key);
  }
  const own = (columns = {}) =>
    withKey({ tenant_id: tenantId, environment: 'live', scopes: READER, ...columns });
  return {
    tenantId,
    api,
    id,
    withKey,
    own,
    link: (columns) => own({ expires_at: '2100-01-01T00:00:00Z', maker_id: 'key_maker', ...columns }),
    entries: async () => bodyOf(await history.admin().get(`/v1/audit?tenant_id=${tenantId}`)).data,
  };
}

const add = (...entries) =>
  addAuditEntries(
    ledger.database,
    entries.map((entry) => ({
      actor: { kind: 'admin', id: 'admin' },
      action: 'endpoint.edited',
      environment: 'live',
      ...entry,
    })),
  );
const targetsAt = async (api, query = '') =>
  bodyOf(await api.get(`/v1/audit?${query}`)).data.map(({ target }) => target);

describe('a payload that is read', () => {
  test("has an entry if staff or their link read it, which names the link's user and its maker", async () => {
    const { id, tenantId, withKey, link, entries } = await scene();
    const support = { role: 'support', name: 'Support desk' };

    bodyOf(await (await withKey(support)).get('/v1/evidence/receipts?subject=DTE-1'));
    bodyOf(await (await link({ ...support, link_user: 'Till 3' })).get(`/v1/deliveries/${id}`));

    const shared = { tenant_id: tenantId, environment: 'live', actor_role: 'support' };
    expect(await entries()).toMatchObject([
      {
        ...shared,
        action: 'delivery.read',
        target: id,
        actor: 'Till 3',
        actor_kind: 'panel_link',
        actor_id: 'key_maker',
        made_by: 'Support desk',
      },
      {
        ...shared,
        action: 'receipts.read',
        target: 'DTE-1',
        details: { count: 1 },
        actor: 'Support desk',
        made_by: null,
      },
    ]);
  });

  test("has one if it is only in a receiver's answer, read by a link that is not given the data", async () => {
    const { id, link, entries } = await scene();
    const narrow = await link({ role: 'support', scopes: ['webhooks:read'] });

    const { data, attempts } = bodyOf(await narrow.get(`/v1/deliveries/${id}`));

    expect([data, attempts[0].response_excerpt]).toEqual([undefined, 'Got 168.00']);
    expect(await entries()).toMatchObject([{ action: 'delivery.read', target: id }]);
  });

  test('has none if the tenant read it, or if the answer held no payload', async () => {
    const { id, api, withKey, own, link, entries } = await scene();

    for (const tenant of [await own(), await link({})]) bodyOf(await tenant.get(`/v1/deliveries/${id}`));
    bodyOf(await (await withKey({ role: 'viewer' })).get(`/v1/deliveries/${id}`));
    bodyOf(await api.get('/v1/feed?types=no.such'));
    bodyOf(await api.get('/v1/evidence/receipts?subject=DTE-1&bodies=omit'));
    expectProblem(await api.get('/v1/subjects/DTE-2'), 404);

    expect(await entries()).toEqual([]);
  });

  test('has nothing in its entry of a query that its route does not take', async () => {
    const { api, entries } = await scene();
    const [{ id }] = bodyOf(await api.get('/v1/feed')).data;

    bodyOf(await api.get(`/v1/feed/${id}?origin_tenant_id=any%20text%00`));

    expect((await entries()).map(({ action, details }) => [action, details])).toEqual([
      ['event.read', {}],
      ['feed.read', {}],
    ]);
  });

  test('has one entry for each actor and quarter of an hour', async () => {
    const { id, link, entries } = await scene();
    const [first, second] = [
      await link({ role: 'support', link_user: 'Till 1' }),
      await link({ role: 'support', link_user: 'Till 2' }),
    ];

    for (const reader of [first, first, second]) bodyOf(await reader.get(`/v1/deliveries/${id}`));
    await ledger.advance(15 * 60_000 + 1);
    bodyOf(await first.get(`/v1/deliveries/${id}`));

    expect((await entries()).map(({ actor }) => actor)).toEqual(['Till 1', 'Till 2', 'Till 1']);
  });

  test('is withheld if its tenant is erased during the read', async () => {
    const { id, api, tenantId, entries } = await scene();
    let answer;
    await ledger.database.transaction(async (erasure) => {
      await lockAccess(erasure, tenantId);
      await erasure.run(NOTE_ERASURE, [tenantId]);
      answer = api.get(`/v1/deliveries/${id}`);
      const waiting = `SELECT FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()`;
      await eventually(async () => expect(await ledger.database.orm.query(waiting)).toHaveLength(1));
    });

    expectProblem(await answer, 404);
    expect(await entries()).toEqual([]);
  });
});

describe('the log', () => {
  test("gives a tenant its own environment's part since it was last erased, and an admin all", async () => {
    const { tenantId, api, own } = await scene();
    const tenant = await own();
    await add({ tenantId, target: 'former' });
    await ledger.database.run(NOTE_ERASURE, [tenantId]);
    await ledger.advance(1);
    await add(
      { tenantId, target: 'own' },
      { tenantId, environment: 'test', target: 'test' },
      { tenantId, environment: null, target: 'settings' },
      { tenantId: 'neighbour', target: 'theirs' },
    );

    for (const query of ['', 'since=2000-01-01T00:00:00Z', `tenant_id=${tenantId}`])
      expect(await targetsAt(tenant, query)).toEqual(['own']);
    for (const query of ['tenant_id=neighbour', 'environment=test', 'target=former'])
      expect(await targetsAt(tenant, query)).toEqual([]);
    expect(await targetsAt(api)).toEqual(['own']);
    expect(await targetsAt(history.admin(), `tenant_id=${tenantId}`)).toEqual([
      'settings',
      'test',
      'own',
      'former',
    ]);
  });

  test('is paged without a gap or a repeat, also among entries of one millisecond', async () => {
    const targets = ['a', 'b', 'c', 'd', 'e'];
    await add(...targets.map((target) => ({ tenantId: 'paged', target })));

    const seen = [];
    for (let cursor = ''; cursor !== undefined;) {
      const page = bodyOf(await history.admin().get(`/v1/audit?tenant_id=paged&limit=2${cursor}`));
      seen.push(...page.data.map(({ target }) => target));
      cursor = page.next_cursor ? `&cursor=${page.next_cursor}` : undefined;
      await add({ tenantId: 'paged', target: 'newer' });
    }

    expect(seen).toEqual(targets.reverse());
  });

  test('is filtered from `since` and up to `until`', async () => {
    const times = [];
    for (const target of ['a', 'b', 'c']) {
      await ledger.advance(1_000);
      times.push(new Date(history.clock.nowMs()).toISOString());
      await add({ tenantId: 'timed', target });
    }
    expect(await targetsAt(history.admin(), `tenant_id=timed&since=${times[1]}&until=${times[2]}`)).toEqual([
      'b',
    ]);
  });
});
