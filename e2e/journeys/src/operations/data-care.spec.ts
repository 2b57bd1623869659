import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { isSignedBy, parseNote, parseVerifierKey } from '@aviso/evidence';
import {
  allDelivered,
  blocksOf,
  bodyOf,
  Command,
  eventually,
  expectInvalid,
  freePort,
  Installation,
  publishMany,
  SERVICES,
  steadily,
  Tenant,
  testWith,
  useInstallation,
  verify,
} from '@aviso/harness';
import { startPostgres } from '@aviso/local-infra';
import { OwnServer } from '../faults/own-server';

async function run(args, env, exitCode = 0) {
  const command = new Command(args, env);
  expect([await command.exitCode, command.output]).toEqual([exitCode, expect.any(String)]);
  return command.output;
}

describe('migrate', () => {
  const aviso = useInstallation({ layout: [] });

  test('prepares both servers with no key, and can be run again', async () => {
    const { AVISO_ADMIN_KEY, AVISO_ENCRYPTION_KEY, ...env } = aviso.env;
    for (let round = 0; round < 2; round++) await run(['migrate'], env);
    expect(await aviso.topics.names()).toHaveLength(18);
    expect(await aviso.database.query('SELECT FROM ledger.queue')).toEqual([]);
  });

  test('waits for a broker that is not up yet', async () => {
    const port = await freePort();
    const command = new Command(['migrate'], { ...aviso.env, AVISO_KAFKA_BROKERS: `127.0.0.1:${port}` });
    await command.prints('Creating the topics is failing');
    const { hostname, port: brokerPort } = new URL(`tcp://${aviso.topics.brokers}`);
    const relay = createServer((socket) => {
      pipeline(socket, connect(Number(brokerPort), hostname), socket, () => undefined);
    }).listen(port, '127.0.0.1');

    const exitCode = await command.exitCode.finally(() => relay.close());
    expect([exitCode, command.output]).toEqual([0, expect.stringContaining('Every topic exists.')]);
  });
});

describe('the encryption key', () => {
  const aviso = useInstallation({ layout: [SERVICES] });

  test('changes under load, and afterwards the old one opens nothing', async () => {
    const { tenant, receiver, endpoint } = await aviso.customer();
    const next = { AVISO_ENCRYPTION_KEY: randomBytes(32).toString('base64') };
    const both = { ...next, AVISO_PREVIOUS_ENCRYPTION_KEYS: aviso.env.AVISO_ENCRYPTION_KEY };
    expect(await run(['rotate-key'], { ...aviso.env, ...next }, 1)).toContain(
      'AVISO_PREVIOUS_ENCRYPTION_KEYS',
    );

    const replacement = await aviso.add(SERVICES, both);
    const stop = steadily(async () =>
      bodyOf(await aviso.admin.at(replacement).post('/v1/events', tenant.event()), 202),
    );
    await aviso.processes[0].stop();
    await run(['rotate-key'], { ...aviso.env, ...both });
    await aviso.database.query('UPDATE vault.data_keys SET used_from = now()');
    const secrets = [endpoint.secret];
    await allDelivered(tenant, (await stop()).length);
    for (const request of receiver.requests) verify(request, endpoint.secret);

    await eventually(
      async () => {
        secrets.push(bodyOf(await tenant.api.post(`/v1/endpoints/${endpoint.id}/roll-secret`)).secret);
        expect(await aviso.database.query('SELECT sealed_secret FROM subscriptions.endpoints')).toEqual([
          { sealed_secret: expect.stringMatching(/^2\./) },
        ]);
      },
      { intervalMs: 1_000 },
    );
    await replacement.restart('SIGTERM', { AVISO_PREVIOUS_ENCRYPTION_KEYS: undefined });
    verify(await receiver.requestFor(await tenant.publish()), secrets.at(-1));
    expect(await run(['serve', 'dispatcher'], { ...aviso.env, AVISO_HTTP_PORT: '0' }, 1)).toContain(
      'AVISO_ENCRYPTION_KEY is not the key',
    );

    // The key that signs checkpoints has outlasted the change, and is replaced with no restart.
    const [signingKey] = (await run(['evidence', 'rotate-key'], { ...aviso.env, ...next })).match(
      /^aviso\/\S+/m,
    );
    const { data } = bodyOf(await aviso.anonymous.get('/v1/evidence/keys'));
    expect(data).toEqual([{ verifier_key: signingKey }, { verifier_key: expect.any(String) }]);
    expect(bodyOf(await aviso.admin.get('/v1/audit?actor=command')).data).toMatchObject([
      { action: 'log_key.rotated', target: signingKey, actor: expect.stringMatching(/^uid \d+ on ./) },
      { action: 'encryption_key.rotated' },
    ]);
    await eventually(async () => {
      const { text } = await tenant.api.get('/v1/evidence/checkpoint');
      expect(isSignedBy(parseNote(text), parseVerifierKey(signingKey))).toBe(true);
    });
  });
});

describe('a backup', () => {
  const before = useInstallation({ layout: [['subscriptions', 'fanout', 'history']] });
  const postgres = new OwnServer(startPostgres);
  const folder = mkdtempSync(join(tmpdir(), 'aviso-test-'));
  let after: Installation;

  afterAll(async () => {
    await after?.stop().finally(() => postgres.remove());
    rmSync(folder, { recursive: true });
  });

  testWith('pg_dump', 'pg_restore')(
    'restored to a new server and empty topics sends what was pending, and keeps cursors true',
    async () => {
      const { tenant, receiver, endpoint } = await before.customer({ ordered: true });
      const ids = await publishMany(tenant, 40, () => ({ subject: 'doc' }));
      const cursorOf = async (query) => bodyOf(await tenant.api.get(`/v1/feed?${query}`)).next_cursor;
      const cursor = await cursorOf('limit=30');
      const env = { AVISO_ENCRYPTION_KEY: before.env.AVISO_ENCRYPTION_KEY, AVISO_SWEEP_INTERVAL: undefined };
      after = await new Installation({
        layout: [],
        databaseServerUrl: (await postgres.start()).url,
        env,
      }).start();

      execFileSync('bash', ['-ec', blocksOf('data-care', 'sh')[0]], {
        cwd: folder,
        env: { ...before.env, NEW_DATABASE_URL: after.database.url },
      });
      await tenant.publish();
      const tooNew = await cursorOf('limit=250');
      await after.add(SERVICES);
      await run(['rebuild'], after.env);
      const { data: entries } = bodyOf(await after.admin.get('/v1/audit'));
      expect(entries.map(({ action }) => action)).toEqual([
        'endpoints.rebuilt',
        'endpoint.created',
        'key.created',
      ]);

      const restored = new Tenant(after.admin, tenant);
      await allDelivered(restored, 40);
      expect(receiver.requests.map(({ eventId }) => eventId)).toEqual(ids);
      verify(receiver.requests[0], endpoint.secret);
      const newId = await restored.publish();
      expect(bodyOf(await restored.api.get(`/v1/feed?cursor=${cursor}`)).data.map(({ id }) => id)).toEqual([
        ...ids.slice(30),
        newId,
      ]);
      expectInvalid(await restored.api.get(`/v1/feed?cursor=${tooNew}`), 'cursor', 'backup');
      await after.topics.find('subscriptions', endpoint.id);
    },
  );
});
