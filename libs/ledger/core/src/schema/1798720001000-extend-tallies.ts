import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ExtendTallies1798720001000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    // The tables are locked in the order in which outcomes are written. An older release leaves these columns as they are.
    await runner.query(`
      ALTER TABLE ledger.tallies
        ADD from_minute_15 bigint[], -- how much of each sum came from that minute of the hour on
        ADD from_minute_30 bigint[],
        ADD epoch integer; -- the endpoint's, at the latest of these attempts

      ALTER TABLE ledger.failing_endpoints ADD last_delivery_id uuid; -- its attempt shows why the endpoint fails
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
