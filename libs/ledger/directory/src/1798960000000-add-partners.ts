import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddPartners1798960000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Erasing a partner deletes its row, which unlinks its taxpayers even if the release before does the erasing.
      ALTER TABLE subscriptions.tenants ADD partner_id text COLLATE "C" REFERENCES subscriptions.tenants ON DELETE SET NULL;
      CREATE INDEX tenants_by_partner ON subscriptions.tenants (partner_id, id) WHERE partner_id IS NOT NULL;

      CREATE VIEW subscriptions.published_partners AS SELECT id AS tenant_id, partner_id FROM subscriptions.tenants;
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
