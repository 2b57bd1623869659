import { createHash } from 'node:crypto';
import { type IncomingRecord, withoutRejectionHeaders } from '@aviso/kafka';
import type { SourceRecord } from '@aviso/sources';
import { provenanceOf } from '../sources/source-rejection';
import { FINGERPRINT_HEADER } from '../sources/tables/row-rejection';

/** The record as it was before it was rejected, but for its place and time, which are those of its copy. */
export function originalOf(copy: IncomingRecord): IncomingRecord {
  return { ...copy, headers: withoutRejectionHeaders(copy.headers) };
}

export function isRow(copy: SourceRecord): boolean {
  return FINGERPRINT_HEADER in copy.headers && provenanceOf(copy).sourceName !== null;
}

/** The headers that the record's producer wrote. */
export function ownHeadersOf({ headers }: SourceRecord): [name: string, bytes: Buffer][] {
  return Object.entries(withoutRejectionHeaders(headers)).filter(([name]) => name !== FINGERPRINT_HEADER);
}

/**
 * Names the record that was rejected, by its place, time and content. The copy's own offset would not do: a record that
 * is read again after a crash gets a second copy, and a rejected topic that is made anew uses its offsets again.
 */
export function fingerprintOf(copy: IncomingRecord): string {
  const { 'aviso-source': place, 'aviso-timestamp': time } = copy.headers;
  return hashOf([place, time, contentDigestOf(copy)]);
}

/** It is the same for a record and for its whole copy on the rejected topic. */
export function contentDigestOf({ key, value, headers }: SourceRecord): string {
  const own = Object.entries(withoutRejectionHeaders(headers)).sort(([one], [other]) =>
    one < other ? -1 : 1,
  );
  return hashOf([key, value, ...own.flat()]);
}

function hashOf(parts: readonly (Buffer | string | null | undefined)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part?.length ?? 0}/`).update(part ?? '');
  return hash.digest('base64url');
}
