import { type Session, unprepared } from '@aviso/postgres';

export interface MailTiming {
  /** How long news waits for more news to share its message. */
  readonly gatheringMs: number;
  /** The time between messages to a contact that has had several in a row. */
  readonly paceMs: number;
}

const CONFIRM_ON = unprepared(
  `INSERT INTO ledger.mail_switch (confirmed_at, gathering, pace)
   VALUES (now(), $1 * interval '1 ms', $2 * interval '1 ms')
   ON CONFLICT (is_on) DO UPDATE SET confirmed_at = now(), gathering = excluded.gathering, pace = excluded.pace`,
);

/** While mail is being turned on, replicas without it run beside those with it, and must leave their work alone. */
const TURN_OFF = unprepared(
  `WITH off AS (
     DELETE FROM ledger.mail_switch WHERE confirmed_at < now() - interval '10 minutes'
   ), news AS (
     DELETE FROM ledger.mail_news WHERE NOT EXISTS (SELECT FROM ledger.mail_switch)
   )
   DELETE FROM ledger.mailboxes WHERE NOT EXISTS (SELECT FROM ledger.mail_switch)`,
);

/** Has every service keep news for mail from now on. A sender repeats this for as long as it runs. */
export async function confirmMailOn(session: Session, { gatheringMs, paceMs }: MailTiming): Promise<void> {
  await session.run(CONFIRM_ON, [gatheringMs, paceMs]);
}

/**
 * For a history service that has no mail server. If no sender has been at work lately, one call stops the keeping of news,
 * and the next drops what was kept. A sender that is merely down turns nothing off, so its mail waits for it.
 */
export async function turnMailOff(session: Session): Promise<void> {
  await session.run(TURN_OFF);
}
