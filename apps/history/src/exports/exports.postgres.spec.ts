import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { hashKey } from '@aviso/access';
import { LIMITS } from '@aviso/contracts';
import { expectInvalid, expectProblem } from '@aviso/harness/problems';
import { detachFeeds } from '@aviso/ledger-core';
import { DELIVERED, RETRY_IN_AN_HOUR } from '@aviso/ledger-history/test';
import { bodyOf, eventually } from '@aviso/testbed';
import { useHistory } from '../../test/use-history';

const history = useHistory();
const PATH = '/v1/exports/deliveries';
const query = (sql, values = []) => history.ledger.database.orm.query(sql, values);
const rowsIn = (lines) => lines.match(/.+/g).map((line) => JSON.parse(line));

test("a row has the URL and answer of its delivery's last attempt", async () => {
  const { realm, api } = history.newRealm();
  const endpoint = await realm.addEndpoint();
  const [first] = await realm.publish({ subject: 'Muñoz', to: [endpoint] });
  await realm.attempt(endpoint, RETRY_IN_AN_HOUR);
  await history.ledger.advance(3_600_000);
  const now = new Date(history.clock.nowMs()).toISOString();
  await realm.attempt(endpoint, DELIVERED, { startedAtMs: history.clock.nowMs() });
  const [second] = await realm.publish({ to: [endpoint] });
  await query(`UPDATE subscriptions.endpoints SET url_without_query = 'https://new.test/' WHERE id = $1`, [
    endpoint.id,
  ]);

  const answer = await api.get(`${PATH}?format=jsonl`);

  const { id, created_at } = bodyOf(await api.get('/v1/deliveries')).data[1];
  expect(rowsIn(answer.text)).toEqual([
    {
      ...{ created_at, delivery_id: id, event_id: first, subject: 'Muñoz', type: 'invoice.issued' },
      ...{ endpoint_id: endpoint.id, url: 'https://erp.test/hook', status: 'delivered', reason: null },
      ...{ attempt_count: 2, status_code: 200, error: null, last_attempt_at: now, delivered_at: now },
      origin_tenant_id: null,
    },
    expect.objectContaining({ event_id: second, status: 'pending', url: null, delivered_at: null }),
  ]);
});

test('a tenant with no history gets a CSV of only the head', async () => {
  const { realm, api } = history.newRealm();

  expect(await api.get(PATH)).toMatchObject({
    status: 200,
    headers: {
      'content-type': 'text/csv; charset=utf-8',
      'content-disposition': `attachment; filename="deliveries-${realm.tenantId}-live.csv"`,
    },
    text: expect.stringMatching(/^created_at,[\w,]+\r\n$/),
  });
});

test.each([
  ['format=xlsx', 'format'],
  ['format=jsonl&excel=comma', 'excel'],
  ['since=yesterday', 'since'],
  ['limit=5', 'limit'],
])('%s is refused', async (parameters, field) => {
  expectInvalid(await history.newRealm().api.get(`${PATH}?${parameters}`), field);
});

describe('a long export', () => {
  /** With its long subjects, the export is several times what the system's buffers hold. */
  const ROWS = 12_000;
  let realm, api, key;
  const responses = [];

  beforeAll(async () => {
    ({ realm, api } = history.newRealm());
    const endpoints = await Promise.all(Array.from({ length: 20 }, () => realm.addEndpoint()));
    await realm.publish(...Array(ROWS / 20).fill({ subject: '𝒳'.repeat(255), to: endpoints }));
  });
  beforeEach(async () => {
    key = `sk_live_${Math.random()}`;
    await query(
      `INSERT INTO subscriptions.keys (id, key_sha256, tenant_id, environment, scopes, created_at)
       VALUES ($1, $1, $2, 'live', '{webhooks:read}', now())`,
      [hashKey(key), realm.tenantId],
    );
  });
  afterEach(() => responses.splice(0).forEach((response) => response.destroy()));

  /** Starts one, and reads none of it. */
  async function start() {
    const headers = { authorization: `Bearer ${key}` };
    const [response] = await once(get(`${history.url()}${PATH}?format=jsonl`, { headers }), 'response');
    responses.push(response);
    return response;
  }

  async function endOfCut(response) {
    let end = '';
    response.on('data', (bytes) => (end = (end + bytes).slice(-100)));
    await expect(once(response, 'end')).rejects.toThrow('aborted');
    return end.split('\n').at(-1);
  }

  test('that nobody reads holds nothing in PostgreSQL, and delays no request', async () => {
    for (let count = 0; count < LIMITS.exportsPerTenant; count++) await start();

    expectProblem(await api.get(PATH), 429, 'too_many_exports');
    bodyOf(await api.get('/v1/deliveries'));
    bodyOf(await history.newRealm().api.get(PATH));
    await eventually(async () =>
      expect(
        await query(`SELECT query FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
                     AND backend_type = 'client backend' AND (state <> 'idle' OR backend_xmin IS NOT NULL)`),
      ).toEqual([]),
    );

    responses.pop().destroy();
    await eventually(async () => bodyOf(await api.get(`${PATH}?status=failed`)));
    expect(new Set(rowsIn(await text(responses[0])).map((row) => row.delivery_id)).size).toBe(ROWS);
  });

  test('is refused over HTTP/1.0, which could not show a cut', async () => {
    const socket = connect(Number(new URL(history.url()).port), '127.0.0.1');
    socket.write(`GET ${PATH} HTTP/1.0\r\nAuthorization: Bearer ${key}\r\n\r\n`);

    expect(await text(socket)).toMatch(/^HTTP\/1.1 400 .*needs HTTP\/1.1/s);
  });

  test('is cut short when its key is revoked', async () => {
    const response = await start();
    await query('DELETE FROM subscriptions.keys WHERE id = $1', [hashKey(key)]);

    expect(await endOfCut(response)).toBe('{INCOMPLETE EXPORT (unauthenticated)');
  });

  test('is cut short when its tenant is erased', async () => {
    const response = await start();
    await detachFeeds(history.ledger.database, realm.tenantId);

    expect(await endOfCut(response)).toBe('{INCOMPLETE EXPORT (not_found)');
  });
});
