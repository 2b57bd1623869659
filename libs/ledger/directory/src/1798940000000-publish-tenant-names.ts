import type { MigrationInterface, QueryRunner } from 'typeorm';

export class PublishTenantNames1798940000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A tenant needs no settings, so it may have only a key or an endpoint to show that it exists.
      CREATE VIEW subscriptions.published_tenant_names AS
        SELECT id, name FROM subscriptions.tenants
        UNION ALL SELECT tenant_id, NULL FROM subscriptions.endpoints
        UNION ALL SELECT tenant_id, NULL FROM subscriptions.keys;
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
