import type { MigrationInterface, QueryRunner } from 'typeorm';

export class RecordFacts1798810001000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Columns with no default are added without touching a row. An older release leaves them all null.
      ALTER TABLE ledger.attempts
        ADD context_id uuid,
        ADD body_sha256 bytea,
        ADD remote_address text, -- as text, since inet would respell an address that the log has already hashed
        ADD response_headers json;

      -- Where attempts went and how their requests were written. Attempts that agree in this share a row.
      CREATE TABLE ledger.contexts (
        feed_id bigint NOT NULL,
        id uuid NOT NULL, -- a hash of the last four columns
        used_at timestamptz NOT NULL, -- up to an hour before its latest attempt was recorded
        url text NOT NULL,
        profile_json text NOT NULL, -- as text, since jsonb would reorder the keys of the body
        template_json text,
        chat text,
        PRIMARY KEY (feed_id, id)
      );

      -- The leaves of attempts that are not in their feed's log yet. A row has those that one statement recorded.
      CREATE TABLE ledger.unsealed (
        feed_id bigint NOT NULL,
        id bigint GENERATED ALWAYS AS IDENTITY,
        queued_at timestamptz NOT NULL DEFAULT now(),
        first_started_at timestamptz NOT NULL,
        last_started_at timestamptz NOT NULL,
        leaves bytea NOT NULL,
        PRIMARY KEY (feed_id, id)
      ) WITH (vacuum_truncate = false, toast_tuple_target = 8160);
      ALTER TABLE ledger.unsealed ALTER leaves SET STORAGE EXTERNAL; -- hashes do not compress
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
