import { measureMail } from '@aviso/ledger-history';
import type { Database } from '@aviso/postgres';
import type { Ailment } from './check';

/** The sender rests between rounds, so a shorter wait is no fault, whatever the grace. */
const SENT_WITHIN_MS = 60_000;
/** Servers put a first message off on purpose, for up to about an hour. */
const DEFERRED_AT_MOST_SECONDS = 4 * 3_600;

/** Reads only the ledger, so it needs no mail variable, and finds nothing while mail is off. */
export async function examineMail(database: Database, graceMs: number): Promise<Ailment[]> {
  const { overdueSeconds, deferredSeconds, error } = await measureMail(database.planned);
  const cause = error ? ` One failure, for ${error}` : '';
  const problems: Ailment[] = [];
  if (overdueSeconds * 1000 >= Math.max(graceMs, SENT_WITHIN_MS)) {
    problems.push({
      code: 'mail_overdue',
      message: `Mail to tenants' contacts has been due for ${Math.round(overdueSeconds)} s. Deliveries are not held up.${cause}`,
      remedy:
        'Start the history service, and try its mail server with `aviso mail trial <address>`. The mail is kept, and then goes out by itself.',
    });
  }
  if (deferredSeconds >= DEFERRED_AT_MOST_SECONDS) {
    problems.push({
      code: 'mail_deferred',
      message: `The mail server has put a message off for ${Math.round(deferredSeconds / 3_600)} hours.${cause}`,
      remedy: "Have the server relay for Aviso, or correct that tenant's contacts. It is tried every hour.",
    });
  }
  return problems;
}
