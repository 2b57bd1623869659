import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateMailboxes1798950001000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- It has its one row while mail is on. Services that do not send learn that here, and need no variable.
      CREATE TABLE ledger.mail_switch (
        is_on boolean PRIMARY KEY DEFAULT true CHECK (is_on),
        confirmed_at timestamptz NOT NULL,
        gathering interval NOT NULL,
        pace interval NOT NULL
      );

      -- The outbox of mail. Those who fill it only insert, and so never wait for whoever empties it.
      CREATE TABLE ledger.mail_news (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        noted_at timestamptz NOT NULL DEFAULT now(),
        count integer NOT NULL,
        tenant_id text COLLATE "C" NOT NULL,
        environment text NOT NULL,
        endpoint_id text COLLATE "C" NOT NULL,
        kind text NOT NULL
      );

      -- One for each contact and environment that has news waiting, or was mailed lately.
      CREATE TABLE ledger.mailboxes (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        tenant_id text COLLATE "C" NOT NULL,
        environment text NOT NULL,
        address text NOT NULL,
        waiting_since timestamptz, -- null while it has no items
        has_changes boolean NOT NULL, -- whether it has an item that is not about deliveries given up
        message_id uuid NOT NULL DEFAULT gen_random_uuid(),
        paced_until timestamptz NOT NULL DEFAULT '-infinity', -- each message moves this on by the pace
        lease uuid,
        leased_until timestamptz NOT NULL DEFAULT '-infinity',
        failures integer NOT NULL DEFAULT 0,
        deferred_until timestamptz, -- set while the server puts off this one message
        error text,
        UNIQUE (tenant_id, environment, address)
      );

      -- How often each kind of thing has happened to an endpoint since the mailbox's last message.
      CREATE TABLE ledger.mail_items (
        mailbox_id bigint NOT NULL REFERENCES ledger.mailboxes ON DELETE CASCADE,
        count bigint NOT NULL,
        endpoint_id text COLLATE "C" NOT NULL,
        kind text NOT NULL,
        PRIMARY KEY (mailbox_id, endpoint_id, kind)
      );
    `);
  }

  down(): Promise<void> {
    throw new Error('This migration only adds, and the version before it runs beside what it adds.');
  }
}
