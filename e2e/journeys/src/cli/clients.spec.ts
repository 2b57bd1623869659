import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bodyOf, run, SERVICES, useInstallation, verify } from '@aviso/harness';

const aviso = useInstallation({ layout: [SERVICES] });
const folder = mkdtempSync(join(tmpdir(), 'aviso-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const as = (key, args, input?) => run(args, { AVISO_URL: aviso.processes[0].url, AVISO_KEY: key }, input);
const feedOf = async (tenant) => (await tenant.api.get('/v1/feed?limit=250')).text;

it('publishes the good lines in order, names the bad ones, and repeats nothing when run again', async () => {
  const tenant = await aviso.tenant();
  const lines = Array.from({ length: 1200 }, (_, n) => tenant.eventWithData(`{"n": ${n}.00}`));
  const mended = [...lines.slice(1), lines[5]];
  lines[0] = '{"tenant_id":';
  lines[700] = tenant.eventWithData('{}', { type: 'no spaces' });
  const file = join(folder, 'events.jsonl');
  writeFileSync(file, `\ufeff${lines.join('\r\n')}\r\n\r\n`);

  const first = await as(aviso.adminKey, ['publish', file]);
  expect(first.code).toBe(1);
  expect(first.output).toMatch(
    /Line 1: Not valid JSON.*\nLine 701: 422 invalid_input: type .*\n1198 published, 2 refused/,
  );

  const second = await as(
    aviso.adminKey,
    ['publish', '--json', ...first.output.match(/--run \w+/)[0].split(' ')],
    mended.join('\n'),
  );
  expect(second.code).toBe(0);
  expect(second.json.at(-1)).toMatchObject({ published: 1200, refused: 0, finished: true });
  const stored = [];
  for (let query = '', more = true; more;) {
    const { text, body } = await tenant.api.get(`/v1/feed?limit=250${query}`);
    stored.push(...Array.from(text.matchAll(/\{"n": (\d+)\.00\}/g), ([, n]) => Number(n)));
    [query, more] = [`&cursor=${body.next_cursor}`, body.has_more];
  }
  expect(stored).toEqual([...[...lines.keys()].filter((n) => n % 700 !== 0), 700, 5]);
});

it('fills in the tenant and environment, and publishes to no other', async () => {
  const tenant = await aviso.tenant({ environment: 'test' });
  const data = '{\r\n "n": 9007199254740993\r\n}';
  const input = `[{"type": "a.b", "idempotency_key": null, "data": ${data}},\n{"type": "a.b", "environment": "live", "data": {}}]`;
  const { output } = await as(
    aviso.adminKey,
    ['publish', '--tenant', tenant.id, '--environment', 'test'],
    input,
  );

  expect(output).toMatch(/Line 4: environment is "live".*\n1 published, 1 refused/);
  expect(await feedOf(tenant)).toContain(data);
  expect(await as(tenant.key, ['publish'], tenant.eventWithData('{}'))).toMatchObject({
    code: 1,
    output: expect.stringContaining('events:publish'),
  });
});

it("triggers a sample with the data folder's keys alone", async () => {
  const demo = await aviso.tenant({ id: 'demo', environment: 'test' });
  const { key: publisher } = bodyOf(await aviso.admin.post('/v1/keys', { scopes: ['events:publish'] }), 201);
  writeFileSync(join(folder, 'keys.json'), JSON.stringify({ tenant: demo.key, publisher }));
  const env = { AVISO_DATA_DIR: folder, AVISO_HTTP_PORT: `${aviso.processes[0].httpPort}` };

  const [{ id }] = (await run(['trigger', 'documento.sellado', '--json'], env)).json;
  const { sample } = bodyOf(await demo.api.get('/v1/event-types/documento.sellado'));
  expect(bodyOf(await demo.api.get(`/v1/feed/${id}`)).data).toEqual(sample);
  const digits = '{"total":168.00,"id":9007199254740993}';
  bodyOf(await aviso.admin.put('/v1/event-types/order.paid', `{"sample": ${digits}}`));
  const [paid] = (await run(['trigger', 'order.paid', '--json'], env)).json;
  expect((await demo.api.get(`/v1/feed/${paid.id}`)).text).toContain(digits);
  expect(await run(['trigger', 'invoice.isued'], env)).toMatchObject({
    code: 2,
    output: expect.stringContaining('nearest is invoice.issued'),
  });
});

it('makes, lists and revokes a key', async () => {
  const [{ id, key }] = (await as(aviso.adminKey, ['keys', 'create', '--tenant', 'keyed', '--json'])).json;
  expect((await as(aviso.adminKey, ['keys', '--tenant', 'keyed'])).output).toMatch(
    new RegExp(`${id} +keyed +test`),
  );
  expect((await as(key, ['endpoints', '--json'])).json).toEqual([[]]);
  expect((await as(key, ['endpoints', '--environment', 'live'])).code).toBe(2);
  expect((await as(aviso.adminKey, ['keys', 'revoke', id])).code).toBe(0);
  expect(await as(key, ['endpoints'])).toMatchObject({ code: 1, output: expect.stringContaining('401') });
});

it('makes a staff key that expires, and acts with it for a tenant', async () => {
  const flags = ['--role', 'viewer', '--name', 'Ana Muñoz', '--expires', '90d', '--json'];
  const [{ key, expires_at, name }] = (await as(aviso.adminKey, ['keys', 'create', ...flags])).json;
  expect([name, Math.round((Date.parse(expires_at) - Date.now()) / 86_400_000)]).toEqual(['Ana Muñoz', 90]);
  expect((await as(key, ['endpoints', '--tenant', 'keyed', '--json'])).json).toEqual([[]]);
});

it('finds why an endpoint fails, and gets back what it missed', async () => {
  const [tenant, receiver] = await Promise.all([
    aviso.tenant(),
    aviso.receiver({ status: 500, body: '\x1b]0;x\x07\u009bbroken' }),
  ]);
  const cli = (...args) => as(aviso.adminKey, [...args, '--tenant', tenant.id, '--environment', 'live']);
  const [{ id }] = (await cli('endpoints', 'create', receiver.url, '--retry-schedule', '1h', '--json')).json;

  const tested = await cli('endpoints', 'test', id);
  expect(tested.code).toBe(1);
  expect(tested.output).toMatch(/500 +http:\S+ +127\.0\.0\.1 +\\u001b\]0;x\\u0007\\u009bbroken/);
  expect((await cli('endpoints', 'disable', id)).output).toMatch(/status +disabled/);
  const missed = await tenant.publish(tenant.eventWithData('{"total":168.00}'));

  receiver.behaviour = 200;
  const [{ secret }] = (await cli('endpoints', 'roll-secret', id, '--json')).json;
  expect((await cli('endpoints', 'secret', id)).output).toContain(secret);
  expect(
    (await cli('endpoints', 'update', id, '--events', 'invoice.*', '--ordered', '--json')).json,
  ).toMatchObject([{ events: ['invoice.*'], ordered: true }]);
  await cli('endpoints', 'enable', id);
  expect((await cli('recover', id, '--json')).json).toMatchObject([
    { status: 'completed', queued: 1, delivered: 1, pending: 0 },
  ]);
  verify(await receiver.requestFor(missed), secret);

  const delivery = await tenant.delivery(missed);
  expect((await cli('deliveries', '--event', missed, '--json')).json).toMatchObject([[{ id: delivery.id }]]);
  expect((await cli('deliveries', 'show', delivery.id, '--json')).output).toContain('{"total":168.00}');
  expect((await cli('deliveries', 'body', delivery.id)).output).toBe(
    (await receiver.requestFor(missed)).text,
  );
  expect((await cli('deliveries', 'trace', ` ${missed} `)).output).toContain(`${id} delivered`);
  await cli('deliveries', 'resend', delivery.id);
  await tenant.delivery(missed, { status: 'delivered', attempt_count: 2 });
  expect((await cli('endpoints', 'test', id)).code).toBe(0);
  await cli('endpoints', 'delete', id);
  expect(await cli('endpoints', 'show', id)).toMatchObject({
    code: 1,
    output: expect.stringContaining('404'),
  });
});

it("lists the audit log: a tenant's own part, or any tenant's for the admin", async () => {
  const { tenant, endpoint } = await aviso.customer();
  bodyOf(await tenant.admin.patch(`/v1/endpoints/${endpoint.id}`, { description: 'ERP' }));

  const own = await as(tenant.key, ['audit', '--actor', 'admin', '--since', '1h', '--limit', '1']);
  expect(own.output).toMatch(new RegExp(`Z  admin +endpoint.edited .* ${endpoint.id}  fields=description\n`));
  const { json } = await as(aviso.adminKey, ['audit', '--tenant', tenant.id, '--json']);
  expect(json[0].map(({ action }) => action)).toEqual(['endpoint.edited', 'endpoint.created', 'key.created']);
});

it('recovers what is waiting for a retry', async () => {
  const { tenant, receiver, endpoint } = await aviso.customer({ retry_schedule: ['1h'] }, 500);
  const id = await tenant.publish();
  await tenant.delivery(id, { attempt_count: 1 });

  receiver.behaviour = 200;
  const { json } = await as(tenant.key, ['recover', endpoint.id, '--since', '1h', '--json']);
  expect(json).toMatchObject([{ queued: 1 }]);
  await tenant.delivery(id, { status: 'delivered' });
});

it('does not call a recovery complete when its deliveries fail', async () => {
  const { tenant, endpoint } = await aviso.customer({ retry_schedule: [] }, 500);
  await tenant.delivery(await tenant.publish(), { status: 'failed' });

  const { code, output } = await as(tenant.key, ['recover', endpoint.id]);

  expect(code).toBe(1);
  expect(output).toContain('Failed: 1 of 1.');
  expect(output).not.toContain('complete');
});

it('says what an endpoint has missed, also after a recovery that started too late', async () => {
  const { tenant, endpoint } = await aviso.customer();
  const say = async (...args) => (await as(tenant.key, args)).output;
  bodyOf(await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, { status: 'disabled' }));
  const id = await tenant.publish();
  bodyOf(await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, { status: 'enabled' }));

  expect(await say('endpoints', 'show', endpoint.id)).toContain('Missed events at this endpoint: 1, since');
  expect(await say('deliveries', '--event', id)).toContain('aviso deliveries trace');
  expect(await say('recover', endpoint.id, '--since', new Date().toISOString())).toMatch(
    /found nothing to send.*Missed events at this endpoint: 1,/s,
  );
  expect(await say('recover', endpoint.id)).toMatch(/^(?!.*Missed).*completed/s);
});

it("sets and removes an endpoint's filter and headers", async () => {
  const { tenant, receiver, endpoint } = await aviso.customer();
  const update = (...args) => as(tenant.key, ['endpoints', 'update', endpoint.id, '--json', ...args]);

  const set = await update('--filter', '{"n": 1}', '-H', 'Authorization: Basic a:b', '-H', 'X-Shop:7');
  expect(set.json).toMatchObject([{ filter: { n: 1 } }]);
  const { headers } = await receiver.requestFor(await tenant.publish(tenant.eventWithData('{"n":1}')));
  expect(headers).toMatchObject({ authorization: 'Basic a:b', 'x-shop': '7' });
  expect((await update('--no-headers', '--if-version', '1')).output).toContain('has changed since');
  expect((await update('--no-filter', '--if-version', '2')).json).toMatchObject([
    { filter: null, headers: set.json[0].headers },
  ]);
  expect((await update('--no-headers')).json).toMatchObject([{ headers: null }]);
});

it("refuses to act for another tenant or environment than a token's own", async () => {
  const tenant = await aviso.tenant();
  const [, token] = bodyOf(await tenant.api.post('/v1/panel-links', {}), 201).url.split('#token=');
  const refusal = { code: 2, output: expect.stringContaining(`This key is of ${tenant.id} (live)`) };

  expect(await as(token, ['endpoints', '--tenant', 'another'])).toMatchObject(refusal);
  expect(await as(token, ['deliveries', '--environment', 'test'])).toMatchObject(refusal);
  expect((await as(token, ['endpoints', '--tenant', tenant.id])).code).toBe(0);
});

it('verifies a real delivery, and explains one that was saved badly', async () => {
  const { tenant, receiver, endpoint } = await aviso.customer({ profile: 'sudte' });
  const { headers, text } = await receiver.requestFor(await tenant.publish());
  const args = ['verify', '--secret', endpoint.secret, '--headers', JSON.stringify(headers, null, 2)];

  expect(await run(args, {}, text)).toMatchObject({
    code: 0,
    output: expect.stringContaining('Verified, in the sudte'),
  });
  expect(await run([...args, '--profile', 'dte', '--json'], {}, `${text}\n`)).toMatchObject({
    code: 1,
    json: [{ verified: false, findings: [{ cause: 'wrong_profile' }, { cause: 'trailing_newline' }] }],
  });
});
