import { LIMITS } from '@aviso/contracts';
import {
  documentKey,
  type DocumentName,
  documentOfKey,
  hasCopiesFrom,
  isKeyOfOrigin,
  isKeyOfSubject,
  sizeOfStored,
  storedPayloadOf,
  withUnpacked,
} from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';
import type { OriginFilter } from './origin-filter';

/** A document's latest event. */
export interface SubjectState extends DocumentName {
  /** Its `documentKey`, by which lists are ordered. */
  readonly key: string;
  readonly eventId: string;
  readonly type: string;
  readonly occurredAt: Date;
  readonly data: Buffer;
}

export interface SubjectPage {
  readonly states: SubjectState[];
  readonly hasMore: boolean;
}

export interface SubjectFilter {
  readonly estado?: string;
  /** Subjects are listed by the time of their latest event and then by key, starting after this pair. */
  readonly after: { readonly occurredAtMs?: number; readonly key: string };
}

export interface DocumentFilter extends OriginFilter {
  readonly subject?: string;
  /** The key after which the list starts. */
  readonly after: string;
}

const BEFORE_ANY_MS = Date.parse('0001-01-01T00:00:00Z');

/**
 * Reads a page of the subjects that `where` selects, in which `$1` is the feed. A row past the page's limit of rows or
 * bytes comes without its data, and only shows that there is more. Once a subject's latest event has been purged, its
 * state comes from the copy that the purge left in `ledger.subjects`.
 */
async function readPage(
  session: Session,
  { where, order, limit }: { where: string; order: string; limit: number },
  values: readonly unknown[],
): Promise<SubjectPage> {
  const query = unprepared<Omit<SubjectState, keyof DocumentName>>(
    `SELECT subject AS key, "eventId", type, occurred_at AS "occurredAt",
            CASE WHEN row_number() OVER page <= ${limit} AND sum(size) OVER page - size < ${LIMITS.pageBytes}
                 THEN data END AS data
     FROM (
       SELECT subject, occurred_at, coalesce(event.id, known.event_id) AS "eventId",
              coalesce(event.type, known.type) AS type, coalesce(event.data, known.data) AS data,
              ${sizeOfStored('coalesce(event.data, known.data)')} AS size
       FROM (SELECT * FROM ledger.subjects WHERE feed_id = $1 AND ${where} ORDER BY ${order} LIMIT ${limit + 1}) known
       LEFT JOIN LATERAL (SELECT id, type, ${storedPayloadOf('events')} AS data FROM ledger.events
                          WHERE feed_id = $1 AND position = known.position LIMIT 1) event ON true
     ) state
     WINDOW page AS (ORDER BY ${order}) ORDER BY ${order}`,
  );
  const rows = await session.run(query, values);
  const states = rows
    .filter(({ data }) => data !== null)
    .map((row) => ({ ...withUnpacked(row), ...documentOfKey(row.key) }));
  return { states, hasMore: states.length < rows.length };
}

export async function findSubject(
  session: Session,
  feedId: number,
  subject: string,
  originTenantId: string | null = null,
): Promise<SubjectState | undefined> {
  const values = [feedId, documentKey({ subject, originTenantId })];
  return (await readPage(session, { where: 'subject = $2', order: 'subject', limit: 1 }, values)).states[0];
}

export function listSubjects(
  session: Session,
  feedId: number,
  { subject, originTenantId, after }: DocumentFilter,
  limit: number,
): Promise<SubjectPage> {
  const values: unknown[] = [feedId, after];
  const bind = (value: string | null): string => `$${values.push(value)}::text`;
  const conditions = ['subject > $2'];
  if (subject !== undefined) conditions.push(isKeyOfSubject('subject', bind(subject)));
  if (originTenantId !== undefined) conditions.push(isKeyOfOrigin('subject', bind(originTenantId)));
  if (originTenantId) conditions.push(hasCopiesFrom('$1', bind(originTenantId)));
  return readPage(session, { where: conditions.join(' AND '), order: 'subject', limit }, values);
}

export function listSubjectsByTime(
  session: Session,
  feedId: number,
  { estado, after }: SubjectFilter,
  limit: number,
): Promise<SubjectPage> {
  const where = `(occurred_at, subject) > (to_timestamp($2)::timestamptz(3), $3) ${estado ? 'AND estado = upper($4)' : ''}`;
  const from = Math.max(after.occurredAtMs ?? -Infinity, BEFORE_ANY_MS) / 1000;
  const values = [feedId, from, after.key, ...(estado ? [estado] : [])];
  return readPage(session, { where, order: 'occurred_at, subject', limit }, values);
}
