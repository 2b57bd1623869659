import { createHash } from 'node:crypto';

/** A document in a feed. Two taxpayers of one partner may give theirs the same subject. */
export interface DocumentName {
  readonly subject: string;
  /** The taxpayer whose events were copied to this feed, or null if the document is the feed's own. */
  readonly originTenantId: string | null;
}

/** It starts with a character that sorts before all printable ones, so keys sort by subject first. */
const MARK = '\x1forigin=';

/**
 * What `ledger.subjects`, `ledger.lines` and a queued delivery's `line` know a document by. For a feed's own document
 * that is its subject. A copy's subject is followed by a mark and its origin. An own subject that holds the mark is
 * followed by the mark alone, so that no subject can pass for another tenant's document.
 */
export function documentKey({ subject, originTenantId }: DocumentName): string {
  return originTenantId === null && !subject.includes(MARK)
    ? subject
    : `${subject}${MARK}${originTenantId ?? ''}`;
}

/** SQL for `documentKey`, given SQL for its two parts. It is null if the subject is. */
export function documentKeySql(subject: string, originTenantId: string): string {
  return `CASE WHEN ${originTenantId} IS NULL AND strpos(${subject}, '${MARK}') = 0 THEN ${subject}
               ELSE ${subject} || '${MARK}' || coalesce(${originTenantId}, '') END`;
}

export function documentOfKey(key: string): DocumentName {
  const end = key.lastIndexOf(MARK);
  if (end < 0) return { subject: key, originTenantId: null };
  return { subject: key.slice(0, end), originTenantId: key.slice(end + MARK.length) || null };
}

/** SQL that says whether `key` is that of a document with this subject, whatever its origin. An index on the key serves it. */
export function isKeyOfSubject(key: string, subject: string): string {
  const start = `${subject} || '${MARK}'`;
  return `(${key} BETWEEN ${subject} AND ${start} || '~' AND CASE WHEN strpos(${key}, '${MARK}') = 0 THEN ${key} = ${subject}
           ELSE starts_with(${key}, ${start}) AND strpos(substr(${key}, length(${start}) + 1), '${MARK}') = 0 END)`;
}

/** SQL that says whether `key` is that of a document of this origin, where null stands for the feed's own. */
export function isKeyOfOrigin(key: string, originTenantId: string): string {
  const end = `'${MARK}' || coalesce(${originTenantId}, '')`;
  return `CASE WHEN strpos(${key}, '${MARK}') = 0 THEN ${originTenantId} IS NULL ELSE right(${key}, length(${end})) = ${end} END`;
}

/** SQL that says whether a feed may hold copies from a tenant. It spares a search through the feed that could find none. */
export function hasCopiesFrom(feedId: string, originTenantId: string): string {
  const isIn = (table: string): string =>
    `EXISTS (SELECT FROM ledger.${table} span WHERE span.feed_id = ${feedId} AND span.origin_tenant_id = ${originTenantId})`;
  // A deleted tenant's span has become an erasure, which a legal hold may keep waiting for years.
  return `(${isIn('copy_spans')} OR ${isIn('copy_erasures')})`;
}

/**
 * The id for the copy of an event whose publisher chose its id. Two taxpayers may choose the same one, and the partner's
 * receiver would then drop the second event as a duplicate. It is derived, and not drawn, so that an event that is taken
 * in again after a restore of the database reaches the partner under the id that it had before.
 */
export function copyIdOf(originTenantId: string, eventId: string): string {
  return `evt_${createHash('sha256').update(`${originTenantId}/${eventId}`).digest('hex').slice(0, 32)}`;
}
