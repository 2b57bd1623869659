import type { IncomingRecord, OutgoingRecord, RecordBatch } from './records';

/** Only compression lets a producer send more than this, and a copy that the broker refused would block its source. */
export const MOST_BYTES_KEPT = 8 * 2 ** 20;

/** A record that cannot be used, as it goes to the rejected topic: its own bytes, where it came from, and why. */
export function rejection(
  { topic, partition }: RecordBatch,
  record: IncomingRecord,
  reason: string,
): OutgoingRecord {
  const { key, value, headers, offset } = record;
  const headerBytes = Object.entries(headers).reduce(
    (sum, [name, bytes]) => sum + name.length + bytes.length,
    0,
  );
  const fits = (key?.length ?? 0) + (value?.length ?? 0) + headerBytes <= MOST_BYTES_KEPT;
  const own = { 'aviso-reason': reason, 'aviso-source': `${topic}/${partition}/${offset}` };
  return fits
    ? { topic: 'events.rejected', key, value, headers: { ...headers, ...own } }
    : {
        topic: 'events.rejected',
        key: null,
        value: value?.subarray(0, MOST_BYTES_KEPT) ?? null,
        headers: { ...own, 'aviso-truncated': 'true' },
      };
}
