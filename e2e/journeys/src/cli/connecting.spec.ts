import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Behaviour, Receiver, run } from '@aviso/harness';

const COMMANDS = [
  'listen',
  'publish',
  'trigger',
  'verify',
  'tenants',
  'keys',
  'endpoints',
  'deliveries',
  'recover',
  'import',
];
const JSON_TYPE = { 'content-type': 'application/json' };
const folder = mkdtempSync(join(tmpdir(), 'aviso-test-'));
let server: Receiver | undefined;
afterEach(() => server?.stop().then(() => (server = undefined)));
afterAll(() => rmSync(folder, { recursive: true }));

async function standIn(behaviour: Behaviour) {
  server = await Receiver.start(behaviour);
  return { AVISO_URL: `http://127.0.0.1:${server.port}`, AVISO_KEY: 'a-key' };
}

it.each(COMMANDS)('%s has help and --json, and loads no server code', async (name) => {
  const probe = join(folder, 'probe.js');
  writeFileSync(
    probe,
    "process.on('exit', () => fs.writeFileSync(__filename + '.txt', Object.keys(require.cache).join())); const fs = require('fs');",
  );
  const { code, output } = await run([name, '--help'], { NODE_OPTIONS: `--require ${probe}` });
  const loaded = readFileSync(`${probe}.txt`, 'utf8');

  expect([code, output]).toEqual([0, expect.stringContaining('--json')]);
  expect(loaded).toContain('commander');
  expect(loaded).not.toMatch(/node_modules\/(@nestjs|fastify|typeorm|kafkajs|pg)\//);
});

it('gives a long result whole through a pipe', async () => {
  const data = Array.from({ length: 20_000 }, (_, id) => ({ id, url: '\u009b2J' }));
  const env = await standIn({
    status: 200,
    headers: JSON_TYPE,
    body: JSON.stringify({ data, next_cursor: null }),
  });
  const { json, output } = await run(['endpoints', '--json'], env);

  expect(json).toEqual([data]);
  expect(output).not.toContain('\u009b');
});
