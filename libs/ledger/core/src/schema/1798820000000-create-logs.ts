import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateLogs1798820000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Every key that has ever signed checkpoints. The last one signs now.
      CREATE TABLE ledger.log_keys (
        id integer PRIMARY KEY,
        created_at timestamptz NOT NULL DEFAULT now(),
        verifier_key text NOT NULL,
        secret text NOT NULL -- encrypted by the vault: the verifier key again, and the private key until it is retired
      );

      -- The head of a feed's log. The checkpoint gives its origin, size and root.
      CREATE TABLE ledger.logs (
        feed_id bigint PRIMARY KEY,
        key_id integer NOT NULL,
        checkpoint text NOT NULL,
        frontier bytea NOT NULL
      ) WITH (fillfactor = 50);
      CREATE INDEX logs_by_key ON ledger.logs (key_id);

      -- Consecutive leaves, packed as in ledger.unsealed, with the span of time in which their attempts started.
      CREATE TABLE ledger.log_bundles (
        feed_id bigint NOT NULL,
        first_index bigint NOT NULL,
        first_started_at timestamptz NOT NULL,
        last_started_at timestamptz NOT NULL,
        leaves bytea NOT NULL,
        PRIMARY KEY (feed_id, first_index)
      );
      ALTER TABLE ledger.log_bundles ALTER leaves SET STORAGE EXTERNAL; -- hashes do not compress

      -- A feed and a time as one number. One index of ranges then serves both, with no extension to install.
      CREATE FUNCTION ledger.feed_time(feed_id bigint, at timestamptz) RETURNS numeric LANGUAGE sql IMMUTABLE
        RETURN feed_id * 1e11 + round(extract(epoch FROM at - timestamptz 'epoch'), 3);
      CREATE INDEX log_bundles_by_time ON ledger.log_bundles USING gist (
        numrange(ledger.feed_time(feed_id, first_started_at), ledger.feed_time(feed_id, last_started_at), '[]')
      );

      -- The roots of the complete subtrees of 256 leaves or more. Smaller ones are worked out from the leaves.
      CREATE TABLE ledger.log_subtrees (
        feed_id bigint NOT NULL,
        index bigint NOT NULL,
        level smallint NOT NULL,
        hash bytea NOT NULL,
        PRIMARY KEY (feed_id, level, index)
      );

      -- Attempts that an earlier release made. It wrote no leaves, so history does.
      CREATE TABLE ledger.unhashed (
        feed_id bigint NOT NULL,
        delivery_id uuid NOT NULL,
        queued_at timestamptz NOT NULL DEFAULT now(),
        number integer NOT NULL,
        PRIMARY KEY (feed_id, delivery_id, number)
      ) WITH (vacuum_truncate = false);
      CREATE INDEX unhashed_by_age ON ledger.unhashed (queued_at);

      -- The default reaches only new rows, so the column stays null in exactly the attempts that are here now.
      ALTER TABLE ledger.attempts ADD queued_when_made boolean;
      ALTER TABLE ledger.attempts ALTER queued_when_made SET DEFAULT true;

      -- An earlier release goes on making attempts during a rolling upgrade. An attempt's row does not name its feed,
      -- so the trigger is on its delivery. A dispatcher that queues its own leaves says so with the setting.
      CREATE FUNCTION ledger.queue_unhashed() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN
        INSERT INTO ledger.unhashed (feed_id, delivery_id, number) VALUES (NEW.feed_id, NEW.id, NEW.attempt_count)
        ON CONFLICT DO NOTHING;
        RETURN NULL;
      END';
      CREATE TRIGGER queue_unhashed AFTER UPDATE OF attempt_count ON ledger.deliveries FOR EACH ROW
        WHEN (current_setting('aviso.queues_leaves', true) IS DISTINCT FROM 'on' AND NEW.attempt_count > OLD.attempt_count)
        EXECUTE FUNCTION ledger.queue_unhashed();

      -- The deliveries whose attempts from before this migration have yet to be queued.
      CREATE TABLE ledger.log_arrears (
        feed_id bigint PRIMARY KEY,
        after uuid NOT NULL DEFAULT '00000000-0000-0000-0000-000000000000',
        through uuid NOT NULL,
        stepped_at timestamptz NOT NULL DEFAULT now()
      ) WITH (fillfactor = 50);
      INSERT INTO ledger.log_arrears (feed_id, through)
      SELECT feeds.id, last.id FROM ledger.feeds, LATERAL (
        SELECT id FROM ledger.deliveries WHERE feed_id = feeds.id ORDER BY id DESC LIMIT 1
      ) last;
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
