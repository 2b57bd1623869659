import { type Session, unprepared } from '@aviso/postgres';
import { ENDPOINTS_FOR_SENDING } from '@aviso/directory';
import { HEADLESS_LINES } from '@aviso/ledger-core';
import { type MailBacklog, measureMail } from '../mail/due';
import { measureSealingLag, type SealingLag } from '../sealing/lag';
import { findSetbacks, type Setback } from '../setbacks';

/** `failing`: its last attempt failed. `busy`: it has attempts in flight, or a rate limit. `idle`: it only waits for Aviso. */
export const ENDPOINT_STATES = ['failing', 'busy', 'idle'] as const;

/** What is pending for the endpoints that are in one state. */
export interface Backlog {
  readonly state: (typeof ENDPOINT_STATES)[number];
  readonly endpoints: number;
  readonly pending: number;
  /** Due for more than a minute, or in a line that has no head and so will never be due. */
  readonly overdue: number;
  /** How long the oldest pending delivery has been due. */
  readonly oldestSeconds: number;
}

const MEASURE = unprepared<Backlog>(
  `SELECT CASE WHEN EXISTS (SELECT FROM ledger.failing_endpoints WHERE endpoint_id = own.endpoint_id) THEN 'failing'
               WHEN in_flight OR (SELECT rate_limit FROM ${ENDPOINTS_FOR_SENDING} WHERE id = own.endpoint_id) > 0 THEN 'busy'
               ELSE 'idle' END AS state,
          count(*)::float8 AS endpoints, sum(pending)::float8 AS pending,
          sum(overdue + coalesce(stranded, 0))::float8 AS overdue,
          greatest(0, date_part('epoch', now() - min(earliest))) AS "oldestSeconds"
   FROM (
     SELECT endpoint_id, count(*) AS pending, count(*) FILTER (WHERE due_at < now() - interval '1 minute') AS overdue,
            min(due_at) AS earliest, bool_or(claim IS NOT NULL AND due_at > now()) AS in_flight
     FROM ledger.queue GROUP BY endpoint_id
   ) own LEFT JOIN (
     SELECT endpoint_id, sum(waiting) AS stranded FROM ${HEADLESS_LINES} headless GROUP BY endpoint_id
   ) lines USING (endpoint_id)
   GROUP BY 1`,
);

const COUNT_UNRELAYED = unprepared<{ count: number }>('SELECT count(*)::float8 FROM ledger.outbox');

/** Measures the installation's backlog. It scans the whole queue, so give it `Database.planned`, which allows scans. */
export async function measureBacklog(session: Session): Promise<{
  backlogs: Backlog[];
  unrelayed: number;
  setbacks: Setback[];
  sealing: SealingLag;
  mail: MailBacklog;
}> {
  const [outbox] = await session.run(COUNT_UNRELAYED);
  return {
    backlogs: await session.run(MEASURE),
    unrelayed: outbox?.count ?? 0,
    setbacks: await findSetbacks(session),
    sealing: await measureSealingLag(session),
    mail: await measureMail(session),
  };
}
