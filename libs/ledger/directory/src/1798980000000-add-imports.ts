import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddImports1798980000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- An endpoint that keeps its creation time from another system has missed no event from before Aviso got it.
      ALTER TABLE subscriptions.endpoints ADD COLUMN moved_in_at timestamptz(3);
      CREATE OR REPLACE VIEW subscriptions.published_interests AS
        SELECT id, tenant_id, environment, events, filter, disabled_reason IS NULL AS enabled,
               coalesce(moved_in_at, created_at) AS created_at
        FROM subscriptions.endpoints;

      -- A hash of each field of each row that has been imported, sealed because a field may be a guessable secret.
      -- A publisher's key has an empty tenant_id.
      CREATE TABLE subscriptions.imported_rows (
        tenant_id text COLLATE "C" NOT NULL,
        name text COLLATE "C" NOT NULL,
        sealed_hashes text NOT NULL,
        PRIMARY KEY (tenant_id, name)
      );
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
