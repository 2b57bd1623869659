import { useLedger } from '@aviso/harness/ledger';
import { blocksOf } from '@aviso/harness/manual';
import { statement } from '@aviso/postgres';
import { addAuditEntries } from './add-entries';
import { readCompleteUntil } from './complete-until';
import { readAuditEntries } from './read-entries';

const ledger = useLedger();
const entry = (actor, target) => ({ actor, action: 'delivery.resent', target }) as const;
const targetsOf = async (filter, limit = 10) =>
  (await readAuditEntries(ledger.database.planned, filter, limit)).map(({ target }) => target);

test('an actor is found by its id or its name as people type it, together with what its links did', async () => {
  const maker = { id: 'key_1', name: 'Mesa de  Atención' };
  await addAuditEntries(ledger.database, [
    entry({ kind: 'staff', ...maker }, 'own'),
    entry({ kind: 'panel_link', ...maker, user: 'Cajero Núñez' }, 'by link'),
    entry({ kind: 'panel_link', ...maker, user: maker.name }, 'named twice'),
    entry({ kind: 'key', id: 'key_2', name: 'Mesa' }, 'other'),
  ]);

  for (const actor of ['key_1', 'MESA DE ATENCION'])
    expect(await targetsOf({ actor })).toEqual(['named twice', 'by link', 'own']);
  expect(await targetsOf({ actor: 'cajero nunez' })).toEqual(['by link']);
});

test.each([
  "UPDATE audit.entries SET actor_name = 'another'",
  'DELETE FROM audit.entries',
  'TRUNCATE audit.entries',
])('the table refuses: %s', async (sql) => {
  await expect(ledger.server.query(sql)).rejects.toThrow('append-only');
});

test('a collector that goes on from the time until which the log is complete gets an entry that commits late', async () => {
  const actor = { kind: 'key', id: 'key_slow' } as const;
  const resumeAt = await ledger.database.transaction(async (slow) => {
    await addAuditEntries(slow, [entry(actor, 'late')]);
    await ledger.server.query('SELECT pg_sleep(0.002)');
    await addAuditEntries(ledger.database, [entry(actor, 'prompt')]);
    const time = await readCompleteUntil(ledger.database.planned);
    expect(await targetsOf({ actor: actor.id })).toEqual(['prompt']);
    return time;
  });

  expect(await targetsOf({ actor: actor.id, sinceMs: resumeAt.getTime() })).toEqual(['prompt', 'late']);
  expect((await readCompleteUntil(ledger.database.planned)).getTime()).toBeGreaterThan(resumeAt.getTime());
});

describe('in a long log whose older half is one import', () => {
  const ROWS_READ = statement<{ count: number }>(
    'audit-rows-read',
    `SELECT sum(pg_stat_get_xact_tuples_returned(oid))::float8 AS count FROM pg_class WHERE relnamespace = 'audit'::regnamespace`,
  );
  beforeAll(() =>
    ledger.server.query(`
      INSERT INTO audit.entries (occurred_at, id, action, tenant_id, target, details, actor_kind, actor_id, folded_name)
      SELECT to_timestamp(n), gen_random_uuid(), CASE WHEN n < 5000 THEN 'key.created' ELSE 'delivery.read' END,
             'tenant_' || n / 1000, 'target_' || n / 1000, '{}', 'staff', 'key_of_' || n / 5000, 'name ' || n / 5000
      FROM generate_series(0, 9999) n;
      ANALYZE audit.entries`),
  );

  test.each([
    {},
    { actor: 'key_of_0' },
    { actor: 'Name 0' },
    { action: 'key.created' },
    { tenantId: 'tenant_0', untilMs: 500_000 },
    { target: 'target_1' },
    { actor: 'key_of_0', before: { occurredAt: new Date(1_000_000), id: '0'.repeat(32) } },
  ])('a page reads little more than it gives: %j', async (filter) => {
    await ledger.database.unitOfWork(async (unit) => {
      const [before] = await unit.run(ROWS_READ);
      expect(await readAuditEntries(unit, filter, 25)).toHaveLength(25);
      const [after] = await unit.run(ROWS_READ);
      expect(after.count - before.count).toBeLessThan(100);
    });
  });

  test("the manual's way to remove old entries leaves the new ones, and the table append-only", async () => {
    await addAuditEntries(ledger.database, [entry({ kind: 'key', id: 'key_of_0' }, 'new')]);
    await ledger.server.query(blocksOf('audit-log', 'sql')[0]);

    expect(await targetsOf({ actor: 'key_of_0' })).toEqual(['new']);
    await expect(ledger.server.query('DELETE FROM audit.entries')).rejects.toThrow('append-only');
  });
});
