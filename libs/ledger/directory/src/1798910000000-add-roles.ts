import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddRoles1798910000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE subscriptions.keys
        ADD name text, -- of the key, or of a panel link's maker
        ADD role text, -- of a member of staff, or of the one who made a panel link
        -- When a key ends. Older services take a row with expires_at for a panel link, and delete it once that is past.
        ADD valid_until timestamptz(3),
        ADD person_id text COLLATE "C", -- of a session: who signed in
        -- Of a panel link that staff made: their key or session, whose removal ends the link in every tenant.
        ADD staff_key_id text COLLATE "C" REFERENCES subscriptions.keys ON DELETE CASCADE,
        ADD link_user text,
        ADD locale text,
        ADD return_url text;
      CREATE INDEX keys_by_staff_key ON subscriptions.keys (staff_key_id) WHERE staff_key_id IS NOT NULL;

      CREATE VIEW subscriptions.published_credentials AS
        SELECT id, key_sha256, tenant_id, environment, scopes, least(expires_at, valid_until) AS expires_at, maker_id,
               admin_proof, name, role, person_id, staff_key_id, link_user, locale, return_url
        FROM subscriptions.keys
        WHERE coalesce(least(expires_at, valid_until) > statement_timestamp(), true);

      -- Older services read this view and know no roles. They would take a staff key, which has no tenant, for a
      -- publisher's, and would show URL queries to a viewer's panel link. So they are shown nothing that has a role.
      CREATE OR REPLACE VIEW subscriptions.published_keys AS
        SELECT id, key_sha256, tenant_id, environment, scopes, expires_at::timestamptz(3), maker_id, admin_proof
        FROM subscriptions.published_credentials WHERE role IS NULL;
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
