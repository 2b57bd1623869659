import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddInterests1798710000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Which events each endpoint wants, whether or not it is enabled.
      CREATE VIEW subscriptions.published_interests AS
        SELECT id, tenant_id, environment, events, filter, disabled_reason IS NULL AS enabled, created_at
        FROM subscriptions.endpoints;
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
