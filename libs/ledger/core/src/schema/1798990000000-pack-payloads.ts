import type { MigrationInterface, QueryRunner } from 'typeorm';

export class PackPayloads1798990000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- An event has either data or packed_data. Neither change touches a row. With a column of its own, a packed payload
      -- is missing to an earlier release, which would otherwise send its compressed bytes as if they were the event.
      ALTER TABLE ledger.events ADD packed_data bytea, ALTER data DROP NOT NULL;
      ALTER TABLE ledger.events ALTER packed_data SET STORAGE EXTERNAL; -- it is compressed already

      -- It has one row, which says whether payloads are packed where the operator has not said.
      CREATE TABLE ledger.formats (packs_payloads boolean PRIMARY KEY);
    `);
    await runner.query('INSERT INTO ledger.formats VALUES ($1)', [!(await hasBeenServed(runner))]);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}

/** The first service that starts on a database stores a data key. Without one, no earlier release can be running. */
async function hasBeenServed(runner: QueryRunner): Promise<boolean> {
  const vaults: unknown[] = await runner.query(`SELECT WHERE to_regclass('vault.data_keys') IS NOT NULL`);
  const keys: unknown[] = vaults.length > 0 ? await runner.query('SELECT FROM vault.data_keys LIMIT 1') : [];
  return keys.length > 0;
}
