import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * Changes nothing. The migrations that follow it alter `deliveries` and `tallies` before `attempts`, but a dispatcher locks
 * them the other way round. It would hold `attempts` while it waited for `tallies`, and with steady traffic the upgrade
 * would never get both. So the tables that the services lock earlier are taken here, in the services' order.
 */
export class LockBeforeAttempts1798700000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      LOCK TABLE ledger.recoveries, ledger.lines, subscriptions.published_targets, ledger.attempts
      IN ACCESS EXCLUSIVE MODE
    `);
  }

  down(): Promise<void> {
    return Promise.resolve();
  }
}
