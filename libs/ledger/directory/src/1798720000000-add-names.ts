import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddNames1798720000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A chat's URL has its credential in the path, so only its origin names it.
      CREATE VIEW subscriptions.published_names AS
        SELECT endpoint.id, tenant_id, tenant.name AS tenant_name, environment, url_without_query AS url, disabled_reason, epoch,
               CASE WHEN description <> '' THEN description
                    WHEN more_options ->> 'chat' IS NOT NULL THEN substring(url_without_query FROM '^[^/]*//[^/]*')
                    ELSE url_without_query END AS name
        FROM subscriptions.endpoints endpoint LEFT JOIN subscriptions.tenants tenant ON tenant.id = tenant_id;
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
