import type { MigrationInterface, QueryRunner } from 'typeorm';

export class PublishTargetUrls1798810000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Adds the part of the URL that an attempt may record. In a chat service's URL even the path is a credential.
      CREATE OR REPLACE VIEW subscriptions.published_targets AS
        SELECT id, tenant_id, environment, disabled_reason IS NULL AS enabled, epoch, profile,
               sealed_url, sealed_secret,
               CASE WHEN overlap_ends_at > statement_timestamp() THEN sealed_previous_secret END
                 AS sealed_previous_secret,
               sealed_headers, retry_schedule, timeout_seconds, ordered, rate_limit, max_concurrency, more_options, version,
               CASE WHEN more_options ->> 'chat' IS NULL THEN url_without_query
                    ELSE substring(url_without_query FROM '^[^/]*//[^/]*') || '/…' END AS url_without_query
        FROM subscriptions.endpoints;
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
