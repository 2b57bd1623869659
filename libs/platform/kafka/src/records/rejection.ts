import type { IncomingRecord, OutgoingRecord, RecordBatch } from './records';

/**
 * The most of a rejected record that is copied to the rejected topic. A compressed record can be larger. The broker
 * would refuse its whole copy, and the partition that it came from would then be stuck.
 */
export const MOST_BYTES_KEPT = 8 * 2 ** 20;
/** What is kept of a record whose copy the broker has refused all the same. */
const LEAST_BYTES_KEPT = 64 * 1024;

/** The headers that Aviso gives a rejected record. They replace any of these names that the record came with. */
const REJECTION_HEADERS = ['aviso-reason', 'aviso-source', 'aviso-timestamp', 'aviso-truncated'];

type Content = Pick<IncomingRecord, 'key' | 'value' | 'headers'> & { readonly timestampMs?: number };

/** A record that cannot be used, as it goes to the rejected topic: its own bytes, where it came from, and why. */
export function rejection(
  { topic, partition }: RecordBatch,
  record: IncomingRecord,
  reason: string,
): OutgoingRecord {
  return rejectionFrom(`${topic}/${partition}/${record.offset}`, record, reason);
}

/** The headers that a rejected record came with. */
export function withoutRejectionHeaders(headers: Content['headers']): Content['headers'] {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !REJECTION_HEADERS.includes(name)));
}

/** Like `rejection`, for a record that came from anywhere. */
export function rejectionFrom(place: string, record: Content, reason: string): OutgoingRecord {
  const { key, value, timestampMs } = record;
  // Its time tells a record from one with the same bytes, at the same offset of a topic that was made anew.
  const time: Record<string, string> =
    timestampMs === undefined ? {} : { 'aviso-timestamp': String(timestampMs) };
  const headers = withoutRejectionHeaders(record.headers);
  const headerBytes = Object.entries(headers).reduce(
    (sum, [name, bytes]) => sum + name.length + bytes.length,
    0,
  );
  const whole: OutgoingRecord = {
    topic: 'events.rejected',
    key,
    value,
    headers: { ...headers, ...time, 'aviso-reason': reason, 'aviso-source': place },
  };
  const fits = (key?.length ?? 0) + (value?.length ?? 0) + headerBytes <= MOST_BYTES_KEPT;
  return fits ? whole : truncated(whole, MOST_BYTES_KEPT);
}

/** What to send instead of a record that the broker finds too large, if it is a rejection that can be made smaller. */
export function smallerRejection(record: OutgoingRecord): OutgoingRecord | undefined {
  if (record.mustBeWhole) return undefined;
  const isSmallest = record.headers?.['aviso-truncated'] && (record.value?.length ?? 0) <= LEAST_BYTES_KEPT;
  return record.topic === 'events.rejected' && !isSmallest ? truncated(record, LEAST_BYTES_KEPT) : undefined;
}

function truncated({ topic, value, headers = {} }: OutgoingRecord, bytes: number): OutgoingRecord {
  const { 'aviso-reason': reason = '', 'aviso-source': source = '', 'aviso-timestamp': time } = headers;
  return {
    topic,
    key: null,
    value: value && Buffer.from(value).subarray(0, bytes),
    headers: {
      'aviso-reason': reason,
      'aviso-source': source,
      ...(time && { 'aviso-timestamp': time }),
      'aviso-truncated': 'true',
    },
  };
}
