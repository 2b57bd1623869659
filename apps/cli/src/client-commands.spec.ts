import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inTurn, Receiver } from '@aviso/harness/receiver';
import { runInProcess } from '../test/run-in-process';
import { addListenCommand } from './listen/listen';
import { addDeliveriesCommand } from './operations/deliveries';
import { addEndpointsCommand } from './operations/endpoints';
import { addKeysCommand } from './operations/keys';
import { addRecoverCommand } from './operations/recover';
import { addTenantsCommand } from './operations/tenants';
import { addPublishCommand } from './publish/publish';

const COMMANDS = [
  addDeliveriesCommand,
  addEndpointsCommand,
  addKeysCommand,
  addListenCommand,
  addPublishCommand,
  addRecoverCommand,
  addTenantsCommand,
];
const folder = mkdtempSync(join(tmpdir(), 'aviso-test-'));
const json = (status, body) => ({
  status,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
});

let server, url;
beforeEach(async () => {
  server = await Receiver.start(500);
  url = `http://127.0.0.1:${server.port}`;
});
afterEach(() => server.stop());
afterAll(() => rmSync(folder, { recursive: true }));

const run = (args, env = {}) =>
  runInProcess((program) => COMMANDS.forEach((add) => add(program)), args, {
    AVISO_URL: url,
    AVISO_KEY: 'a-key',
    AVISO_DATA_DIR: folder,
    ...env,
  });

it.each([
  [['listen'], '--forward-to'],
  [['recover', 'ep_1', '--since', '2026-10-12T10:00'], 'with its offset'],
  [['tenants', 'set', 'acme', '--key', 'a-key'], 'Give a setting'],
  [['tenants', 'set', 'acme', '--contacts', '', '--key', 'a-key'], 'It is empty'],
  [['tenants', 'set', 'acme', '--reset', 'contact', '--key', 'a-key'], '--reset takes name, contacts'],
  [['tenants', '--tenant', 'acme', '--key', 'a-key'], 'aviso tenants get acme'],
  [['endpoints'], 'has left no tenant key'],
  [['endpoints', 'show', '', '--key', 'a-key'], 'id is empty'],
  [['deliveries', '--endpoint', '', '--key', 'a-key'], 'It is empty'],
  [['endpoints', '--key', ''], '--key is empty'],
  [['publish', join(folder, 'absent.json'), '--key', 'a-key'], 'absent.json'],
])('exits with 2 for %j', async (args, message) => {
  expect(await run(args, { AVISO_KEY: '' })).toEqual({ code: 2, output: expect.stringContaining(message) });
  expect(server.requests).toEqual([]);
});

it('sends only the settings of a tenant that are given or reset', async () => {
  server.behaviour = json(200, { id: 'acme' });
  const flags =
    '--contacts a@acme.test --contacts b@acme.test --retention-days 30 --legal-hold true --reset partner-id';

  expect(await run(['tenants', 'set', 'acme', ...flags.split(' ')])).toMatchObject({ code: 0 });
  expect(server.requests.map(({ text }) => JSON.parse(text))).toEqual([
    { contacts: ['a@acme.test', 'b@acme.test'], retention_days: 30, legal_hold: true, partner_id: null },
  ]);
});

it('tries again when Aviso asks it to, under the same idempotency key', async () => {
  server.behaviour = inTurn(503, json(202, { id: 'dlv_1' }));

  expect(await run(['deliveries', 'resend', 'dlv_1'])).toEqual({
    code: 0,
    output: 'Aviso answered 503. Trying again in 1s.\nid  dlv_1\n',
  });
  const [first, second] = server.requests.map(({ headers }) => headers['idempotency-key']);
  expect(first).toBeTruthy();
  expect(second).toBe(first);
});

it.each([
  [
    { status: 307, headers: { location: '/elsewhere' } },
    'URL/v1/keys answered 307, and not as Aviso does. Is --url right?',
  ],
  [json(500, { code: 'internal_error', detail: 'Clear\x1b[2J.' }), '500 internal_error: Clear\\u001b[2J.'],
  [
    json(400, { code: 'tenant_required', detail: 'Say whom.' }),
    '400 tenant_required: Say whom. With the admin key, give --tenant.',
  ],
  [
    (_request, response) => (response.destroy(), 'silence'),
    /^Aviso did not answer at URL \(.*socket hang up.*\)\. Is it running, and is --url right\?$/s,
  ],
])('reports a failed request at once, and exits with 1 (%#)', async (behaviour, message) => {
  server.behaviour = behaviour;
  const { code, output } = await run(['keys']);

  expect(output.trim().replace(url, 'URL')).toMatch(message);
  expect(code).toBe(1);
  expect(server.requests).toHaveLength(1);
});

it.each([
  [300, true],
  [500, false],
])('lists the first %d of 500 deliveries, and says whether there are more', async (limit, hasMore) => {
  const page = (next_cursor) => json(200, { data: Array(250).fill({ id: 'dlv_1' }), next_cursor });
  server.behaviour = inTurn(page('next'), page(null));
  const { output } = await run(['deliveries', '--limit', `${limit}`]);

  expect(output.match(/^dlv_1/gm)).toHaveLength(limit);
  expect(output.includes(`These are the first ${limit}.`)).toBe(hasMore);
});

it('publishes the good events of a batch that one bad event has spoilt', async () => {
  const file = join(folder, 'events.jsonl');
  writeFileSync(file, ['a', 'bad', 'c', 'd'].map((type) => `{"type":"${type}","data":{"n":1.0}}\n`).join(''));
  server.behaviour = ({ text }) =>
    text.includes('"bad"')
      ? json(422, { code: 'invalid_input', detail: 'events[0].type is bad' })
      : json(202, { data: JSON.parse(text).events.map(({ type }) => ({ id: type })) });

  expect(await run(['publish', file])).toEqual({
    code: 1,
    output: expect.stringMatching(/\nLine 2: 422 invalid_input: type is bad\n3 published, 1 refused.\n$/),
  });
  expect(server.requests.at(-1).text).toContain('{"n":1.0}');
});

describe('an export', () => {
  const headers = { 'content-disposition': 'attachment' };

  it("takes its format from the file's name, and its filters from the flags", async () => {
    const file = join(folder, 'failed.JSONL');
    server.behaviour = { status: 200, headers, body: '{}\n' };

    const { code } = await run(['deliveries', 'export', '--endpoint', 'ep_1', '--out', file]);

    expect([code, readFileSync(file, 'utf8')]).toEqual([0, '{}\n']);
    expect(server.requests[0].path).toBe('/v1/exports/deliveries?endpoint_id=ep_1&format=jsonl');
  });

  it('that is cut short fails, and leaves the earlier file', async () => {
    const file = join(folder, 'month.csv');
    writeFileSync(file, 'earlier');
    server.behaviour = { status: 200, headers, body: 'a,b\r\n"' };

    expect(await run(['deliveries', 'export', '--out', file])).toEqual({
      code: 1,
      output: '\nThe export was cut short: it ends in the middle of a row\n',
    });
    expect(readFileSync(file, 'utf8')).toBe('earlier');
  });
});
