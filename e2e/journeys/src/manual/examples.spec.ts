import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { blocksOf, bodyOf, eventually, SERVICES, testWith, useInstallation, verify } from '@aviso/harness';
import { movingIn } from './moving-in';

const folder = mkdtempSync(join(tmpdir(), 'aviso-test-'));
writeFileSync(join(folder, 'profiles.yaml'), blocksOf('profiles', 'yaml')[0]);
writeFileSync(join(folder, 'event.json'), blocksOf('publishing', 'json')[0]);
afterAll(() => rmSync(folder, { recursive: true }));

const aviso = useInstallation({
  layout: [SERVICES],
  env: { AVISO_PROFILES_FILE: join(folder, 'profiles.yaml') },
});
const STRICT = 'set -euo pipefail; curl() { command curl -sS --fail-with-body "$@"; }';
const AVISO_COMMAND = `aviso() { node '${resolve('bin/aviso.js')}' "$@"; }`;
let demo, receiver, env;

beforeAll(async () => {
  [demo, receiver] = await Promise.all([aviso.tenant({ id: 'demo', environment: 'test' }), aviso.receiver()]);
  const [{ url, grpcPort }] = aviso.processes;
  env = {
    PATH: process.env.PATH,
    AVISO: url,
    AVISO_GRPC: `127.0.0.1:${grpcPort}`,
    ADMIN_KEY: aviso.adminKey,
    TENANT_KEY: demo.key,
    PUBLISHER_KEY: bodyOf(await aviso.admin.post('/v1/keys', { scopes: ['events:publish'] }), 201).key,
  };
});

/** Runs a page's shell examples in order, at this installation's addresses, and gives what they print. */
async function run(page) {
  const script = blocksOf(page, 'sh')
    .join('\n')
    .replaceAll('127.0.0.1:4000', `127.0.0.1:${receiver.port}`)
    .replaceAll('127.0.0.1:19092', aviso.topics.brokers)
    .replaceAll('-t aviso.', `-t ${aviso.topics.fullName('')}`);
  return (
    await promisify(execFile)('bash', ['-c', `${STRICT}\n${AVISO_COMMAND}\n${script}`], { env, cwd: folder })
  ).stdout;
}

testWith('curl', 'jq').each([
  ['api', '"type":"secret_rolled"'],
  ['catching-up', '[{"estado": "TRANSMITIENDO"}]'],
  ['catalogue', blocksOf('catalogue', 'text')[0]],
  ['exports', 'created_at,delivery_id,'],
  ['filters', '"gte":"1000.00"'],
  ['templates', '"amount\\":168.00'],
  ['operational-events', 'aviso.endpoint.recovered'],
  ['partners', '"origin_tenant_id":"panaderia"'],
  ['panel', '/panel#token=pl_'],
  ['embedding', '/panel#token=pl_'],
  ['search', '"kind":"tenant"'],
])('the examples of %s', async (page, printed) => {
  expect(await run(page)).toContain(printed);
});

testWith('curl', 'kcat')('the examples of publishing', async () => {
  await run('publishing');
  await eventually(async () =>
    expect(
      (await demo.api.get('/v1/feed')).text.match(/"total": ?(168.00|42.50|1.10|2.20|3.30)/g),
    ).toHaveLength(5),
  );
});

testWith('curl')('the examples of moving-in', async () => {
  const [customers] = blocksOf('moving-in', 'csv');
  writeFileSync(join(folder, 'customers.csv'), customers.replace(':4000', `:${receiver.port}`));
  expect(await run('moving-in')).toContain('[{"id":"wh_17"');
  verify(await receiver.requestFor('evt_90412'), 'their-old-secret', 'dte');
});

// These erase the tenant that the examples above import, and an import does not bring an erased tenant back.
testWith('curl', 'jq')('the examples of retention', async () => {
  expect(await run('retention')).toContain('"retention_days":30');
});

describe('moving in', () => movingIn(aviso, folder));

testWith('grpcurl')('the examples of grpc', async () => {
  expect(await run('grpc')).toMatch(/aviso.v1.FeedService.*SERVING.*"id": "evt_.*"nextCursor"/s);
});

test("the example of an operator's profile", async () => {
  const own = await aviso.customer({ profile: 'acme' });
  const id = await own.tenant.publish();
  const request = await own.receiver.requestFor(id);

  expect(request.text).toBe(`{"id":"${id}","event":"invoice.issued","payload":{"total":"168.00"}}`);
  expect(request.headers['x-acme-attempt']).toBe('1');
  verify(
    { ...request, headers: { 'x-firma': request.headers['x-acme-signature'] } },
    own.endpoint.secret,
    'dte',
  );
});
