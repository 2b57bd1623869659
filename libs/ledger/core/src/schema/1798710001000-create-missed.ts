import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateMissed1798710001000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- How far into its feed an endpoint's missed events are accounted for, by blocks and doubts together.
      CREATE TABLE ledger.missed_surveys (
        feed_id bigint NOT NULL,
        position bigint NOT NULL,
        surveyed_at timestamptz NOT NULL, -- when the feed ended at that position
        endpoint_id text COLLATE "C" NOT NULL,
        terms text NOT NULL, -- a hash of the patterns and filter that were applied
        last_purge text NOT NULL, -- the version of the feed's row of ledger.purges
        PRIMARY KEY (feed_id, endpoint_id)
      ) WITH (fillfactor = 50);

      -- A run of positions in which an endpoint has missed something, with one byte for each position.
      CREATE TABLE ledger.missed_blocks (
        feed_id bigint NOT NULL,
        block bigint NOT NULL,
        first_missed bigint NOT NULL,
        failed integer NOT NULL,
        unsent integer NOT NULL,
        endpoint_id text COLLATE "C" NOT NULL,
        verdicts bytea NOT NULL,
        PRIMARY KEY (feed_id, endpoint_id, block)
      );

      -- Positions at which the blocks may be wrong. No key is unique to a position, so adding a row never waits.
      CREATE TABLE ledger.missed_doubts (
        feed_id bigint NOT NULL,
        after bigint NOT NULL,
        through bigint NOT NULL,
        id bigint GENERATED ALWAYS AS IDENTITY,
        endpoint_id text COLLATE "C" NOT NULL,
        PRIMARY KEY (feed_id, endpoint_id, after, id)
      );
      CREATE INDEX missed_doubts_by_end ON ledger.missed_doubts (feed_id, through);

      -- Triggers raise the doubts, so that the work of an older release is counted too. Intake fires neither.
      CREATE FUNCTION ledger.doubt_delivery() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN
        INSERT INTO ledger.missed_doubts (feed_id, endpoint_id, after, through)
        VALUES (NEW.feed_id, NEW.endpoint_id, NEW.position - 1, NEW.position);
        RETURN NULL;
      END';
      CREATE TRIGGER doubt_delivery AFTER UPDATE OF reason ON ledger.deliveries
        FOR EACH ROW WHEN ((OLD.reason IS NULL) <> (NEW.reason IS NULL)) EXECUTE FUNCTION ledger.doubt_delivery();

      CREATE FUNCTION ledger.doubt_recovered() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN
        INSERT INTO ledger.missed_doubts (feed_id, endpoint_id, after, through)
        VALUES (NEW.feed_id, NEW.endpoint_id, OLD.position, NEW.position);
        RETURN NULL;
      END';
      CREATE TRIGGER doubt_recovered AFTER UPDATE OF queued ON ledger.recoveries
        FOR EACH ROW WHEN (NEW.queued > OLD.queued) EXECUTE FUNCTION ledger.doubt_recovered();
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
