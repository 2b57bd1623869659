import type { Environment } from '@aviso/contracts';
import { payloadDigestOf } from '@aviso/ledger-core';
import { codeOf, type Session, unprepared } from '@aviso/postgres';
import type { NewEvent, RedriveOf } from './event';
import { digestOf } from './precedents';

const UNIQUE_VIOLATION = '23505';

/** The event that a rejected record became. */
export interface Redrive extends RedriveOf {
  readonly eventId: string;
  /** Null while a deleted tenant's data is being erased. */
  readonly tenantId: string | null;
  readonly environment: Environment;
  readonly type: string;
  readonly deliveries: number;
  readonly wasStored: boolean;
  readonly redrivenAt: Date;
}

/** What is needed to find the event that a record gives as it is, without keeping its data. */
export interface Likeness extends RedriveOf, Omit<NewEvent, 'data'> {
  readonly dataDigest: string;
}

/**
 * SQL that writes a row for each one that `source` gives, which has the columns that are named here. Two transactions
 * that insert in the same order cannot deadlock.
 */
export function addRedrives(source: string): string {
  return `
    INSERT INTO ledger.redrives (fingerprint, digest, feed_id, event_id, type, redriven_at, was_stored, deliveries)
    SELECT fingerprint, digest, feed_id, id, type, redriven_at, was_stored,
           (SELECT count(*) FROM ledger.deliveries WHERE position = made.position AND feed_id = made.feed_id)
    FROM (${source}) made ORDER BY fingerprint`;
}

const storedBy = (column: string, value: string): string => `
  SELECT * FROM ledger.events WHERE ${column} = ${value} AND feed_id = feeds.id`;

const ADOPT = unprepared(
  `${addRedrives(`
     SELECT fingerprint, digest, event.feed_id, event.id, event.type, event.position,
            event.accepted_at AS redriven_at, true AS was_stored
     FROM json_to_recordset($1) AS given (
       fingerprint text, digest text, "tenantId" text, environment text, id text, "idempotencyKey" text,
       kind text, type text, subject text, "dataDigest" text
     )
     JOIN ledger.feeds ON feeds.tenant_id = given."tenantId" AND feeds.environment = given.environment,
     LATERAL (
       ${storedBy('idempotency_key', 'given."idempotencyKey"')} UNION ALL ${storedBy('id', 'given.id')} LIMIT 1
     ) event
     WHERE event.type = given.type AND event.subject IS NOT DISTINCT FROM given.subject
       AND (event.kind <> 'silent' OR given.kind = 'silent') AND ${payloadDigestOf('event')} = "dataDigest"`)}
   ON CONFLICT DO NOTHING`,
);

const FIND = unprepared<Redrive>(
  `SELECT fingerprint, digest, event_id AS "eventId", tenant_id AS "tenantId", environment, type, deliveries,
          was_stored AS "wasStored", redriven_at AS "redrivenAt"
   FROM ledger.redrives JOIN ledger.feeds ON feeds.id = feed_id WHERE fingerprint = ANY ($1)`,
);

const FIND_NAMED = unprepared<{ fingerprint: string }>(
  `SELECT fingerprint FROM ledger.redrives WHERE event_id = $1
   UNION ALL
   SELECT fingerprint FROM ledger.redrives JOIN ledger.feeds ON feeds.id = feed_id WHERE tenant_id = $1`,
);

/** The fingerprints of the records that became the event with this id, or events of the tenant with this id. */
export async function findRedrivenAs(session: Session, id: string): Promise<Set<string>> {
  return new Set((await session.run(FIND_NAMED, [id])).map(({ fingerprint }) => fingerprint));
}

/** The redrives of those records that have had one, by fingerprint. */
export async function findRedrives(
  session: Session,
  fingerprints: readonly string[],
): Promise<Map<string, Redrive>> {
  return new Map((await session.run(FIND, [fingerprints])).map((row) => [row.fingerprint, row]));
}

export function likenessOf({ data, ...event }: NewEvent, record: RedriveOf): Likeness {
  return { ...event, ...record, dataDigest: digestOf(data) };
}

/**
 * Marks each record whose event the ledger has already. That is so once its producer has sent it again under the same
 * id, or once an earlier release, which marks nothing, has redriven it unchanged.
 */
export async function adoptRedrives(session: Session, likenesses: readonly Likeness[]): Promise<void> {
  if (likenesses.length > 0) await session.run(ADOPT, [JSON.stringify(likenesses)]);
}

/** Whether an event was not stored because its record had just become another. */
export function isRedrivenAlready(error: unknown): boolean {
  return codeOf(error) === UNIQUE_VIOLATION && (error as Error).message.includes('redrives_pkey');
}
