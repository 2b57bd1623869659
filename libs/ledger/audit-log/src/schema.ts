import type { Schema } from '@aviso/postgres';
import type { MigrationInterface, QueryRunner } from 'typeorm';

class CreateAuditLog1798930000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE SCHEMA audit;
      -- No column refers to another table, because an entry outlives its key, its endpoint and its tenant.
      CREATE TABLE audit.entries (
        occurred_at timestamptz NOT NULL,
        id uuid NOT NULL,
        action text COLLATE "C" NOT NULL,
        tenant_id text COLLATE "C",
        environment text,
        target text COLLATE "C",
        details jsonb NOT NULL,
        actor_kind text NOT NULL,
        actor_id text COLLATE "C" NOT NULL,
        actor_name text,
        actor_role text,
        link_user text,
        -- The two names without case or accents, as the filter compares them.
        folded_name text COLLATE "C",
        folded_user text COLLATE "C",
        PRIMARY KEY (occurred_at, id)
      );
      CREATE INDEX entries_by_tenant ON audit.entries (tenant_id, occurred_at, id) WHERE tenant_id IS NOT NULL;
      CREATE INDEX entries_by_action ON audit.entries (action, occurred_at, id);
      CREATE INDEX entries_by_target ON audit.entries (target, occurred_at, id) WHERE target IS NOT NULL;
      CREATE INDEX entries_by_actor ON audit.entries (actor_id, occurred_at, id);
      CREATE INDEX entries_by_name ON audit.entries (folded_name, occurred_at, id) WHERE folded_name IS NOT NULL;
      CREATE INDEX entries_by_user ON audit.entries (folded_user, occurred_at, id) WHERE folded_user IS NOT NULL;

      CREATE FUNCTION audit.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN RAISE 'The audit log is append-only.'; END
      $$;
      CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit.entries
        EXECUTE FUNCTION audit.refuse_change();
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}

export const AUDIT_LOG_SCHEMA: Schema = { migrations: [CreateAuditLog1798930000000] };
