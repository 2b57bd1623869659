import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { ManualClock } from '@aviso/harness/clock';
import { Logger } from '@nestjs/common';
import { VouchedKeys } from './vouched-keys';

const ACME = { active: true, sub: 'erp', tenant_id: 'acme', environment: 'live', scope: 'webhooks:read' };
const CACHE_MS = 30_000;
let server, clock, keys, asked, answers, misbehave, warnings;

/** A provider that vouches for the keys in `answers`, and for any that starts with `good`. */
beforeEach(async () => {
  [clock, asked, answers, misbehave, warnings] = [new ManualClock(), [], {}, undefined, []];
  Logger.overrideLogger({ warn: (line) => warnings.push(line) } as never);
  server = createServer(async (request, response) => {
    const key = new URLSearchParams(await text(request)).get('token');
    asked.push(key);
    if (misbehave?.(response, key)) return;
    response.end(JSON.stringify(answers[key] ?? (key.startsWith('good') ? ACME : { active: false })));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  keys = vouchedKeys();
});
afterEach(() => server.close().closeAllConnections());

function vouchedKeys(changes = {}) {
  const names = { tenantClaim: 'tenant_id', environmentClaim: 'environment', scopesClaim: 'scope' };
  const url = `http://127.0.0.1:${server.address().port}/introspect`;
  return new VouchedKeys({ url, keyPrefixes: [], cacheMs: CACHE_MS, ...names, ...changes }, clock);
}

/** The caller's tenant, or the refusal's code. */
const outcome = (key) =>
  keys.identify(key).then(
    ({ realm }) => realm.tenantId,
    ({ code }) => code,
  );
const numbered = (stem, length) => Array.from({ length }, (_, index) => `${stem}${index}`);
const inSeconds = (seconds) => clock.nowMs() / 1000 + seconds;

async function tally(list) {
  const counts = {};
  for (const each of await Promise.all(list.map(outcome))) counts[each] = (counts[each] ?? 0) + 1;
  return counts;
}

test("a key is a tenant's with a tenant's scopes, whatever else the answer claims", async () => {
  const key = 'a+b/c=&%';
  answers[key] = { ...ACME, tenant_id: 57, role: 'admin', scope: 'admin events:publish events:read' };
  expect(await keys.identify(key)).toEqual({
    kind: 'tenant',
    id: 'vouched:erp',
    realm: { tenantId: '57', environment: 'live' },
    scopes: ['events:read'],
    credential: {},
  });
});

test('an answer that is inactive, out of its time, for another audience or for no tenant gives no access', async () => {
  keys = vouchedKeys({ audience: 'aviso' });
  const ours = { ...ACME, aud: ['billing', 'aviso'] };
  answers = {
    ours: { ...ours, exp: null },
    inactive: { ...ours, active: false },
    expired: { ...ours, exp: inSeconds(0) },
    early: { ...ours, nbf: inSeconds(60) },
    theirs: { ...ours, aud: 'billing' },
    nobodys: { ...ours, tenant_id: undefined },
  };
  expect(await tally(Object.keys(answers))).toEqual({ acme: 1, unauthenticated: 5 });
  await expect(keys.identify('nobodys')).rejects.toThrow('its claim "tenant_id"');
});

test('requests that come together share a question, and a revoked key ends with the kept answer', async () => {
  expect(await tally(Array(50).fill('good'))).toEqual({ acme: 50 });
  answers.good = { active: false };
  clock.advance(CACHE_MS - 1);
  expect([await outcome('good'), asked.length]).toEqual(['acme', 1]);
  clock.advance(1);
  expect([await outcome('good'), await outcome('good')]).toEqual(['unauthenticated', 'unauthenticated']);
  expect(asked).toHaveLength(2);

  answers.good = ACME;
  clock.advance(5_000);
  expect(await outcome('good')).toBe('acme');
});

test('a kept answer does not outlast its exp', async () => {
  answers.brief = { ...ACME, exp: inSeconds(2) };
  expect(await outcome('brief')).toBe('acme');
  clock.advance(2_000);
  expect(await outcome('brief')).toBe('unauthenticated');
});

test('a flood of bad keys is cut short, and locks out no key that was good', async () => {
  await outcome('good');
  clock.advance(CACHE_MS);
  expect(await tally([...numbered('bad', 20_000), 'good'])).toEqual({
    unauthenticated: 100,
    too_many_unknown_keys: 19_900,
    acme: 1,
  });
  expect(asked).toHaveLength(102);
  clock.advance(1_000);
  expect(await tally(numbered('worse', 50))).toEqual({ unauthenticated: 10, too_many_unknown_keys: 40 });
});

test('good keys spend none of the allowance for unknown ones', async () => {
  for (const stem of ['good-a', 'good-b', 'good-c'])
    expect(await tally(numbered(stem, 60))).toEqual({ acme: 60 });
});

test('unknown keys that the provider sits on hold up no known key, and are given up', async () => {
  await outcome('good');
  clock.advance(CACHE_MS);
  misbehave = (response, key) => key !== 'good' && response.write('{"active":');
  const stalled = tally(numbered('slow', 40));
  expect(await outcome('good')).toBe('acme');
  clock.advance(5_000);
  expect(await stalled).toEqual({ introspection_unavailable: 40 });
});

test.each([
  ['a 500', (response) => response.writeHead(500).end(JSON.stringify(ACME))],
  ["a 401 for Aviso's own credential", (response) => response.writeHead(401).end('{"active":false}')],
  ['a redirect', (response) => response.writeHead(307, { location: '/elsewhere' }).end()],
  ['a page that quotes the key', (response, key) => response.end(`${key} <html>`)],
  ['active as text', (response) => response.end(JSON.stringify({ ...ACME, active: 'false' }))],
  ['exp as text', (response) => response.end(JSON.stringify({ ...ACME, exp: '2020-01-01' }))],
  ['a closed connection', (response) => response.destroy()],
])('%s gives a 503, neither a 401 nor access, until the provider is back', async (_, fault) => {
  await outcome('good');
  misbehave = fault;
  clock.advance(CACHE_MS);
  await expect(keys.identify('good')).rejects.toMatchObject({ kind: 'unavailable' });
  expect([await outcome('good'), asked.length]).toEqual(['introspection_unavailable', 2]);
  expect(warnings).toEqual([expect.not.stringContaining('good')]);

  misbehave = undefined;
  clock.advance(1_000);
  expect(await outcome('good')).toBe('acme');
});

test("Aviso's own credentials, and what cannot be the provider's key, are never sent there", async () => {
  const own = ['pl', 'ss', 'sk_staff', 'sk_publish'].map((prefix) => `${prefix}_${'a'.repeat(48)}`);
  expect(await tally([...own, 'good ñ', 'good'.repeat(2_000)])).toEqual({ unauthenticated: 6 });
  keys = vouchedKeys({ keyPrefixes: ['good_live_', 'good_test_'] });
  expect([await outcome('good_other'), await outcome('good_test_1')]).toEqual(['unauthenticated', 'acme']);
  expect(asked).toEqual(['good_test_1']);
});
