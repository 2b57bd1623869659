import type { MigrationInterface, QueryRunner } from 'typeorm';

/**
 * Changes nothing, and is dated so that it runs first in every upgrade. A later migration alters `events`, which
 * dispatchers lock last but intake locks before `lines`. Intake would hold `events` while it waited for `lines`, and with
 * steady traffic the upgrade would never get both. This stops intake at its first table instead, and lets readers pass.
 */
export class LockFeeds1798500000400 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('LOCK TABLE ledger.feeds IN EXCLUSIVE MODE');
  }

  down(): Promise<void> {
    return Promise.resolve();
  }
}
