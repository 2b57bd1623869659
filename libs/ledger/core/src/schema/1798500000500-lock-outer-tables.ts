import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * Changes nothing. The migrations that follow it in an upgrade from 0.1.0 alter these two tables last, but the services
 * lock them first. A service would hold a line while it waited for `deliveries`, and with steady traffic to an ordered
 * endpoint the upgrade would never get both.
 */
export class LockOuterTables1798500000500 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('LOCK TABLE ledger.recoveries, ledger.lines IN ACCESS EXCLUSIVE MODE');
  }

  down(): Promise<void> {
    return Promise.resolve();
  }
}
