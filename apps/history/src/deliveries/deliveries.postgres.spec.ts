import { hash } from 'node:crypto';
import { expectInvalid, expectProblem } from '@aviso/harness/problems';
import { DELIVERED, FAILED, RETRY_IN_AN_HOUR } from '@aviso/ledger-history/test';
import { bodyOf } from '@aviso/testbed';
import { useHistory } from '../../test/use-history';

const { clock, ledger, newRealm } = useHistory();
let realm, api, endpoint;

beforeEach(async () => {
  ({ realm, api } = newRealm());
  endpoint = await realm.addEndpoint();
});

/** Makes a delivery a millisecond later than the last one, and gives it as the list shows it. */
async function deliver(event, { to = endpoint, fate = DELIVERED, ...attempt } = {}) {
  await ledger.advance(1);
  await realm.publish({ ...event, to: [to] });
  await realm.attempt(to, fate, attempt);
  return bodyOf(await api.get('/v1/deliveries?limit=1')).data[0];
}

describe('a delivery', () => {
  test.each([
    ['binary', { excerpt: Buffer.from('ok\0\xff!', 'latin1') }, 'ok\0\uFFFD!'],
    ['cut inside a character', { excerpt: Buffer.from('añ').subarray(0, 2) }, 'a'],
    ["a queue's receipt", { statusCode: null, excerpt: Buffer.from('offset 7') }, 'offset 7'],
    ['missing', { fate: FAILED, statusCode: null, error: 'Timed out.' }, null],
  ])('shows a response that is %s', async (_, attempt, response_excerpt) => {
    const { id } = await deliver({}, attempt);

    expect(bodyOf(await api.get(`/v1/deliveries/${id}`)).attempts).toMatchObject([{ response_excerpt }]);
  });

  test.each([`dlv_${'0'.repeat(32)}`, 'nonsense', '%00'])('called %s is not found', async (id) => {
    await deliver({});

    expectProblem(await api.get(`/v1/deliveries/${id}`), 404);
    expectProblem(await api.post(`/v1/deliveries/${id}/resend`), 404);
  });

  test('is not resent to an endpoint that is disabled', async () => {
    const { id } = await deliver({}, { fate: FAILED });
    await realm.disable(endpoint);

    expect(bodyOf(await api.post(`/v1/deliveries/${id}/resend`), 409).code).toBe('endpoint_disabled');
  });
});

describe("an attempt's request", () => {
  const requestOf = ({ id }) => api.get(`/v1/deliveries/${id}/attempts/1/request`);
  const attemptOf = async ({ id }) => bodyOf(await api.get(`/v1/deliveries/${id}`)).attempts[0];
  const edit = (sql: string, id: string) => ledger.database.orm.query(sql, [id.replace('dlv_', '')]);

  test('has the hash that the attempt shows, though its profile is no longer defined', async () => {
    const delivery = await deliver({ data: '{"ñ": 168.00}' }, { profile: 'withdrawn' });

    const { body, exact } = bodyOf(await requestOf(delivery));

    expect([exact, body]).toEqual([true, expect.stringContaining('"data":{"ñ": 168.00}')]);
    expect((await attemptOf(delivery)).body_sha256).toBe(hash('sha256', body));
  });

  test("is refused once the event's data has been changed", async () => {
    const delivery = await deliver({ data: '{"total": 168.00}' });
    await edit(`UPDATE ledger.events SET data = '{"total": 1.00}' WHERE id = $1`, delivery.event_id);

    expect(bodyOf(await requestOf(delivery), 409).code).toBe('body_mismatch');
  });

  test('is not called exact if an earlier release made the attempt, which then has no facts', async () => {
    const delivery = await deliver({});
    const sent = bodyOf(await requestOf(delivery));
    await edit(
      `UPDATE ledger.attempts SET (context_id, body_sha256, remote_address, response_headers) = (NULL, NULL, NULL, NULL)
       WHERE delivery_id = $1`,
      delivery.id,
    );

    expect(bodyOf(await requestOf(delivery))).toEqual({ ...sent, exact: false });
    expect(await attemptOf(delivery)).toMatchObject({
      url: null,
      remote_address: null,
      body_sha256: null,
      response_headers: null,
    });
  });
});

describe('the list', () => {
  test('is newest first, and takes every filter', async () => {
    const other = await realm.addEndpoint();
    const a = await deliver({ subject: "Muñoz's 100%" });
    const b = await deliver({ type: 'invoice.cancelled', subject: 'inv_2' });
    const c = await deliver(
      { type: 'report.ready', subject: 'inv_2' },
      { to: other, fate: RETRY_IN_AN_HOUR },
    );
    const d = await deliver({ type: 'period.closed' }, { to: other, fate: FAILED });

    expect(Date.parse(c.next_attempt_at)).toBe(clock.nowMs() - 1 + 3_600_000);
    for (const [filters, data] of [
      [{}, [d, c, b, a]],
      [{ endpoint_id: endpoint.id }, [b, a]],
      [{ event_id: c.event_id }, [c]],
      [{ subject: "Muñoz's 100%" }, [a]],
      [{ subject: 'inv%' }, []],
      [{ type: 'invoice.cancelled' }, [b]],
      [{ status: 'delivered' }, [b, a]],
      [{ status: 'pending' }, [c]],
      [{ status: 'failed' }, [d]],
      [{ since: c.created_at }, [d, c]],
      [{ until: c.created_at }, [b, a]],
      [{ subject: 'inv_2', status: 'delivered', since: a.created_at }, [b]],
    ]) {
      const page = bodyOf(await api.get(`/v1/deliveries?${new URLSearchParams(filters)}`));
      expect({ filters, ...page }).toEqual({ filters, data, next_cursor: null });
    }
  });

  test('pages through deliveries of one instant, undisturbed by newer ones', async () => {
    const eventIds = await realm.publish(...Array(30).fill({ to: [endpoint] }));

    const first = bodyOf(await api.get('/v1/deliveries'));
    await realm.publish({ to: [endpoint] });
    const second = bodyOf(await api.get(`/v1/deliveries?limit=5&cursor=${first.next_cursor}`));

    expect([first.data.length, second.next_cursor]).toEqual([25, null]);
    expect([...first.data, ...second.data].map(({ event_id }) => event_id)).toEqual(eventIds.reverse());
  });

  test.each([
    ['status=done', 'status'],
    ['since=yesterday', 'since'],
    ['until=2026-10-12T16:15:04', 'until'],
    ['subject=%00', 'subject'],
    ['limit=251', 'limit'],
    ['cursor=abc', 'cursor'],
    ['endpoint=ep_1', 'endpoint'],
  ])('refuses %s', async (query, field) => {
    expectInvalid(await api.get(`/v1/deliveries?${query}`), field);
  });
});
