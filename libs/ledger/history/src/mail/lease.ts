import type { Realm } from '@aviso/contracts';
import { TENANTS_WITH_CONTACTS } from '@aviso/directory';
import type { NewsKind } from '@aviso/ledger-core';
import { type Database, type Session, unprepared } from '@aviso/postgres';
import { MAY_BE_MAILED } from './due';

export interface MailItem {
  readonly endpointId: string;
  readonly kind: NewsKind;
  readonly count: number;
}

/** A mailbox that one sender may mail until its lease lapses, with the items that it had when it was leased. */
export interface LeasedMailbox extends Realm {
  readonly id: number;
  readonly lease: string;
  readonly address: string;
  readonly messageId: string;
  readonly tenantName: string | null;
  readonly locale: string | null;
  readonly timeZone: string | null;
  readonly items: readonly MailItem[];
}

const HELD = 'mailboxes.id = $1 AND lease = $2';
const RELEASED = `lease = NULL, leased_until = '-infinity'`;

const LEASE = unprepared<Omit<LeasedMailbox, 'items'>>(
  `UPDATE ledger.mailboxes SET lease = gen_random_uuid(), leased_until = now() + $2 * interval '1 ms'
   FROM ledger.mail_switch, ${TENANTS_WITH_CONTACTS} tenant
   WHERE mailboxes.id = $1 AND ${MAY_BE_MAILED} AND tenant.id = tenant_id AND address = ANY (contacts)
   RETURNING mailboxes.id::float8, lease, address, message_id AS "messageId", tenant_id AS "tenantId", environment,
             name AS "tenantName", locale, time_zone AS "timeZone"`,
);

const READ_ITEMS = unprepared<MailItem>(
  `SELECT endpoint_id AS "endpointId", kind, count::float8 FROM ledger.mail_items WHERE mailbox_id = $1`,
);

const LOCK = unprepared(`SELECT FROM ledger.mailboxes WHERE ${HELD} FOR UPDATE`);

/** News that came while the message was being sent has raised some counts. The difference stays for the next message. */
const SUBTRACT_ITEMS = unprepared(
  `WITH told AS (
     SELECT * FROM json_to_recordset($2) AS given ("endpointId" text, kind text, count bigint)
   ), done AS (
     DELETE FROM ledger.mail_items item USING told
     WHERE mailbox_id = $1 AND endpoint_id = "endpointId" AND item.kind = told.kind AND item.count = told.count
   )
   UPDATE ledger.mail_items item SET count = item.count - told.count FROM told
   WHERE mailbox_id = $1 AND endpoint_id = "endpointId" AND item.kind = told.kind AND item.count > told.count`,
);

/** Items that are left begin to wait now. With none, `max` gives null, and the mailbox waits for nothing. */
const CLOSE = unprepared(
  `UPDATE ledger.mailboxes
   SET ${RELEASED}, failures = 0, deferred_until = NULL, error = NULL, message_id = gen_random_uuid(),
       paced_until = CASE WHEN $2 THEN greatest(paced_until, now()) + (SELECT pace FROM ledger.mail_switch) ELSE paced_until END,
       (waiting_since, has_changes) = (
         SELECT max(now()), bool_or(kind <> 'given_up') IS TRUE FROM ledger.mail_items WHERE mailbox_id = $1
       )
   WHERE id = $1`,
);

const PUT_BACK = unprepared(
  `UPDATE ledger.mailboxes
   SET ${RELEASED}, failures = failures + 1, error = $3,
       deferred_until = CASE WHEN $4 THEN now() + least(gathering * 2 ^ least(failures + 1, 16), interval '1 hour') ELSE deferred_until END
   FROM ledger.mail_switch WHERE ${HELD}`,
);

/** Gives nothing if the mailbox is not due any more. A lease is no lock: a sender that freezes merely lets it lapse. */
export function leaseMailbox(
  database: Database,
  id: number,
  leaseMs: number,
): Promise<LeasedMailbox | undefined> {
  return database.unitOfWork(async (unit) => {
    const [mailbox] = await unit.run(LEASE, [id, leaseMs]);
    return mailbox && { ...mailbox, items: await unit.run(READ_ITEMS, [id]) };
  });
}

/** Takes the leased items off. Only a message that was handed to the server counts towards the pace. */
export function closeMailbox(
  database: Database,
  { id, lease, items }: LeasedMailbox,
  { wasMailed }: { wasMailed: boolean },
): Promise<void> {
  return database.unitOfWork(async (unit) => {
    if ((await unit.run(LOCK, [id, lease])).length === 0) return;
    await unit.run(SUBTRACT_ITEMS, [id, JSON.stringify(items)]);
    await unit.run(CLOSE, [id, wasMailed]);
  });
}

/** Keeps the items for another try. A deferred message waits twice as long each time, and any other stays due. */
export async function putMailboxBack(
  session: Session,
  { id, lease }: LeasedMailbox,
  { error, isDeferred }: { error: string; isDeferred: boolean },
): Promise<void> {
  await session.run(PUT_BACK, [id, lease, error, isDeferred]);
}
