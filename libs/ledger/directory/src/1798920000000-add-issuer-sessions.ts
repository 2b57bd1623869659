import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddIssuerSessions1798920000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    // For a session of staff: the id of the person's session at the issuer, by which the issuer can end this one too.
    await runner.query('ALTER TABLE subscriptions.keys ADD issuer_session_id text COLLATE "C"');
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
