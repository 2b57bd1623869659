import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddOrigins1798960001000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Both are null unless the event is a copy in a partner's feed. They are added without touching a row.
      ALTER TABLE ledger.events ADD origin_tenant_id text COLLATE "C", ADD origin_event_id text COLLATE "C";

      -- Which feed has had copies of which other feed's events, and between which of its positions they all lie.
      CREATE TABLE ledger.copy_spans (
        origin_feed_id bigint NOT NULL,
        feed_id bigint NOT NULL,
        first_position bigint NOT NULL,
        last_position bigint NOT NULL,
        origin_tenant_id text COLLATE "C" NOT NULL, -- the origin's feed loses its tenant's id when that is deleted
        PRIMARY KEY (origin_feed_id, feed_id)
      ) WITH (fillfactor = 50);
      CREATE INDEX copy_spans_by_feed ON ledger.copy_spans (feed_id, origin_tenant_id);
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
