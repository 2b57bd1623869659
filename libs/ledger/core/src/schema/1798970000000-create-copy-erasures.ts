import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateCopyErasures1798970000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- The span of a deleted tenant's copies in a partner's feed. The row goes once the last of them has.
      CREATE TABLE ledger.copy_erasures (
        feed_id bigint NOT NULL,
        id bigint GENERATED ALWAYS AS IDENTITY,
        first_position bigint NOT NULL,
        last_position bigint NOT NULL, -- a later copy is of a new tenant with the same id
        deleted_at timestamptz NOT NULL DEFAULT now(),
        stepped_at timestamptz NOT NULL DEFAULT '-infinity',
        position bigint NOT NULL, -- events and segments are searched from the newest, and those after this are done
        document text COLLATE "C" NOT NULL DEFAULT '', -- documents are searched by key, and those up to this are done
        stage text NOT NULL DEFAULT 'events', -- then documents, and last segments
        origin_tenant_id text COLLATE "C" NOT NULL,
        PRIMARY KEY (feed_id, id)
      );

      -- Signed lists of the attempts that such erasures took. Their leaves stay in the partner's log.
      CREATE TABLE ledger.erasure_notes (
        feed_id bigint NOT NULL,
        id bigint GENERATED ALWAYS AS IDENTITY,
        note text NOT NULL,
        PRIMARY KEY (feed_id, id)
      );
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
