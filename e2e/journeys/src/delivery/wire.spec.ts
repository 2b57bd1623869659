import { once } from 'node:events';
import { createServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { VERSION as version } from '@aviso/contracts';
import { bodyOf, inTurn, PROFILES, useInstallation, verify } from '@aviso/harness';
import { asClientCertificate, AUTHORITY, issueCertificate } from '@aviso/testbed';

const aviso = useInstallation();

describe('each profile', () => {
  const DATA = '{"total": 168.00,"name":"Muñoz"}';
  const hexSignature = expect.stringMatching(/^t=\d{10},v1=[0-9a-f]{64}$/);
  const WIRE = {
    standard: {
      route: '/v1/endpoints',
      body: (id) => `{"id":"${id}","type":"doc.done","timestamp":"2026-10-12T16:15:04.000Z","data":${DATA}}`,
      headers: (id) => ({
        'user-agent': `Aviso/${version}`,
        'webhook-id': id,
        'webhook-timestamp': expect.stringMatching(/^\d{10}$/),
        'webhook-signature': expect.stringMatching(/^v1,[\w+/]{43}=$/),
      }),
    },
    dte: {
      route: '/api/v1/dte/webhooks',
      body: (id) => `{"id":"${id}","tipo":"doc.done","creadoEn":"2026-10-12T10:15:04-06:00","datos":${DATA}}`,
      headers: () => ({ 'user-agent': `Aviso/${version}`, 'x-firma': hexSignature }),
    },
    sudte: {
      route: '/v1/webhook-endpoints',
      body: (id) =>
        `{"id":"${id}","object":"event","type":"doc.done","environment":"01","created_at":"2026-10-12T16:15:04Z","data":${DATA}}`,
      headers: (id) => ({
        'user-agent': 'sudte-webhooks/1.0',
        'sudte-event-id': id,
        'sudte-delivery-attempt': '1',
        'sudte-signature': hexSignature,
      }),
    },
    bilteo: {
      route: '/api/v1/webhook-endpoints',
      body: (id, tenantId) =>
        `{"id":"${id}","type":"doc.done","created":1791821704,"tenant_id":"${tenantId}","livemode":true,"api_version":"v1","data":{"object":${DATA}}}`,
      headers: (id) => ({
        'user-agent': 'Bilteo-Webhooks/1',
        'bilteo-event-id': id,
        'bilteo-event-type': 'doc.done',
        'bilteo-signature': hexSignature,
      }),
    },
  };

  test.each(PROFILES)(
    '%s, set up through its own API, gets events from REST and Kafka exactly',
    async (profile) => {
      const [tenant, receiver] = await Promise.all([aviso.tenant(), aviso.receiver()]);
      const { route, body, headers } = WIRE[profile];
      const { secret, secreto } = bodyOf(await tenant.api.post(route, { url: receiver.url }), 201);
      const event = tenant.eventWithData(DATA, {
        type: 'doc.done',
        occurred_at: '2026-10-12T18:15:04+02:00',
      });

      await tenant.publish(event);
      await aviso.topics.produce('events', [event]);

      for (const request of await receiver.received(2)) {
        const { host, connection, ...sent } = request.headers;
        expect(request).toMatchObject({
          method: 'POST',
          path: '/hooks',
          text: body(request.eventId, tenant.id),
        });
        expect(sent).toEqual({
          accept: '*/*',
          'content-type': 'application/json',
          'content-length': `${request.bytes.length}`,
          ...headers(request.eventId),
        });
        verify(request, secret ?? secreto, profile);
        expect(() => verify(request, `whsec_${'A'.repeat(32)}`, profile)).toThrow(/signature/);
      }
    },
  );

  test("a partner gets its taxpayers' events from REST and Kafka in each, with their origins", async () => {
    const [partner, receiver, ana, beto] = await Promise.all([
      aviso.tenant(),
      aviso.receiver(),
      aviso.tenant(),
      aviso.tenant(),
    ]);
    const secrets = {};
    for (const profile of PROFILES)
      secrets[profile] = (
        await partner.createEndpoint({ url: `${receiver.url}/${profile}`, profile })
      ).secret;
    const link = (api, { id }, partner_id) => api.patch(`/v1/tenants/${id}`, { partner_id });
    bodyOf(await link(partner.api, ana, partner.id), 403);
    for (const taxpayer of [ana, beto]) bodyOf(await link(aviso.admin, taxpayer, partner.id));
    const same = {
      id: 'e1',
      idempotency_key: 'k1',
      subject: 'F-1',
      type: 'doc.done',
      occurred_at: '2026-10-12T16:15:04Z',
    };

    await ana.publish(ana.eventWithData(DATA, same));
    await aviso.topics.produce('events', [beto.eventWithData(DATA, same)]);

    const requests = await receiver.received(8);
    const originOf = ({ headers }) => headers['aviso-origin-tenant'];
    for (const profile of PROFILES) {
      const own = requests.filter(({ path }) => path.endsWith(`/${profile}`));
      expect(own.map(originOf).sort()).toEqual([ana.id, beto.id].sort());
      expect(own[0].eventId).not.toBe(own[1].eventId);
      for (const request of own) {
        expect(request.text).toBe(WIRE[profile].body(request.eventId, originOf(request)));
        verify(request, secrets[profile], profile);
      }
    }

    const own = await ana.createEndpoint({ url: receiver.url });
    bodyOf(await ana.api.post(`/v1/endpoints/${own.id}/test`), 202);
    bodyOf(await link(aviso.admin, ana, null));
    await ana.publish();
    expect(await partner.deliveries()).toHaveLength(8);
  });

  test('one event reaches every endpoint under one id, marked with its environment', async () => {
    const [tenant, receiver] = await Promise.all([aviso.tenant({ environment: 'test' }), aviso.receiver()]);
    for (const profile of PROFILES)
      await tenant.createEndpoint({ url: `${receiver.url}/${profile}`, profile });

    const id = await tenant.publish();

    const requests = await receiver.received(4);
    expect(Object.fromEntries(requests.map(({ path, text }) => [path, JSON.parse(text)]))).toMatchObject({
      '/hooks/standard': { id },
      '/hooks/dte': { id },
      '/hooks/sudte': { id, environment: '00' },
      '/hooks/bilteo': { id, livemode: false },
    });
  });
});

test('a test event goes to its endpoint alone, whatever the patterns', async () => {
  const { tenant, receiver, endpoint } = await aviso.customer({ events: ['invoice.*'], filter: { a: 1 } });
  await tenant.createEndpoint({ url: receiver.url });

  const { id } = bodyOf(await tenant.api.post(`/v1/endpoints/${endpoint.id}/test`), 202);

  const request = await receiver.requestFor(id);
  expect(JSON.parse(request.text)).toMatchObject({
    type: 'webhook.test',
    data: { message: expect.any(String) },
  });
  verify(request, endpoint.secret);
  expect(await tenant.deliveries()).toMatchObject([{ endpoint_id: endpoint.id }]);
});

test("an endpoint's own headers are sent", async () => {
  const { tenant, receiver } = await aviso.customer({ headers: { Authorization: 'Basic ZXJwOnBAc3M=' } });

  const request = await receiver.requestFor(await tenant.publish());

  expect(request.headers.authorization).toBe('Basic ZXJwOnBAc3M=');
});

describe("an endpoint's options", () => {
  test('count a 302 as delivered without following it, and add a charset', async () => {
    const headers = { 'Content-Type': 'application/json; charset=utf-8' };
    const moved = { status: 302, headers: { location: '/done' } };
    const { tenant, receiver } = await aviso.customer({ success_statuses: [302], headers }, moved);

    const { attempts } = await tenant.delivery(await tenant.publish());

    expect(attempts).toMatchObject([{ status_code: 302, succeeded: true }]);
    expect(receiver.requests).toMatchObject([{ headers: { 'content-type': headers['Content-Type'] } }]);
  });

  test('sign the body of a template, which history shows as it was sent after the template is gone', async () => {
    const template = { total: '{{data.total}}', doc: '{{data}}' };
    const { tenant, receiver, endpoint } = await aviso.customer({ template });
    const data = `{"total": 168.00,"xml":"${'ñ'.repeat(100_000)}"}`;

    const delivery = await tenant.delivery(await tenant.publish(tenant.eventWithData(data)));
    bodyOf(await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, { template: null }));

    const [request] = receiver.requests;
    expect(request.text).toBe(`{"total":168.00,"doc":${data}}`);
    verify(request, endpoint.secret);
    expect(bodyOf(await tenant.api.get(`/v1/deliveries/${delivery.id}/attempts/1/request`)).body).toBe(
      request.text,
    );
  });

  test('reach a bank that wants its own authority, a client certificate and a token', async () => {
    const ca = issueCertificate('Banco', { extensions: [AUTHORITY] });
    const own = issueCertificate('bank', { issuer: ca, extensions: ['subjectAltName=IP:127.0.0.1'] });
    const client_certificate = asClientCertificate(issueCertificate('aviso', { issuer: ca }));
    const calls = [];
    const bank = createServer(
      { ...own, ca: ca.cert, requestCert: true },
      ({ url, headers, socket }, response) => {
        calls.push([url, socket.getPeerCertificate().subject.CN, headers.authorization]);
        response.writeHead(calls.length === 1 ? 500 : 200).end('{"access_token": "hush-token"}');
      },
    );
    await once(bank.listen(0, '127.0.0.1'), 'listening');
    try {
      const origin = `https://127.0.0.1:${bank.address().port}`;
      const tenant = await aviso.tenant();
      await tenant.createEndpoint({
        url: `${origin}/hooks`,
        retry_schedule: ['1s'],
        trusted_ca: ca.cert,
        client_certificate,
        oauth2: { token_url: `${origin}/token`, client_id: 'erp', client_secret: 'hush-secret' },
      });

      const { attempts } = await tenant.delivery(await tenant.publish());

      expect(attempts).toMatchObject([
        { succeeded: false, status_code: null, error: 'The OAuth2 token server answered 500' },
        { succeeded: true, status_code: 200 },
      ]);
      expect(calls.at(-1)).toEqual(['/hooks', 'aviso', 'Bearer hush-token']);
      expect(JSON.stringify([attempts, aviso.processes.map(({ output }) => output)])).not.toContain('hush-');
    } finally {
      bank.close().closeAllConnections();
    }
  });
});

test('a resend reaches an HTTPS receiver once its authority is trusted, signed anew', async () => {
  const ca = issueCertificate('ERP', { extensions: [AUTHORITY] });
  const own = issueCertificate('erp', { issuer: ca, extensions: ['subjectAltName=IP:127.0.0.1'] });
  const requests = [];
  const erp = createServer(own, async (request, response) => {
    requests.push({ headers: request.headers, bytes: await buffer(request) });
    response.end();
  });
  await once(erp.listen(0, '127.0.0.1'), 'listening');
  try {
    const tenant = await aviso.tenant();
    const url = `https://127.0.0.1:${erp.address().port}/hooks`;
    const endpoint = await tenant.createEndpoint({ url, retry_schedule: [] });
    const data = `{"total": 168.00,"xml":"${'ñ'.repeat(100_000)}"}`;
    const eventId = await tenant.publish(tenant.eventWithData(data));
    const { id } = await tenant.delivery(eventId, { status: 'failed' });
    bodyOf(await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, { trusted_ca: ca.cert }));

    bodyOf(await tenant.api.post(`/v1/deliveries/${id}/resend`), 202);

    const { attempts, delivered_at } = await tenant.delivery(eventId);
    expect(attempts).toMatchObject([
      { succeeded: false, error: expect.stringMatching(/certificate/i) },
      { succeeded: true, started_at: delivered_at },
    ]);
    expect(requests).toMatchObject([{ headers: { 'webhook-id': eventId } }]);
    expect(requests[0].bytes.toString()).toContain(data);
    verify(requests[0], endpoint.secret);
  } finally {
    erp.close().closeAllConnections();
  }
});

describe('a roll', () => {
  test.each([
    ['ends the old secret at once', {}, false],
    ['with an overlap signs with both secrets', { overlap_seconds: 600 }, true],
  ])('%s', async (_, options, oldVerifies) => {
    const { tenant, receiver, endpoint } = await aviso.customer();
    await receiver.requestFor(await tenant.publish());

    const { secret } = bodyOf(await tenant.api.post(`/v1/endpoints/${endpoint.id}/roll-secret`, options));

    const request = await receiver.requestFor(await tenant.publish());
    verify(request, secret);
    const withOld = expect(() => verify(request, endpoint.secret));
    (oldVerifies ? withOld.not : withOld).toThrow();
  });

  test('stops signing with the old secret when the overlap ends', async () => {
    const { tenant, receiver, endpoint } = await aviso.customer({ retry_schedule: ['1s'] }, inTurn(500, 200));
    const rolled = await tenant.api.post(`/v1/endpoints/${endpoint.id}/roll-secret`, { overlap_seconds: 1 });

    await tenant.publish();

    const [, retry] = await receiver.received(2);
    verify(retry, rolled.body.secret);
    expect(() => verify(retry, endpoint.secret)).toThrow();
  });
});

describe('URLs', () => {
  test.each([
    ['white space around it', ' \thttp://pasted.test:PORT/hooks \n', 'pasted.test'],
    ['no path', 'http://bare.test:PORT', 'bare.test'],
    ['an upper-case host', 'HTTP://ERP.Cliente.TEST:PORT/Hooks', 'erp.cliente.test'],
    ['an accented host', 'http://muñoz.test:PORT/facturación', 'xn--muoz-hqa.test'],
    ['an underscore', 'http://erp_1.cliente.test:PORT/', 'erp_1.cliente.test'],
    ['a query', 'http://query.test:PORT//a%2Fb/?token=a%2Bb&x=1+2', 'query.test'],
    ['a name that looks like a private IPv6 address', 'http://fdte.test:PORT/', 'fdte.test'],
    ['a name that looks like a private IPv4 address', 'http://10.cliente.test:PORT/', '10.cliente.test'],
  ])('one with %s is called as it reads back', async (_, pasted, host) => {
    const [tenant, receiver] = await Promise.all([aviso.tenant(), aviso.receiver()]);
    aviso.dns.zone.set(host, { a: ['127.0.0.1'] });
    const { url } = await tenant.createEndpoint({ url: pasted.replace('PORT', `${receiver.port}`) });

    const { headers, path } = await receiver.requestFor(await tenant.publish());

    expect(headers.host).toBe(`${host}:${receiver.port}`);
    expect(`http://${headers.host}${path}`).toBe(url);
  });

  test('a name that has moved to a forbidden address is not dialled, and the attempt says why', async () => {
    const [tenant, forbidden] = await Promise.all([
      aviso.tenant(),
      aviso.receiver(200, { host: '127.0.0.2' }),
    ]);
    aviso.dns.zone.set('moved.test', { a: ['127.0.0.1'] });
    await tenant.createEndpoint({ url: `http://moved.test:${forbidden.port}/` });
    aviso.dns.zone.set('moved.test', { a: ['127.0.0.2'] });

    const { attempts } = await tenant.delivery(await tenant.publish(), {
      status: 'pending',
      attempt_count: 1,
    });

    expect(attempts).toMatchObject([{ status_code: null, error: expect.stringContaining('127.0.0.2') }]);
    expect(forbidden.connections).toBe(0);
  });

  test('of a name with an allowed and a forbidden address, only the first is dialled', async () => {
    const [tenant, allowed] = await Promise.all([aviso.tenant(), aviso.receiver()]);
    const forbidden = await aviso.receiver(200, { host: '127.0.0.2', port: allowed.port });
    aviso.dns.zone.set('both.test', { a: ['127.0.0.2', '127.0.0.1'] });
    await tenant.createEndpoint({ url: `http://both.test:${allowed.port}/` });

    await allowed.requestFor(await tenant.publish());

    expect(forbidden.connections).toBe(0);
  });
});
