import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ExtendRecoveries1798710002000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- What became of the deliveries that a recovery queued. Those that an older release queued are in no count.
      ALTER TABLE ledger.recoveries
        ADD delivered bigint NOT NULL DEFAULT 0,
        ADD pending bigint NOT NULL DEFAULT 0,
        ADD failed bigint NOT NULL DEFAULT 0,
        ADD checked_through bigint NOT NULL DEFAULT 0; -- the position after which the next check goes on

      -- The deliveries that a recovery has queued, until they are seen to have arrived.
      CREATE TABLE ledger.recovery_items (
        position bigint NOT NULL,
        route bigint NOT NULL,
        is_failed boolean NOT NULL DEFAULT false,
        recovery_id text COLLATE "C" NOT NULL REFERENCES ledger.recoveries ON DELETE CASCADE,
        PRIMARY KEY (recovery_id, position)
      );

      -- Up to this sequence number, a recovery may have numbered an earlier event after a later one.
      ALTER TABLE ledger.lines ADD shuffled_through integer;
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
