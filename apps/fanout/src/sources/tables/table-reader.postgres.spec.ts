import { eventually, Link } from '@aviso/testbed';
import { useOutbox } from '../../../test/use-outbox';
import { OutboxTable } from './outbox-table';

const outbox = useOutbox();
const { sql, create, insert, read, source, leaves, stores, stored, warns } = outbox;
const numbered = (count, from = 1) => Array.from({ length: count }, (_, index) => `{"n":${from + index}}`);

/** An intake that stops at its first batch, before or after storing it, until it is woken. */
function freezing(when: 'before' | 'after') {
  let wake, freeze;
  const woken = new Promise((resolve) => (wake = resolve));
  const frozen = new Promise((resolve) => (freeze = resolve));
  const submitEach = async (events) => {
    if (when === 'before') await (freeze(), woken);
    const results = await outbox.intake.submitEach(events);
    await (freeze(), woken);
    return results;
  };
  return { intake: { submitEach }, frozen, wake };
}

describe('taking rows', () => {
  test('a row whose transaction commits after a later one is not skipped', async () => {
    await create();
    const slow = await outbox.connect();
    await slow.query(`BEGIN; INSERT INTO outbox (payload) VALUES ('{"n":1}')`);
    await insert('{"n":2}');
    read();
    await stores(['{"n":2}']);

    await slow.query('COMMIT');
    await stores(['{"n":2}', '{"n":1}']);
    await leaves([]);
    expect(outbox.warnings).toEqual([]);
  });

  test('two readers at once store each row once, in order', async () => {
    await create();
    await insert(...numbered(1_600));
    // Their names differ, so each has a lease.
    read(source({ name: 'one' }));
    read(source({ name: 'other' }));

    await leaves([]);
    expect(await stored()).toEqual(numbered(1_600));
  });

  test('a row stays until its event is stored', async () => {
    await create();
    await insert('{"n":1}');
    read(source(), { intake: { submitEach: () => Promise.reject(new Error('The ledger is away.')) } });

    await warns('The ledger is away.');
    expect(await outbox.left()).toEqual([1]);
  });

  test.each(['before', 'after'] as const)(
    'a reader that freezes %s storing is replaced, and does no harm when it wakes to a reset sequence',
    async (when) => {
      await create();
      await insert('{"n":1}');
      const { intake, frozen, wake } = freezing(when);
      const sleeper = read(source(), { intake });
      await frozen;
      await sql('UPDATE ledger.table_leases SET ends_at = now()');
      const other = read();
      await leaves([]);
      await other.stop();

      await sql('TRUNCATE outbox RESTART IDENTITY');
      await insert('{"n":1}');
      const stopped = sleeper.stop();
      wake();
      await stopped;
      expect([await outbox.left(), await stored()]).toEqual([[1], ['{"n":1}']]);

      read();
      await stores(['{"n":1}', '{"n":1}']);
    },
  );

  test('a reader that stops reading in mid-result holds no lock and no snapshot', async () => {
    await create();
    await insert(
      JSON.stringify({ xml: 'x'.repeat(2_900_000) }),
      JSON.stringify({ xml: 'x'.repeat(7_900_000) }),
    );
    const sessions = () =>
      sql('SELECT wait_event, backend_xmin FROM pg_stat_activity WHERE usename = $1', [outbox.user]);

    // Another test's migration can empty the caches of every session on the server. A session that fills them again has a
    // snapshot of the system catalogues until its statement ends, so such a try says nothing and is repeated.
    await eventually(async () => {
      const link = await Link.toPostgres(outbox.url);
      const silenced = link.silenceAt({ at: 'mid-result', afterBytes: 100_000 });
      const reader = read(source(), { env: { BILLING_URL: link.through(outbox.url) } });
      try {
        await silenced;
        await eventually(async () => expect(await sessions()).toMatchObject([{ wait_event: 'ClientWrite' }]));
        await sql('BEGIN; LOCK outbox NOWAIT; COMMIT');
        expect(await sessions()).toEqual([{ wait_event: 'ClientWrite', backend_xmin: null }]);
      } finally {
        await reader.stop();
        await link.close();
      }
    });
  });

  test('a reader that cannot reach the table leaves it to one that can', async () => {
    await create();
    await insert('{"n":1}');
    read(source(), { env: {} });
    await warns('BILLING_URL is not set');
    read();

    await stores(['{"n":1}']);
  });

  test('marks rows in the order of order_by, skipped ones too, whatever their names', async () => {
    const table = `"Out'box; $$--"`;
    await sql(`
      CREATE TABLE ${table} (id uuid DEFAULT gen_random_uuid(), "a""b" int, type text, payload json, "Taken'\\" timestamptz,
                             PRIMARY KEY (id, "a""b")) PARTITION BY HASH (id);
      CREATE TABLE even PARTITION OF ${table} FOR VALUES WITH (MODULUS 2, REMAINDER 0);
      CREATE TABLE odd PARTITION OF ${table} FOR VALUES WITH (MODULUS 2, REMAINDER 1);
      GRANT SELECT, UPDATE ("Taken'\\") ON ${table} TO ${outbox.user};
      INSERT INTO ${table} ("a""b", type, payload)
      SELECT n, CASE n WHEN 21 THEN 'internal' ELSE 'a.b' END, format('{"n":%s}', n)::json FROM generate_series(21, 1, -1) n`);
    const postgres = { table: `${outbox.name}.${table}`, order_by: 'a"b', mark: "Taken'\\" };
    read(source({ postgres, when: { column: 'type', is_not: 'internal' } }));

    await stores(numbered(20));
    await eventually(async () =>
      expect(await sql(`SELECT FROM ${table} WHERE "Taken'\\" IS NOT NULL`)).toHaveLength(21),
    );
    await warns(`("a""b") WHERE "Taken'\\" IS NULL;`);
  });

  test.each(['json', 'text', 'bytea'])(
    'keeps the bytes of %s, whatever the defaults of the session',
    async (type) => {
      const data = '{ "z": 168.00,\n\t"a": 12345678901234567890, "ñ": "\\u00f1 \\u0000 \\\\x 🧾" }';
      await create(`id int PRIMARY KEY, type char(20), payload ${type}, number numeric, at timestamptz`);
      for (const setting of [
        `timezone = 'America/El_Salvador'`,
        `datestyle = 'SQL, DMY'`,
        'bytea_output = escape',
        'standard_conforming_strings = off',
      ])
        await sql(`ALTER ROLE ${outbox.user} SET ${setting}`);
      await sql(`INSERT INTO outbox VALUES (1, 'a.b', $1, 90071992547409931.10, '2026-10-12 16:15:04.25Z')`, [
        type === 'bytea' ? Buffer.from(data) : data,
      ]);
      read(source({ event: { subject: { column: 'number' }, occurred_at: { column: 'at' } } }));

      await stores([data]);
      expect(await outbox.events()).toMatchObject([
        { subject: '90071992547409931.10', occurred_at: new Date('2026-10-12T16:15:04.250Z') },
      ]);
    },
  );

  test('a batch of whole invoices ends at 3 MB', async () => {
    await create();
    await sql(
      `INSERT INTO outbox (payload) SELECT json_build_object('xml', repeat('x', 200000)) FROM generate_series(1, 40)`,
    );
    const table = new OutboxTable(source(), { env: { BILLING_URL: outbox.url } });

    expect(await table.read(await table.list(500)).finally(() => table.close())).toHaveLength(15);
    read();
    await leaves([]);
    expect(await stored()).toHaveLength(40);
  });
});

describe('rows that stay behind', () => {
  test('bad rows block no other while Kafka is away, and leave once their copies are safe', async () => {
    await create(`id serial PRIMARY KEY, type text DEFAULT 'a.b', payload bytea`);
    await sql(
      `INSERT INTO outbox (payload) SELECT '\\xff'::bytea FROM generate_series(1, 600) UNION ALL SELECT '{"n":1}'`,
    );
    let isAway = true;
    read(source(), {
      setAside: (row, refusal) =>
        isAway ? Promise.reject(new Error('No broker.')) : outbox.setAside(row, refusal),
    });

    await stores(['{"n":1}']);
    await warns('No broker.');
    await leaves(Array.from({ length: 600 }, (_, index) => index + 1));
    isAway = false;
    await leaves([]);
    expect(outbox.rejected).toHaveLength(600);
    expect(outbox.rejected).toContainEqual({
      place: 'id 1',
      value: '{"id":1,"type":"a.b","payload":"\\\\xff"}',
      reason: expect.stringContaining('data (column payload)'),
    });
  });

  test('past 10,000 bad rows without a copy, reading waits for Kafka and says so', async () => {
    await create();
    await insert(`{"a":${'['.repeat(5_000)}${']'.repeat(5_000)}}`, ...Array(9_999).fill('1'), '{"n":1}');
    let bringBack;
    const isBack = new Promise((resolve) => (bringBack = resolve));
    read(source(), { setAside: () => isBack });

    await warns('10000 rows could not be set aside').finally(bringBack);
    await stores(['{"n":1}']);
  });

  test('a row of 50 MB is reported and never removed, and is taken once it is corrected', async () => {
    await create();
    await sql(
      `INSERT INTO outbox (payload) VALUES (json_build_object('xml', repeat('x', 50000000))), ('{"n":2}')`,
    );
    read();

    await warns('The row with id 1 is passed over');
    await insert('{"n":3}');
    await stores(numbered(2, 2));
    await leaves([1]);
    expect(outbox.rejected).toEqual([
      { place: 'id 1', value: undefined, reason: expect.stringContaining('8 MB') },
    ]);
    await sql(`UPDATE outbox SET payload = '{"n":4}'`);
    await stores(numbered(3, 2));
  });

  test.each([
    [
      'a foreign key',
      'CREATE TABLE notes (id bigint REFERENCES outbox); INSERT INTO notes VALUES (2)',
      'violates foreign key',
    ],
    [
      'a trigger that edits it instead',
      `CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT
         AS 'BEGIN UPDATE outbox SET type = type WHERE id = OLD.id; RETURN NULL; END';
       CREATE TRIGGER keep BEFORE DELETE ON outbox FOR EACH ROW WHEN (OLD.id = 2) EXECUTE FUNCTION keep()`,
      'a trigger, a policy or another session',
    ],
    ['a lock', 'BEGIN; SELECT FROM outbox WHERE id = 2 FOR UPDATE', 'lock timeout'],
  ])('a row that is kept by %s is read once, and starves no other', async (_, keeping, cause) => {
    await create();
    await insert(...numbered(3));
    await (await outbox.connect()).query(keeping);
    let accepted = 0;
    read(source(), { count: (result, rows) => (accepted += result === 'accepted' ? rows : 0) });

    await warns(cause);
    await insert('{"n":4}');
    await stores(numbered(4));
    await leaves([2]);
    expect(accepted).toBe(4);
  });
});
