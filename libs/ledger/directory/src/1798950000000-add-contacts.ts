import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddContacts1798950000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE subscriptions.tenants ADD contacts text[] NOT NULL DEFAULT '{}', ADD locale text, ADD time_zone text;

      CREATE VIEW subscriptions.published_contacts AS
        SELECT id, name, contacts, locale, time_zone FROM subscriptions.tenants WHERE contacts <> '{}';

      -- In a chat service's URL even the path is a credential.
      CREATE VIEW subscriptions.published_for_mail AS
        SELECT id, tenant_id, environment, description, disabled_reason, epoch, more_options -> 'expiries' AS expiries,
               CASE WHEN more_options ->> 'chat' IS NULL THEN url_without_query
                    ELSE substring(url_without_query FROM '^[^/]*//[^/]*') || '/…' END AS url
        FROM subscriptions.endpoints;
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
