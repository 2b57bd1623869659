import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddHolds1798840000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE subscriptions.tenants ADD archive_years integer, ADD legal_hold boolean NOT NULL DEFAULT false;
      CREATE OR REPLACE VIEW subscriptions.published_tenants AS
        SELECT id, retention_days, archive_years, legal_hold FROM subscriptions.tenants;

      -- The release before knows no holds, and runs beside this one during an upgrade. It erases a tenant in one
      -- transaction that deletes this row, so the trigger undoes the whole erasure.
      CREATE FUNCTION subscriptions.keep_held_tenant() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
          RAISE restrict_violation USING MESSAGE = format('The tenant %s is under a legal hold.', OLD.id);
        END $$;
      CREATE TRIGGER keep_held_tenant BEFORE DELETE ON subscriptions.tenants
        FOR EACH ROW WHEN (OLD.legal_hold) EXECUTE FUNCTION subscriptions.keep_held_tenant();
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
