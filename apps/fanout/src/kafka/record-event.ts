import { isObject, Refusal } from '@aviso/contracts';
import { type IncomingRecord, MOST_BYTES_KEPT } from '@aviso/kafka';
import type { NewEvent } from '@aviso/ledger-intake';
import { readText, readUnframed, readUnwrapped, skim } from '@aviso/raw-json';
import { type Attributes, attributesIn, readBinaryCloudEvent } from '../intake/cloud-event';
import { readEvent } from '../intake/json-event';
import { recognisable } from './record-id';

/** The event in a record of the events topic, or why there is none. `json` is the value as a registry decoded it. */
export function readRecordEvent(
  record: IncomingRecord,
  partition: number,
  json?: Buffer,
): NewEvent | Refusal {
  const { value, headers } = record;
  if (value === null) return new Refusal('unreadable', 'null_value', 'The record has no value.');
  return (
    refuseOversized(record) ??
    Refusal.orResultOf(() => recognisable(readValue(json ?? value, headers), record, String(partition)))
  );
}

export function refuseOversized({ value }: IncomingRecord): Refusal | undefined {
  if ((value?.length ?? 0) <= MOST_BYTES_KEPT) return undefined;
  return new Refusal('too_large', 'too_large', 'The record is larger than 8 MiB.');
}

/**
 * The trace context of a record that holds a valid event: from a header, or from a structured CloudEvent's attribute.
 */
export function traceparentOf({ headers, value }: IncomingRecord): string | undefined {
  const header = headers.traceparent ?? headers.ce_traceparent ?? headers['ce-traceparent'];
  if (header || headers.ce_specversion || !value?.includes('traceparent')) return header?.toString();
  const parsed = Refusal.orResultOf(() => readUnwrapped(value).json);
  return isObject(parsed) && typeof parsed.traceparent === 'string' ? parsed.traceparent : undefined;
}

function readValue(value: Buffer, headers: Record<string, Buffer>): NewEvent {
  // Some producers repeat the attributes as headers of a structured event.
  const isStructured = /^application\/cloudevents/i.test(headers['content-type']?.toString() ?? '');
  const attributes = isStructured ? undefined : attributesOf(headers);
  // Under the very header that Kafka's binding names, the value is data even if it has the fields of an event.
  if (attributes && headers.ce_specversion) return readBinaryCloudEvent(attributes, skim(value));
  return readEvent(value, attributes);
}

/** Some producers write every header as JSON, which shows in the quotes around the version. */
export function attributesOf(headers: Record<string, Buffer>): Attributes | undefined {
  const attributes = attributesIn(headers, (bytes, name) => readText(bytes, `The header ${name}`));
  if (attributes?.specversion !== '"1.0"') return attributes;
  return attributesIn(headers, (bytes) =>
    bytes.indexOf('"') === 0 ? readUnframed(bytes).json : bytes.toString(),
  );
}
