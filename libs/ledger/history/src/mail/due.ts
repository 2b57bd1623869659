import { TENANTS_WITH_CONTACTS } from '@aviso/directory';
import { onlyRow, type Session, unprepared } from '@aviso/postgres';

/** How many messages a contact may get in a row before the pace applies. */
const BURST = 3;

/**
 * SQL for the time from which a mailbox with items may be mailed, given the columns of `mail_switch`. Deliveries that are
 * given up can be news for days on end, so they leave the last message of the burst for a change such as a recovery.
 */
const DUE_AT = `greatest(
  waiting_since + gathering, deferred_until, paced_until - pace * CASE WHEN has_changes THEN ${BURST - 1} ELSE ${BURST - 2} END
)`;

/** An SQL condition on a row of `mailboxes`, joined to `mail_switch`. */
export const MAY_BE_MAILED = `waiting_since IS NOT NULL AND ${DUE_AT} <= now() AND leased_until <= now()`;

/**
 * Every tenant's first contact goes before any tenant's second. A message that has failed goes last, so that one which makes
 * the server hang up holds back no other.
 */
const FIND_DUE = unprepared<{ id: number }>(
  `SELECT mailboxes.id::float8 FROM ledger.mail_switch, ledger.mailboxes JOIN ${TENANTS_WITH_CONTACTS} tenant ON tenant.id = tenant_id
   WHERE ${MAY_BE_MAILED} AND address = ANY (contacts)
   ORDER BY failures, array_position(contacts, address), environment, waiting_since LIMIT $1`,
);

export interface MailBacklog {
  /** Messages that are not sent yet, whether or not they are due. */
  readonly waiting: number;
  /** How long the oldest message or piece of news that should be moving has stood still. */
  readonly overdueSeconds: number;
  /** How old the oldest message is that the server has put off. */
  readonly deferredSeconds: number;
  /** Why one of the waiting messages was not sent, with its tenant. */
  readonly error: string | null;
}

const secondsSince = (time: string): string => `greatest(0, date_part('epoch', now() - ${time}))`;

const MEASURE = unprepared<MailBacklog>(
  `SELECT count(*)::integer AS waiting,
          ${secondsSince(`least(min(${DUE_AT}), (SELECT min(noted_at) FROM ledger.mail_news, ledger.mail_switch))`)} AS "overdueSeconds",
          ${secondsSince('min(waiting_since) FILTER (WHERE deferred_until IS NOT NULL)')} AS "deferredSeconds",
          min(tenant_id || ': ' || error) AS error
   FROM ledger.mail_switch, ledger.mailboxes WHERE waiting_since IS NOT NULL`,
);

export async function findDueMailboxes(session: Session, limit: number): Promise<number[]> {
  return (await session.run(FIND_DUE, [limit])).map(({ id }) => id);
}

export async function measureMail(session: Session): Promise<MailBacklog> {
  return onlyRow(await session.run(MEASURE));
}
