import type { MigrationInterface, QueryRunner } from 'typeorm';

export class PublishTenantNames1798940000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A tenant needs no settings, so it may have only a key or an endpoint to show that it exists.
      CREATE VIEW subscriptions.published_tenant_names AS
        SELECT id, name FROM (
          SELECT id FROM subscriptions.tenants
          UNION SELECT tenant_id FROM subscriptions.endpoints
          UNION SELECT tenant_id FROM subscriptions.keys WHERE tenant_id IS NOT NULL
        ) known LEFT JOIN subscriptions.tenants USING (id);
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
