import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateArchive1798850000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- The archive's index. An event leaves the ledger in the transaction that adds its segment here.
      CREATE TABLE ledger.segments (
        feed_id bigint NOT NULL,
        last_position bigint NOT NULL,
        stored_at timestamptz NOT NULL DEFAULT now(),
        first_accepted_at timestamptz NOT NULL,
        last_accepted_at timestamptz NOT NULL,
        last_active_at timestamptz NOT NULL, -- when an event last came or a delivery last closed; expiry counts from here
        size integer NOT NULL, -- of the object, in bytes
        is_full boolean NOT NULL,
        key text COLLATE "C" NOT NULL,
        sha256 bytea NOT NULL,
        positions int8multirange NOT NULL, -- it has gaps where events were not ready to go
        bloom_filter bytea NOT NULL,
        PRIMARY KEY (feed_id, last_position)
      );
      -- Uncompressed, so that a search fetches only the bytes that it tests.
      ALTER TABLE ledger.segments ALTER bloom_filter SET STORAGE EXTERNAL;

      -- Objects that may be in the store although no segment has them. It has no feed, so that it outlasts an erasure.
      CREATE TABLE ledger.loose_objects (
        key text COLLATE "C" PRIMARY KEY,
        state text NOT NULL, -- writing, abandoned or unwanted
        remove_at timestamptz NOT NULL,
        tried_at timestamptz
      );

      -- Nothing of a feed that happened at or after this time has been destroyed, by the purge or by a segment's expiry.
      CREATE TABLE ledger.purge_horizons (feed_id bigint PRIMARY KEY, destroyed_before timestamptz NOT NULL);

      -- Earlier releases know neither holds nor the archive, and purge beside this one during an upgrade. Their purge is
      -- one statement, which deletes deliveries and notes its progress, so either trigger undoes all of it. A trigger on
      -- the events themselves would need a lock that an upgrade under load never gets.
      CREATE FUNCTION ledger.keep_history() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
          IF EXISTS (
            SELECT FROM ledger.feeds JOIN subscriptions.published_tenants tenant ON tenant.id = tenant_id
            WHERE feeds.id = coalesce(OLD.feed_id, NEW.feed_id) AND (legal_hold OR archive_years IS NOT NULL)
          ) THEN
            RAISE restrict_violation USING MESSAGE = 'This history is under a legal hold, or must go to the archive.';
          END IF;
          RETURN NULL;
        END $$;
      CREATE TRIGGER keep_history AFTER DELETE ON ledger.deliveries FOR EACH ROW
        WHEN (current_setting('aviso.heeds_holds', true) IS DISTINCT FROM 'on') EXECUTE FUNCTION ledger.keep_history();
      CREATE TRIGGER keep_history AFTER INSERT OR UPDATE ON ledger.purges FOR EACH ROW
        WHEN (current_setting('aviso.heeds_holds', true) IS DISTINCT FROM 'on') EXECUTE FUNCTION ledger.keep_history();
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
