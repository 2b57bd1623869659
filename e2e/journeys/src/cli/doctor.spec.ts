import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  Command,
  type Env,
  eventually,
  freePort,
  inTurn,
  SERVICES,
  TestDatabase,
  Topics,
  uniqueName,
  useInstallation,
} from '@aviso/harness';

// A dispatcher that sweeps could mend the damage that a test has made before the doctor sees it.
const aviso = useInstallation({ layout: [SERVICES], env: { AVISO_SWEEP_INTERVAL: 'off' } });
const dataDir = mkdtempSync(join(tmpdir(), 'aviso-doctor-'));
afterAll(() => rmSync(dataDir, { recursive: true }));

async function run(args: string[], env: Env = {}) {
  const { AVISO_ADMIN_KEY, AVISO_ENCRYPTION_KEY, ...keyless } = aviso.env;
  const command = new Command(['doctor', ...args], { ...keyless, AVISO_DATA_DIR: dataDir, ...env });
  return { exitCode: await command.exitCode, output: command.output };
}

/** `verdicts` has each check's problem codes, or else its status. */
async function diagnose(env: Env = {}, grace = '1m') {
  const { exitCode, output } = await run(['--json', '--grace', grace], env);
  const { healthy, checks } = JSON.parse(output);
  expect(exitCode).toBe(healthy ? 0 : 1);
  const verdicts: Record<string, string> = {};
  for (const { name, status, problems } of checks) {
    verdicts[name] = problems.map(({ code }: { code: string }) => code).join() || status;
  }
  return { healthy, verdicts, output };
}

/** A delivery whose next attempt is an hour away and will succeed. `alter` runs a statement on its rows alone. */
async function waitingRetry() {
  const { tenant, endpoint } = await aviso.customer(
    { ordered: true, retry_schedule: ['1h'] },
    inTurn(500, 200),
  );
  const eventId = await tenant.publish({ subject: 'doc' });
  const { id } = await tenant.delivery(eventId, { attempt_count: 1 });
  const alter = (sql: string) => aviso.database.query(`${sql} WHERE endpoint_id = $1`, [endpoint.id]);
  return { tenant, eventId, id, alter };
}

it('passes a healthy installation in which one delivery waits for a retry and another behind it', async () => {
  const { tenant } = await aviso.customer({ ordered: true, retry_schedule: ['1h'] }, () => 500);
  const [head] = await tenant.publishBatch([{ subject: 'doc' }, { subject: 'doc' }]);
  await tenant.delivery(String(head), { attempt_count: 1 });

  const { exitCode, output } = await eventually(async () => {
    const result = await run(['--grace', '0s']);
    expect(result.output).toMatch(/ok +consumers +fanout 1, dispatcher 1, subscriptions 1/);
    return result;
  });

  expect(output.match(/^ok /gm)).toHaveLength(6);
  expect(output).toContain('2 queued, 0 stranded');
  expect(exitCode).toBe(0);
});

it('says what to do about servers that do not answer, and shows no password', async () => {
  const { exitCode, output } = await run([], {
    AVISO_DATABASE_URL: `postgres://aviso:hunter2@127.0.0.1:${await freePort()}/aviso`,
    AVISO_KAFKA_BROKERS: `127.0.0.1:${await freePort()}`,
  });

  expect(output).toMatch(/FAILED +postgres.*\n.*ECONNREFUSED.*\n +To do: .*AVISO_DATABASE_URL/);
  expect(output).toMatch(/FAILED +kafka.*\n.*ECONNREFUSED.*\n +To do: .*AVISO_KAFKA_BROKERS/);
  expect(output.match(/^skipped /gm)).toHaveLength(4);
  expect(output).not.toContain('hunter2');
  expect(exitCode).toBe(1);
});

it('finds migrations and topics missing, and makes none', async () => {
  const name = uniqueName('bare');
  const database = new TestDatabase(aviso.database.url, name);
  await database.create();
  try {
    const { verdicts } = await diagnose({ AVISO_DATABASE_URL: database.url, AVISO_TOPIC_PREFIX: name });

    expect(verdicts).toEqual({
      postgres: 'ok',
      migrations: 'pending_migrations',
      deliveries: 'skipped',
      kafka: 'ok',
      topics: 'missing_topics',
      consumers: 'skipped',
    });
    expect(await database.query('SELECT relname FROM pg_stat_user_tables')).toEqual([]);
    expect(await new Topics(aviso.topics.brokers, name).names()).toEqual([]);
  } finally {
    await database.drop();
  }
});

it('names a tenant whose log was changed, while its deliveries go on, and passes once the log is put back', async () => {
  const { tenant } = await aviso.customer();
  const ofTenant = (sql: string) =>
    aviso.database.query(`${sql} WHERE feed_id = (SELECT id FROM ledger.feeds WHERE tenant_id = $1)`, [
      tenant.id,
    ]);
  const sealed = (size: string) =>
    eventually(async () =>
      expect((await tenant.api.get('/v1/evidence/checkpoint')).text.split('\n')[1]).toBe(size),
    );
  const flipBit = () =>
    ofTenant('UPDATE ledger.logs SET frontier = set_bit(frontier, 0, 1 - get_bit(frontier, 0))');
  await tenant.publish();
  await sealed('1');

  await flipBit();
  await tenant.delivery(await tenant.publish());
  await ofTenant(`UPDATE ledger.unsealed SET queued_at = now() - interval '5 min'`);
  await eventually(async () => expect(await ofTenant('SELECT FROM ledger.setbacks')).toHaveLength(1));
  const { verdicts, output } = await diagnose({}, '0s');
  await flipBit();

  expect(verdicts.deliveries).toBe('sealing_behind,failing_sealing');
  expect(output).toMatch(
    new RegExp(`The sealing for ${tenant.id} has failed .* its tree is not the one that was signed`),
  );
  await sealed('2');
  expect((await diagnose({}, '0s')).verdicts.deliveries).toBe('ok');
});

it('finds a database that a later version has migrated', async () => {
  await aviso.database.query(`INSERT INTO aviso_migrations (timestamp, name) VALUES (1, 'FromTheFuture')`);
  const { verdicts } = await diagnose();
  await aviso.database.query(`DELETE FROM aviso_migrations WHERE name = 'FromTheFuture'`);

  expect(verdicts).toMatchObject({ migrations: 'unknown_migrations', deliveries: 'skipped' });
});

it('names deliveries that damage to the ledger has stranded, and its remedy frees them', async () => {
  const victims = await Promise.all([waitingRetry(), waitingRetry(), waitingRetry()]);
  await victims[0].alter('DELETE FROM ledger.queue');
  await victims[1].alter('UPDATE ledger.queue SET due_at = NULL');
  await victims[2].alter(`UPDATE ledger.deliveries SET status = 'delivered'`);

  const { verdicts, output } = await diagnose();
  expect(verdicts.deliveries).toBe('headless_line,not_pending,not_queued');

  for (const { tenant, eventId, id } of victims) {
    expect(output).toContain(`${id} (${tenant.id}, live)`);
    await tenant.admin.post(`/v1/deliveries/${id}/resend`);
    await tenant.delivery(eventId, { status: 'delivered', attempt_count: 2 });
  }
  expect(await diagnose()).toMatchObject({ healthy: true });
});

it('finds work that no dispatcher is doing, changes none of it, and passes once one is back', async () => {
  const victims = await Promise.all([waitingRetry(), waitingRetry()]);
  await aviso.process('dispatcher').stop();
  await victims[0].alter('UPDATE ledger.queue SET due_at = now()');
  await victims[1].alter('UPDATE ledger.queue SET due_at = now(), claim = gen_random_uuid()');
  const before = await aviso.database.dump();

  expect((await diagnose({}, '0s')).verdicts).toMatchObject({
    deliveries: 'lapsed_claim,overdue',
    consumers: 'no_fanout,no_dispatcher,no_subscriptions',
  });
  expect((await diagnose({}, '1h')).verdicts.deliveries).toBe('ok');
  expect(await aviso.database.dump()).toBe(before);

  await aviso.add(SERVICES, { AVISO_SWEEP_INTERVAL: '1s' });
  await Promise.all(victims.map(({ tenant, eventId }) => tenant.delivery(eventId)));
  await eventually(async () => expect(await diagnose({}, '0s')).toMatchObject({ healthy: true }));
});

it('notes, without failing, that an upgraded database leaves payloads uncompressed until the operator has chosen', async () => {
  const notesOf = async (env = {}) => {
    const { notes } = JSON.parse((await run(['--json'], env)).output);
    return notes.map(({ code }) => code).filter((code) => code !== 'old_node');
  };
  expect(await notesOf()).toEqual([]);

  await aviso.database.query('UPDATE ledger.formats SET packs_payloads = false');

  expect(await notesOf()).toEqual(['payloads_uncompressed']);
  expect(await notesOf({ AVISO_COMPRESS_PAYLOADS: 'false' })).toEqual([]);
});
