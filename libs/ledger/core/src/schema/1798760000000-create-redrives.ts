import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateRedrives1798760000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- The event that each rejected record became. A row outlives its event, since the record may too.
      CREATE TABLE ledger.redrives (
        feed_id bigint NOT NULL,
        redriven_at timestamptz NOT NULL,
        deliveries integer NOT NULL,
        was_stored boolean NOT NULL, -- the ledger had the event before this row was written
        fingerprint text COLLATE "C" PRIMARY KEY, -- of the record that was rejected
        digest text NOT NULL, -- of the key, headers and value that were taken in
        event_id text NOT NULL,
        type text NOT NULL
      );
      CREATE INDEX redrives_by_feed ON ledger.redrives (feed_id, redriven_at);
      CREATE INDEX redrives_by_event ON ledger.redrives (event_id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE ledger.redrives');
  }
}
