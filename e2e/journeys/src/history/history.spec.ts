import { hash } from 'node:crypto';
import {
  allDelivered,
  arrivals,
  bodyOf,
  eventually,
  expectProblem,
  fillLedger,
  gate,
  inTurn,
  PROFILES,
  publishMany,
  useInstallation,
  verify,
} from '@aviso/harness';

const aviso = useInstallation({
  layout: [['subscriptions', 'fanout', 'dispatcher'], ['history']],
  env: { AVISO_PURGE_INTERVAL: '200ms' },
});
const TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);

describe('a delivery', () => {
  test('shows every attempt, and counts in the stats', async () => {
    const replies = inTurn({ status: 500, body: 'Algo salió mal' }, { status: 200, body: 'ok' });
    const { tenant, endpoint } = await aviso.customer({ retry_schedule: ['1s'] }, replies);
    const eventId = await tenant.publish({ subject: 'inv_57' });

    const { attempts, data, ...delivery } = await tenant.delivery(eventId);

    expect(delivery).toMatchObject({
      event_id: eventId,
      endpoint_id: endpoint.id,
      type: 'invoice.issued',
      subject: 'inv_57',
      status: 'delivered',
      reason: null,
      attempt_count: 2,
      next_attempt_at: null,
      created_at: TIME,
    });
    const timed = { started_at: TIME, duration_ms: expect.any(Number) };
    expect(attempts).toMatchObject([
      { number: 1, status_code: 500, response_excerpt: 'Algo salió mal', ...timed },
      { number: 2, status_code: 200, response_excerpt: 'ok', error: null, ...timed },
    ]);
    const [listed] = await tenant.deliveries();
    expect(delivery).toMatchObject(listed);
    expect(bodyOf(await tenant.api.get('/v1/stats')).totals).toMatchObject({
      delivered: 1,
      attempts: 2,
      failed_attempts: 1,
    });
  });

  test.concurrent.each([
    ['long', 'x'.repeat(100_000), /^x{4096}$/],
    ['binary', Buffer.from('ok\0\xff', 'latin1'), /^ok/],
  ])('keeps an excerpt of a %s response', async (_, body, excerpt) => {
    const { tenant } = await aviso.customer({}, { status: 200, body });

    const { attempts } = await tenant.delivery(await tenant.publish());

    expect(attempts[0].response_excerpt).toMatch(excerpt);
  });

  test.concurrent.each(PROFILES)(
    "gives each attempt's request as it was sent, also after a roll: %s",
    async (profile) => {
      const { tenant, receiver, endpoint } = await aviso.customer(
        { profile, ordered: true, retry_schedule: ['1s'] },
        inTurn(500, 200),
      );
      const { id } = await tenant.delivery(
        await tenant.publish(tenant.eventWithData('{"ñ": 168.00}', { subject: 'doc' })),
      );
      await tenant.api.post(`/v1/endpoints/${endpoint.id}/roll-secret`);

      for (const number of [1, 2]) {
        const { headers, body } = bodyOf(
          await tenant.api.get(`/v1/deliveries/${id}/attempts/${number}/request`),
        );
        const {
          text,
          headers: { host, connection, accept, ...sent },
        } = receiver.requests[number - 1];
        expect([Object.fromEntries(new Headers(headers)), body]).toEqual([sent, text]);
      }
      expectProblem(await tenant.api.get(`/v1/deliveries/${id}/attempts/3/request`), 404);
    },
  );

  test.concurrent(
    'keeps where each attempt went and what it sent, after its endpoint is moved and deleted',
    async () => {
      const moved = {
        status: 308,
        headers: { location: 'https://erp.test/new?token=secret', 'set-cookie': 'a=secret' },
      };
      const { tenant, receiver, endpoint } = await aviso.customer({ retry_schedule: [] }, inTurn(moved, 200));
      const path = `/v1/endpoints/${endpoint.id}`;
      const eventId = await tenant.publish();
      const { id } = await tenant.delivery(eventId, { status: 'failed' });
      bodyOf(
        await tenant.api.patch(path, { url: `${endpoint.url}/v2?token=secret`, template: { n: '{{id}}' } }),
      );
      bodyOf(await tenant.api.post(`/v1/deliveries/${id}/resend`), 202);
      await tenant.delivery(eventId);
      expect((await tenant.api.delete(path)).status).toBe(204);

      const { attempts } = await tenant.delivery(eventId);

      expect(attempts).toMatchObject([
        {
          url: endpoint.url,
          remote_address: '127.0.0.1',
          response_headers: { location: 'https://erp.test/new' },
        },
        { url: `${endpoint.url}/v2`, remote_address: '127.0.0.1' },
      ]);
      expect(JSON.stringify(attempts)).not.toContain('secret');
      expect(attempts.map(({ body_sha256 }) => body_sha256)).toEqual(
        receiver.requests.map(({ text }) => hash('sha256', text)),
      );
      for (const [index, { text }] of receiver.requests.entries()) {
        const request = await tenant.api.get(`/v1/deliveries/${id}/attempts/${index + 1}/request`);
        expect(bodyOf(request)).toMatchObject({ body: text, exact: true });
      }
    },
  );

  test.concurrent('is resent once for each idempotency key', async () => {
    const { tenant, receiver, endpoint } = await aviso.customer();
    const delivery = await tenant.delivery(await tenant.publish());
    const api = tenant.api.with({ 'idempotency-key': 'again' });
    const resend = async () => bodyOf(await api.post(`/v1/deliveries/${delivery.id}/resend`), 202);

    await resend();
    await tenant.delivery(delivery.event_id, { status: 'delivered', attempt_count: 2 });
    await resend();

    expect(await tenant.deliveries()).toMatchObject([{ status: 'delivered', attempt_count: 2 }]);
    expect(receiver.requests[1].text).toBe(receiver.requests[0].text);
    verify(receiver.requests[1], endpoint.secret);
  });

  test.concurrent('is resent at once, though its retry is an hour away', async () => {
    const { tenant } = await aviso.customer({ retry_schedule: ['1h'] }, inTurn(500, 200));
    const { id, event_id } = await tenant.delivery(await tenant.publish(), { attempt_count: 1 });

    bodyOf(await tenant.api.post(`/v1/deliveries/${id}/resend`), 202);

    await tenant.delivery(event_id, { status: 'delivered', attempt_count: 2 });
  });
});

test("the purge follows a tenant's retention as soon as it is set", async () => {
  const { tenant, endpoint } = await aviso.customer();
  const past = {
    tenantId: tenant.id,
    endpointIds: [endpoint.id],
    count: 1_000,
    sinceDaysAgo: 11,
    untilDaysAgo: 10,
  };
  await fillLedger((sql, values) => aviso.database.query(sql, values), past);
  await tenant.publish();
  expect(await tenant.deliveries()).toHaveLength(1_001);

  bodyOf(await aviso.admin.put(`/v1/tenants/${tenant.id}`, { retention_days: 7 }));

  // One of the thousand old deliveries is still pending.
  await eventually(async () =>
    expect(await tenant.deliveries()).toMatchObject([{ status: 'delivered' }, { status: 'pending' }]),
  );
});

test('deleting a tenant leaves nothing of it in any table, and its neighbour as it was', async () => {
  const neighbour = await aviso.customer();
  const { tenant, endpoint } = await aviso.customer(
    { ordered: true, retry_schedule: ['1h'], description: 'mark-of-the-tenant' },
    { status: 500, body: 'mark-of-the-tenant' },
  );
  const keptId = await neighbour.tenant.publish();
  const [eventId] = await publishMany(tenant, 60, (index) => ({
    subject: `mark-of-the-tenant-${index % 30}`,
    data: { note: 'mark-of-the-tenant' },
  }));
  await tenant.delivery(eventId, { attempt_count: 1 });
  await aviso.admin.put(`/v1/tenants/${tenant.id}`, { name: 'mark-of-the-tenant' });
  await tenant.api
    .with({ 'idempotency-key': 'k' })
    .post('/v1/recoveries', { endpoint_id: endpoint.id, since: '2026-01-01T00:00:00Z' });
  const marks = new RegExp(
    [
      tenant.id,
      endpoint.id,
      eventId,
      'mark-of-the-tenant',
      Buffer.from('mark-of-the-tenant').toString('hex'),
    ].join('|'),
  );
  expect(await aviso.database.dump()).toMatch(marks);

  bodyOf(await aviso.admin.delete(`/v1/tenants/${tenant.id}`), 202);

  expectProblem(await tenant.api.get('/v1/deliveries'), 401);
  expect(await tenant.deliveries()).toEqual([]);
  await eventually(
    async () =>
      expect(
        (await aviso.database.dump({ without: 'audit.entries' }))
          .split('\n')
          .filter((line) => marks.test(line)),
      ).toEqual([]),
    { intervalMs: 300 },
  );
  await neighbour.tenant.delivery(keptId);
});

test('a recovery goes on after its service is killed, and two at once send nothing twice', async () => {
  const answers = gate();
  const { tenant, endpoint, receiver } = await aviso.customer({}, answers.behaviour);
  const setStatus = async (status) =>
    bodyOf(await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, { status }));
  const start = async () =>
    bodyOf(
      await tenant.api.post('/v1/recoveries', { endpoint_id: endpoint.id, since: '2000-01-01T00:00:00Z' }),
      202,
    );
  const reaches = ({ id }, expected) =>
    eventually(async () => {
      const recovery = bodyOf(await tenant.admin.get(`/v1/recoveries/${id}`));
      expect(recovery).toMatchObject(expected);
      return recovery;
    });
  await setStatus('disabled');
  const ids = await publishMany(tenant, 1_200);
  await setStatus('enabled');
  const recoveries = [await start(), await start()];
  await receiver.received(16);

  await aviso.process('history').restart('SIGKILL');
  await reaches(recoveries[0], { status: 'running' });
  answers.open(200);

  const [one, other] = await Promise.all(
    recoveries.map((recovery) => reaches(recovery, { status: 'completed', scanned: 1_200 })),
  );
  await allDelivered(tenant, 1_200);
  expect(one.queued + other.queued).toBe(1_200);
  expect(arrivals(receiver)).toEqual(ids.sort());
});
