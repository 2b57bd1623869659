import type { MigrationInterface, QueryRunner } from 'typeorm';

export class PublishMatchingChanges1798730000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Every endpoint that a realm has ever had. deleted_at is null while it exists.
      CREATE VIEW subscriptions.published_lifetimes AS
        SELECT stream_id AS id, owner AS tenant_id, data #>> '{identity,environment}' AS environment,
               recorded_at AS created_at,
               (SELECT CASE WHEN last.type = 'deleted' THEN last.recorded_at END FROM subscriptions.events last
                WHERE last.stream_id = first.stream_id ORDER BY last.version DESC LIMIT 1) AS deleted_at
        FROM subscriptions.events first WHERE version = 1;

      -- The changes that decide which events an endpoint gets. An SQL null means that the change left a setting alone.
      CREATE VIEW subscriptions.published_matching_changes AS
        SELECT stream_id AS endpoint_id, version, type, recorded_at,
               coalesce(data -> 'settings', data) -> 'events' AS events,
               coalesce(data -> 'settings', data) -> 'filter' AS filter
        FROM subscriptions.events
        WHERE type IN ('created', 'disabled', 'enabled', 'deleted') OR type = 'edited' AND data ?| '{events,filter}';
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
