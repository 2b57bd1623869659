import { randomUUID } from 'node:crypto';
import { bodyOf, eventually, range, SERVICES, useInstallation } from '@aviso/harness';
import { RELEASES, useCheckoutOf } from './releases';

/** A process that stops may take wakes with it, and the sweeper replaces them. */
const env = { AVISO_SWEEP_INTERVAL: '2s' };
const invoice = (number) => ({ subject: 'doc', data: { number, xml: 'ñ'.repeat(10_000) } });
const numberOf = ({ text }) => JSON.parse(text).data.number;
const sequenceOf = ({ headers }) => Number(headers['aviso-sequence']);

/** All that a tenant can read about its endpoints, events and deliveries. */
async function readEverything(tenant) {
  const deliveries = (await tenant.deliveries()).map(({ id }) => `/v1/deliveries/${id}`);
  const paths = ['/v1/endpoints', '/v1/feed', '/v1/deliveries', ...deliveries];
  return Promise.all(paths.map(async (path) => bodyOf(await tenant.api.get(path))));
}

/** Waits until the tenant's log, as a history service of this version gives it, has this many leaves. */
function sealed({ url }, { key }, size: number) {
  return eventually(async () => {
    const response = await fetch(`${url}/v1/evidence/checkpoint`, {
      headers: { authorization: `Bearer ${key}` },
    });
    expect((await response.text()).split('\n')[1]).toBe(String(size));
  });
}

describe.each(RELEASES)('format version $version', ({ commit }) => {
  const checkout = useCheckoutOf(commit);

  describe('stopped and upgraded', () => {
    const aviso = useInstallation({ layout: [SERVICES], env, checkout });

    test('everything reads the same, and the pending work arrives in order', async () => {
      let status = 500;
      const delivered = await aviso.customer();
      const failed = await aviso.customer({ retry_schedule: ['1s'] }, () => ({ status }));
      const ordered = await aviso.customer({ ordered: true, retry_schedule: ['1h'] }, () => ({ status }));
      const pending = await aviso.customer();
      const tenants = [delivered, failed, ordered].map(({ tenant }) => tenant);
      const keyed = { ...invoice(1), idempotency_key: 'first' };
      const keyedId = await delivered.tenant.publish(keyed);
      await delivered.tenant.delivery(keyedId);
      const failure = await failed.tenant.delivery(await failed.tenant.publish(invoice(1)), {
        status: 'failed',
      });
      const [headId] = await ordered.tenant.publishBatch([1, 2, 3].map(invoice));
      const head = await ordered.tenant.delivery(headId, { status: 'pending', attempt_count: 1 });
      const before = await Promise.all(tenants.map(readEverything));

      // With no dispatcher running, this event is accepted by the release and never attempted by it.
      await aviso.process('dispatcher').stop();
      const lastFanout = await aviso.spawn(['fanout'], {}, checkout);
      await lastFanout.ready();
      const pendingId = await pending.tenant.publish(invoice(1));
      await lastFanout.stop();
      await aviso.add(SERVICES);

      expect(await Promise.all(tenants.map(readEverything))).toMatchObject(before);
      await pending.tenant.delivery(pendingId);
      expect(await delivered.tenant.publish(keyed)).toBe(keyedId);

      status = 200;
      const lastId = await ordered.tenant.publish(invoice(4));
      bodyOf(await ordered.tenant.api.post(`/v1/deliveries/${head.id}/resend`), 202);
      bodyOf(await failed.tenant.api.post(`/v1/deliveries/${failure.id}/resend`), 202);
      await ordered.tenant.delivery(lastId);
      await failed.tenant.delivery(failure.event_id);
      expect(ordered.receiver.requests.map(numberOf)).toEqual([1, 1, 2, 3, 4]);
      expect(ordered.receiver.requests.map(sequenceOf)).toEqual([1, 1, 2, 3, 4]);
      await sealed(aviso.processes.at(-1), ordered.tenant, 5);
    });
  });

  describe('beside this version', () => {
    const aviso = useInstallation({ layout: [SERVICES], env, checkout });

    test("both take events into one line, and know each other's repeats", async () => {
      const { tenant, receiver } = await aviso.customer({ ordered: true });
      await aviso.add(SERVICES);
      const publish = async (replica, number) => {
        const response = await fetch(`${aviso.processes[replica % 2].url}/v1/events`, {
          method: 'POST',
          headers: { authorization: `Bearer ${aviso.adminKey}`, 'content-type': 'application/json' },
          body: JSON.stringify(tenant.event({ ...invoice(number), idempotency_key: `key-${number}` })),
        });
        expect(response.status).toBe(202);
        return (await response.json()).id;
      };
      const numbers = range(20).map((index) => index + 1);

      for (const number of numbers) {
        const [id, repeatedId] = await Promise.all([publish(number, number), publish(number + 1, number)]);
        expect(repeatedId).toBe(id);
      }

      await eventually(async () => expect(await tenant.deliveries({ status: 'delivered' })).toHaveLength(20));
      expect(receiver.requests.map(numberOf)).toEqual(numbers);
      expect(receiver.requests.map(sequenceOf)).toEqual(numbers);
    });

    test('the release binds by a schema that only this version can read, and both edit it', async () => {
      const tenant = await aviso.tenant();
      const [release, current] = aviso.processes;
      const send = async ({ url }, method, path, body) => {
        const headers = { authorization: `Bearer ${aviso.adminKey}`, 'content-type': 'application/json' };
        const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
        return { status: response.status, body: await response.json() };
      };
      const put = async (process, body) =>
        (await send(process, 'PUT', '/v1/event-types/dui.set', body)).status;
      const publish = async (dui) =>
        (await send(release, 'POST', '/v1/events', tenant.event({ type: 'dui.set', data: { dui } }))).status;
      const dui = {
        nullable: true,
        allOf: [{ pattern: '^\\d{8}\\-\\d$' }],
        description: 'x'.repeat(125_000),
      };

      expect(await put(current, { schema: { properties: { dui } }, binding: true })).toBe(200);
      expect(await Promise.all(['01234567-8', null, '0'].map(publish))).toEqual([202, 202, 422]);

      expect(await put(release, { schema: { required: ['nit'] } })).toBe(200);
      const { body } = await send(current, 'GET', '/v1/event-types?limit=250');
      expect(body.data.find(({ type }) => type === 'dui.set').schema).toEqual({ required: ['nit'] });
    });

    test("the release delivers and shows an event with a provider's own id, and its quoted keys still match", async () => {
      const [release] = aviso.processes;
      await aviso.processes.at(-1).stop();
      const fanout = await aviso.spawn(['fanout']);
      await fanout.ready();
      const { tenant, receiver } = await aviso.customer();
      const publish = async ({ url }, fields, headers = {}) => {
        const request = {
          method: 'POST',
          headers: { authorization: `Bearer ${aviso.adminKey}`, ...headers },
        };
        const response = await fetch(`${url}/v1/events`, {
          ...request,
          body: JSON.stringify(tenant.event(fields)),
        });
        expect(response.status).toBe(202);
        return (await response.json()).id;
      };
      const [id, quoted] = [randomUUID(), { 'idempotency-key': '"k1"' }];

      await publish(fanout, { id });
      const keyedId = await publish(release, {}, quoted);

      expect(await publish(fanout, {}, quoted)).toBe(keyedId);
      expect(await publish(fanout, {}, { 'idempotency-key': 'k1' })).toBe(keyedId);
      const later = { 'idempotency-key': '"k2"' };
      expect(await publish(fanout, {}, later)).toBe(await publish(release, {}, later));
      await tenant.delivery(id);
      await receiver.requestFor(id);
      expect(bodyOf(await tenant.api.get(`/v1/feed/${id}`)).id).toBe(id);
      await fanout.stop();

      // The release made this tenant's three attempts after the migration, and queued no leaf for them.
      const history = await aviso.spawn(['history']);
      await history.ready();
      await sealed(history, tenant, 3);
      await history.stop();
    });

    test('the release takes no staff key for a publisher, and neither serves nor drops an expired key', async () => {
      const [release] = aviso.processes;
      const subscriptions = await aviso.spawn(['subscriptions']);
      await subscriptions.ready();
      const tenant = await aviso.tenant();
      const admin = tenant.admin.at(subscriptions);
      const viewer = bodyOf(await admin.post('/v1/keys', { role: 'viewer' }), 201);
      const { url } = bodyOf(await admin.withKey(viewer.key).post('/v1/panel-links', {}), 201);
      const link = url.split('#token=')[1];
      const older = tenant.admin.at(release);
      bodyOf(await older.withKey(viewer.key).post('/v1/events', tenant.event()), 401);
      bodyOf(await older.withKey(link).get('/v1/endpoints'), 401);

      bodyOf(await admin.withKey(link).get('/v1/endpoints'));
      bodyOf(await older.delete(`/v1/keys/${viewer.id}`), 204);
      bodyOf(await admin.withKey(link).get('/v1/endpoints'), 401);

      const fields = { tenant_id: tenant.id, environment: 'live', scopes: ['webhooks:read'] };
      const { id, key } = bodyOf(
        await admin.post('/v1/keys', { ...fields, expires_at: '2099-01-01T00:00Z' }),
        201,
      );
      bodyOf(await older.withKey(key).get('/v1/endpoints'));
      await aviso.database.query(`UPDATE subscriptions.keys SET valid_until = '2020-01-01Z' WHERE id = $1`, [
        id,
      ]);
      bodyOf(await older.withKey(key).get('/v1/endpoints'), 401);
      // Making a link is when the release deletes what has expired.
      bodyOf(await older.post('/v1/panel-links', {}), 201);
      bodyOf(await admin.get(`/v1/keys/${id}`));
      await subscriptions.stop();
    });

    test('the release can neither lift a legal hold nor delete a tenant that is under one', async () => {
      const [release] = aviso.processes;
      const subscriptions = await aviso.spawn(['subscriptions']);
      await subscriptions.ready();
      const { tenant } = await aviso.customer();
      const path = `/v1/tenants/${tenant.id}`;
      const kept = { legal_hold: true, archive_years: 10 };
      bodyOf(await aviso.admin.at(subscriptions).patch(path, kept));

      bodyOf(await aviso.admin.at(release).put(path, { name: 'Acme' }));
      bodyOf(await aviso.admin.at(release).delete(path), 500);

      expect(bodyOf(await aviso.admin.at(subscriptions).get(path))).toMatchObject({ name: 'Acme', ...kept });
      expect(bodyOf(await tenant.api.get('/v1/endpoints')).data).toHaveLength(1);
      await subscriptions.stop();
    });

    test("the release's dispatcher leaves an endpoint with newer options to this version's", async () => {
      const [release] = aviso.processes;
      const subscriptions = await aviso.spawn(['subscriptions']);
      await subscriptions.ready();
      const { tenant, receiver, endpoint } = await aviso.customer();
      const edited = await fetch(`${subscriptions.url}/v1/endpoints/${endpoint.id}`, {
        method: 'PATCH',
        headers: { authorization: `Bearer ${tenant.key}` },
        body: JSON.stringify({ template: { number: '{{data.number}}' } }),
      });
      expect(edited.status).toBe(200);

      const eventId = await tenant.publish(invoice(1));
      await eventually(() => expect(release.output.join()).toContain('with options of a later release'));
      const { id } = await tenant.delivery(eventId, { status: 'pending', attempt_count: 0 });
      await release.stop();
      await aviso.add(SERVICES);
      bodyOf(await tenant.api.post(`/v1/deliveries/${id}/resend`), 202);

      await tenant.delivery(eventId);
      expect(receiver.requests).toMatchObject([{ text: '{"number":1}' }]);
    });
  });
});
