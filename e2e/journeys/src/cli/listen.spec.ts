import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  blocksOf,
  bodyOf,
  Command,
  eventually,
  fillLedger,
  freePort,
  inTurn,
  PROFILES,
  run,
  SERVICES,
  useInstallation,
  verify,
} from '@aviso/harness';

const DATA = '{ "total": 168.00,\n "n": 9007199254740993, "name": "Muñoz \\u00f1" }';
const aviso = useInstallation({ layout: [SERVICES], env: { AVISO_PURGE_INTERVAL: '200ms' } });
const started: Command[] = [];
afterEach(() => Promise.all(started.splice(0).map((command) => command.stop('SIGKILL'))));

async function listen(tenant, url, args = [], env = {}) {
  const command = new Command(['listen', '--forward-to', url, ...args], {
    AVISO_URL: aviso.processes[0].url,
    AVISO_KEY: tenant.key,
    ...env,
  });
  started.push(command);
  await command.prints('orward');
  return { command, secret: /wh(sec|pk)_[\w+/=]+/.exec(command.output)?.[0] };
}

it.each(PROFILES)('posts what a real %s delivery would, from now on', async (profile) => {
  const { tenant, receiver: real } = await aviso.customer({ profile });
  const local = await aviso.receiver();
  await tenant.publish();
  const { secret } = await listen(tenant, local.url, ['--profile', profile]);
  const id = await tenant.publish(tenant.eventWithData(DATA));
  const [forwarded, delivered] = await Promise.all([local.requestFor(id), real.requestFor(id)]);

  expect(forwarded.text).toContain(DATA);
  expect(forwarded.text).toBe(delivered.text);
  expect(Object.keys(forwarded.headers).sort()).toEqual(Object.keys(delivered.headers).sort());
  verify(forwarded, secret, profile);
  expect(local.requests).toHaveLength(1);
});

it("names the origin of a partner's copy, as does the list of deliveries", async () => {
  const [{ tenant: partner }, taxpayer, local] = await Promise.all([
    aviso.customer(),
    aviso.tenant(),
    aviso.receiver(),
  ]);
  bodyOf(await aviso.admin.patch(`/v1/tenants/${taxpayer.id}`, { partner_id: partner.id }));
  const { command } = await listen(partner, local.url);

  const id = await taxpayer.publish();

  expect((await local.requestFor(id)).headers['aviso-origin-tenant']).toBe(taxpayer.id);
  await command.prints(`invoice.issued of ${taxpayer.id}`);
  const listed = await run(['deliveries', '--origin', taxpayer.id], {
    AVISO_URL: aviso.processes[0].url,
    AVISO_KEY: partner.key,
  });
  expect(listed.output).toMatch(new RegExp(`ORIGIN\\n.* ${taxpayer.id}\\n$`));
});

it("signs in an operator's profile, and takes only the events asked for", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'aviso-test-'));
  writeFileSync(join(folder, 'profiles.yaml'), blocksOf('profiles', 'yaml')[0]);
  const [tenant, local] = await Promise.all([aviso.tenant(), aviso.receiver()]);
  const { secret } = await listen(
    tenant,
    local.url,
    ['--profile', 'acme', '--events', 'invoice.*', '--json'],
    {
      AVISO_PROFILES_FILE: join(folder, 'profiles.yaml'),
    },
  ).finally(() => rmSync(folder, { recursive: true }));
  const [, id] = await tenant.publishBatch([{ type: 'other.thing' }, {}]);
  const request = await local.requestFor(id);

  verify({ ...request, headers: { 'x-firma': request.headers['x-acme-signature'] } }, secret, 'dte');
  expect(local.requests).toHaveLength(1);
});

it('reports an event that the server fails, goes on, and says how to replay it', async () => {
  const refusal = { status: 500, body: '\x1b[2Jbroken' };
  const [tenant, local] = await Promise.all([aviso.tenant(), aviso.receiver(inTurn(refusal, refusal, 200))]);
  const { command, secret } = await listen(tenant, local.url, ['--attempts', '2']);
  const [first, second] = await tenant.publishBatch([{}, {}]);
  await command.prints(`delivered  ${second}`);

  expect(await command.stop('SIGINT')).toBe(0);
  expect(command.output).toMatch(new RegExp(`failed +${first}.*500.*\\\\u001b\\[2Jbroken`));
  const again = await listen(tenant, local.url, /--since \S+/.exec(command.output)[0].split(' '));
  await again.command.prints(`delivered  ${first}`);
  expect(again.secret).toBe(secret);
});

it('signs with Ed25519 when asked, and shows only the public key', async () => {
  const [tenant, local] = await Promise.all([aviso.tenant(), aviso.receiver()]);
  const { command, secret } = await listen(tenant, local.url, ['--signing', 'ed25519']);
  const { headers, bytes } = await local.requestFor(await tenant.publish());

  const args = ['verify', '--secret', secret, '--headers', JSON.stringify(headers)];
  expect(await run(args, {}, bytes)).toMatchObject({ code: 0, output: expect.stringContaining('Ed25519') });
  expect(command.output).not.toContain('whsk_');
});

describe('with a state', () => {
  const folder = mkdtempSync(join(tmpdir(), 'aviso-test-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const stateOf = (tenant) => ['--state', join(folder, `${tenant.id}.json`)];
  const runToEnd = (key, url, args) =>
    run(['listen', '--forward-to', url, ...args], { AVISO_URL: aviso.processes[0].url, AVISO_KEY: key });

  it('goes on after each kill, through an outage and under a new key, with the same secret', async () => {
    const [tenant, local] = await Promise.all([aviso.tenant(), aviso.receiver()]);
    const { command, secret } = await listen(tenant, local.url, stateOf(tenant));
    await command.stop('SIGKILL');
    // Fifty whole invoices are more than one page of the feed holds.
    const ids = [];
    for (let count = 0; count < 50; count++)
      ids.push(await tenant.publish({ data: { xml: 'ñ'.repeat(100_000) } }));

    local.behaviour = ({ eventId }) => (eventId === ids[20] ? 'silence' : 200);
    const second = await listen(tenant, local.url, stateOf(tenant));
    await local.requestFor(ids[20]);
    await second.command.stop('SIGKILL');

    local.behaviour = 200;
    const renewed = await aviso.tenant({ id: tenant.id });
    await aviso.processes[0].stop();
    const third = listen(renewed, local.url, stateOf(tenant));
    await started.at(-1).prints('Waiting for Aviso');
    await aviso.processes[0].start();
    await local.requestFor(ids[49]);

    expect(local.requests.map(({ eventId }) => eventId)).toEqual([...ids.slice(0, 21), ...ids.slice(20)]);
    for (const request of local.requests) verify(request, secret, 'standard');
    expect((await third).command.output).not.toContain(secret);
  });

  it('stops at a failing event, and begins with it next time', async () => {
    const [tenant, local] = await Promise.all([aviso.tenant(), aviso.receiver(inTurn(200, 500, 200))]);
    const [first, failing, last] = await tenant.publishBatch([{}, {}, {}]);
    const args = [...stateOf(tenant), '--since', '1h', '--attempts', '1', '--stop-on-failure'];

    expect(await runToEnd(tenant.key, local.url, args)).toMatchObject({
      code: 1,
      output: expect.stringContaining(`Stopped at ${failing}`),
    });
    await listen(tenant, local.url, args);
    expect((await local.received(4)).map(({ eventId }) => eventId)).toEqual([first, failing, failing, last]);
  });

  it('refuses a second listener, and another tenant, environment or server', async () => {
    const [tenant, other, local] = await Promise.all([aviso.tenant(), aviso.tenant(), aviso.receiver()]);
    const state = stateOf(tenant);
    const { command } = await listen(tenant, local.url, state);
    expect(await runToEnd(tenant.key, local.url, state)).toMatchObject({
      code: 1,
      output: expect.stringContaining('Another aviso listen'),
    });
    await command.stop('SIGTERM');

    const before = readFileSync(state[1], 'utf8');
    for (const [key, args, message] of [
      [other.key, [], `is of ${tenant.id} (live), not ${other.id} (live)`],
      [aviso.adminKey, ['--tenant', tenant.id], `not ${tenant.id} (test)`],
      [tenant.key, ['--url', local.url], `is of the Aviso at ${aviso.processes[0].url}`],
    ] as const)
      expect(await runToEnd(key, local.url, [...state, ...args])).toMatchObject({
        code: 2,
        output: expect.stringContaining(message),
      });
    expect(readFileSync(state[1], 'utf8')).toBe(before);
  });

  it('says that its events were purged, and goes on only when told to', async () => {
    const { tenant, endpoint } = await aviso.customer();
    const local = await aviso.receiver();
    await (await listen(tenant, local.url, stateOf(tenant))).command.stop('SIGTERM');
    const past = {
      tenantId: tenant.id,
      endpointIds: [endpoint.id],
      count: 10,
      sinceDaysAgo: 11,
      untilDaysAgo: 10,
    };
    await fillLedger((sql, values) => aviso.database.query(sql, values), past);
    const id = await tenant.publish();
    bodyOf(await aviso.admin.put(`/v1/tenants/${tenant.id}`, { retention_days: 7 }));
    await eventually(async () => expect(bodyOf(await tenant.api.get('/v1/feed')).data).toHaveLength(1));

    expect(await runToEnd(tenant.key, local.url, stateOf(tenant))).toMatchObject({
      code: 1,
      output: expect.stringMatching(/were purged.*--accept-gap/),
    });
    expect(local.requests).toEqual([]);
    await listen(tenant, local.url, [...stateOf(tenant), '--accept-gap']);
    await local.requestFor(id);
  });
});

it('loses nothing while the local server or Aviso is down', async () => {
  const [tenant, port] = await Promise.all([aviso.tenant(), freePort()]);
  const { command } = await listen(tenant, `127.0.0.1:${port}/hook`, ['--attempts', '1']);
  const ids = await tenant.publishBatch([{}, {}]);
  await command.prints('Nothing is listening');
  await aviso.processes[0].stop();
  const local = await aviso.receiver(200, { port });
  await command.prints('Waiting for Aviso');
  await aviso.processes[0].start();
  ids.push(await tenant.publish());

  expect((await local.received(3)).map(({ eventId }) => eventId)).toEqual(ids);
});
