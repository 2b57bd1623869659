import type { Refusal } from '@aviso/contracts';
import type { OutgoingRecord } from '@aviso/kafka';
import type { SourceRecord, TableSource } from '@aviso/sources';
import { sourceRejection } from '../source-rejection';
import type { TableRow } from './table-row';

export const FINGERPRINT_HEADER = 'aviso-row';

/**
 * A bad row as it goes to the rejected topic. The row is removed once this is sent, so the broker must take all of it or
 * nothing. Its key is the source's name, which keeps a table's rejected rows in order.
 */
export function rowRejection(
  { name, table }: TableSource,
  { ref, place, value }: TableRow,
  refusal: Refusal,
): OutgoingRecord {
  const content = {
    key: Buffer.from(name),
    value,
    headers: { [FINGERPRINT_HEADER]: Buffer.from(ref.fingerprint) },
  };
  const record = sourceRejection(name, `${table}/${place}`, content, refusal);
  if (value === null) return { ...record, headers: { ...record.headers, 'aviso-truncated': 'true' } };
  if (record.headers?.['aviso-truncated'])
    throw new Error(`The row with ${place} and its reason are too large.`);
  return { ...record, mustBeWhole: true };
}

/** The fingerprint of the row that was copied, by which a redrive gives the event the id that the reader would. */
export function fingerprintInCopy({ headers }: SourceRecord): string {
  return String(headers[FINGERPRINT_HEADER]);
}
