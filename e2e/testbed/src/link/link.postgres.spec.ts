import { Client } from 'pg';
import { eventually } from '../eventually';
import { Link } from './link';

const url = String(process.env.AVISO_TEST_DATABASE_URL);
const observer = new Client(url);
let link: Link;
let client: Client;
let pid: number;

/** What the server's end of the linked connection is doing. It is undefined once that has ended. */
async function backend(): Promise<unknown> {
  const sql = 'SELECT state, wait_event FROM pg_stat_activity WHERE pid = $1';
  return (await observer.query(sql, [pid])).rows[0];
}

beforeAll(() => observer.connect());
afterAll(() => observer.end());

beforeEach(async () => {
  link = await Link.toPostgres(url);
  client = new Client(link.through(url)).on('error', () => undefined);
  await client.connect();
  pid = (await client.query('SELECT pg_backend_pid() AS pid')).rows[0].pid;
});
afterEach(() => link.close());

it('falls silent between the Execute of a chosen statement and its Sync, and heals', async () => {
  const chosen = { name: 'chosen', text: 'SELECT $1::int AS chosen' };
  await client.query({ ...chosen, values: [1] });
  const silenced = link.silenceAt({ at: 'before-sync', sql: /chosen/ });
  await client.query('SELECT $1::int AS other', [2]);
  const answer = client.query({ ...chosen, values: [3] });

  expect(await silenced).toBe(true);
  await eventually(async () =>
    expect(await backend()).toEqual({ state: 'active', wait_event: 'ClientRead' }),
  );
  link.heal();
  expect((await answer).rows).toEqual([{ chosen: 3 }]);
});

it('blocks the server in the middle of a large result, and leaves other connections alone', async () => {
  const silenced = link.silenceAt({ at: 'mid-result', afterBytes: 100_000 }, 'connection');
  const answer = client.query(`SELECT repeat('x', 100000) FROM generate_series(1, 300)`);

  expect(await silenced).toBe(true);
  await eventually(async () =>
    expect(await backend()).toEqual({ state: 'active', wait_event: 'ClientWrite' }),
  );
  expect(link.carriedBytes.toClient).toBeLessThan(110_000);
  const other = new Client(link.through(url));
  await other.connect();
  await other.end();
  link.heal();
  expect((await answer).rowCount).toBe(300);
});

it('tells the server of a close only once it has healed', async () => {
  link.silence();
  client.connection.stream.destroy();
  await observer.query('SELECT pg_sleep(0.1)');
  expect(await backend()).toBeDefined();

  link.heal();
  await eventually(async () => expect(await backend()).toBeUndefined());
});

it('carries no more than its limit', async () => {
  link.limit(1_000_000);
  const startedAtMs = performance.now();
  await client.query(`SELECT repeat('x', 300000)`);

  expect(performance.now() - startedAtMs).toBeGreaterThan(250);
});

it('gives up a watch when it heals', async () => {
  const reached = link.reach({ at: 'before-sync' });
  link.heal();

  expect(await reached).toBe(false);
});

it('holds answers back by its delay, and keeps them whole and in order', async () => {
  link.delay(40);
  const startedAtMs = performance.now();

  await client.query('SELECT');
  expect(performance.now() - startedAtMs).toBeGreaterThanOrEqual(40);

  const { rows } = await client.query(`SELECT n, repeat('x', 1000) FROM generate_series(1, 3000) n`);
  expect(rows.map(({ n }) => n)).toEqual(Array.from({ length: 3000 }, (_, index) => index + 1));
});
