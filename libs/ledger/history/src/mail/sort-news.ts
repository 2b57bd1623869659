import { TENANTS_WITH_CONTACTS } from '@aviso/directory';
import { onlyRow, type Session, unprepared } from '@aviso/postgres';

const BATCH = 500;

/**
 * A mailbox is locked before its items are, and in sorted order. New items give it a new message id: a reader's server may
 * drop a second message with the same id, and the earlier one may have arrived although its sending seemed to fail.
 */
const SORT_NEWS = unprepared<{ count: number }>(
  `WITH taken AS (
     DELETE FROM ledger.mail_news WHERE id = ANY (ARRAY(
       SELECT id FROM ledger.mail_news ORDER BY id LIMIT ${BATCH} FOR UPDATE SKIP LOCKED
     )) RETURNING *
   ), addressed AS (
     SELECT taken.*, address FROM taken JOIN ${TENANTS_WITH_CONTACTS} tenant ON tenant.id = tenant_id, unnest(contacts) address
   ), opened AS (
     INSERT INTO ledger.mailboxes AS known (tenant_id, environment, address, waiting_since, has_changes)
     SELECT tenant_id, environment, address, min(noted_at), bool_or(kind <> 'given_up') FROM addressed
     GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
     ON CONFLICT (tenant_id, environment, address) DO UPDATE
     SET waiting_since = coalesce(known.waiting_since, excluded.waiting_since),
         has_changes = known.has_changes OR excluded.has_changes, message_id = excluded.message_id
     RETURNING id AS mailbox_id, tenant_id, environment, address
   ), listed AS (
     INSERT INTO ledger.mail_items AS known (mailbox_id, endpoint_id, kind, count)
     SELECT mailbox_id, endpoint_id, kind, sum(count) FROM addressed JOIN opened USING (tenant_id, environment, address)
     GROUP BY 1, 2, 3
     ON CONFLICT (mailbox_id, endpoint_id, kind) DO UPDATE SET count = known.count + excluded.count
   )
   SELECT count(*)::integer AS count FROM taken`,
);

const DROP_MAILBOXES = unprepared(
  `DELETE FROM ledger.mailboxes WHERE id = ANY (ARRAY(
     SELECT id FROM ledger.mailboxes
     WHERE (waiting_since IS NULL AND paced_until <= now())
        OR NOT EXISTS (SELECT FROM ${TENANTS_WITH_CONTACTS} tenant WHERE tenant.id = tenant_id AND address = ANY (contacts))
     LIMIT ${BATCH} FOR UPDATE SKIP LOCKED
   ))`,
);

/**
 * Moves news from the outbox to the mailbox of each contact, where it is counted. What waits is thus bounded by the number of
 * endpoints and contacts, however long the mail server is away. It returns whether there may be more.
 */
export async function sortNews(session: Session): Promise<boolean> {
  return onlyRow(await session.run(SORT_NEWS)).count === BATCH;
}

/** Drops mailboxes that have been quiet for long enough, and those of addresses that are contacts no more. */
export async function dropUnneededMailboxes(session: Session): Promise<void> {
  await session.run(DROP_MAILBOXES);
}
