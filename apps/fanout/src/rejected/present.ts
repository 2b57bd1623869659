import { isUtf8 } from 'node:buffer';
import type { Redrive } from '@aviso/ledger-intake';
import type { LocatedRecord } from '../sources/records/read-record';
import { provenanceOf } from '../sources/source-rejection';
import type { Labels } from './labels';
import { isRow, ownHeadersOf } from './rejected-copy';
import type { RedrivenEvent, RejectedRecord } from './shapes';

/** How much of a record is shown. */
export interface Detail {
  readonly bytes: number;
  readonly headers: number;
  readonly headerBytes: number;
}

export const IN_LIST: Detail = { bytes: 4 * 1024, headers: 50, headerBytes: 256 };
export const WHOLE: Detail = { bytes: Infinity, headers: 500, headerBytes: Infinity };

export type RecordContent = Omit<RejectedRecord, 'fingerprint' | 'event'>;

export function presentContent(
  { partition, record }: LocatedRecord,
  labels: Labels,
  most: Detail,
): RecordContent {
  const { offset, timestampMs, key, value } = record;
  const { sourceName, place } = provenanceOf(record);
  const text = (bytes: Buffer | null | undefined, mostBytes = most.bytes): string | null =>
    bytes?.subarray(0, mostBytes).toString() ?? null;
  const isGarbled = (bytes: Buffer | null): bytes is Buffer => bytes !== null && !isUtf8(bytes);
  const headers = ownHeadersOf(record).slice(0, most.headers);
  return {
    id: `${partition}-${offset}`,
    rejected_at: new Date(timestampMs),
    reason: text(record.headers['aviso-reason']) ?? '',
    source: place,
    source_name: sourceName,
    is_row: isRow(record),
    ...labels,
    key: text(key),
    headers: Object.fromEntries(headers.map(([name, bytes]) => [name, text(bytes, most.headerBytes) ?? ''])),
    size: value?.length ?? 0,
    value: text(value),
    value_base64: most === WHOLE && isGarbled(value) ? value.toString('base64') : null,
    not_utf8: [
      ...(isGarbled(key) ? ['key'] : []),
      ...headers.flatMap(([name, bytes]) => (isGarbled(bytes) ? `headers.${name}` : [])),
      ...(isGarbled(value) ? ['value'] : []),
    ],
  };
}

export function presentEvent(redrive: Redrive): RedrivenEvent {
  return {
    id: redrive.eventId,
    tenant_id: redrive.tenantId,
    environment: redrive.environment,
    type: redrive.type,
    deliveries: redrive.deliveries,
    was_stored: redrive.wasStored,
    redriven_at: redrive.redrivenAt,
  };
}
