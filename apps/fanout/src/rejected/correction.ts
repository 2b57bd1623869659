import { isUtf8 } from 'node:buffer';
import { type FieldFault, Refusal } from '@aviso/contracts';
import type { IncomingRecord } from '@aviso/kafka';
import { isRow, originalOf, ownHeadersOf } from './rejected-copy';
import type { RecordCorrection } from './shapes';

const REPLACEMENT_CHARACTER = '\uFFFD';

/** What is to change in a rejected record. Whatever is left out keeps its bytes, and null removes a key or a header. */
export interface Correction {
  readonly value?: Buffer;
  readonly key?: Buffer | null;
  readonly headers?: Readonly<Record<string, Buffer | null>>;
}

export function correctionFrom({ value, key, headers }: RecordCorrection): Correction {
  if (value === null || value?.trim() === '')
    throw Refusal.invalid([{ field: 'value', message: 'must not be empty' }]);
  const bytesOf = (text: string | null): Buffer | null => (text === null ? null : Buffer.from(text));
  return {
    value: value === undefined ? undefined : Buffer.from(value),
    key: key === undefined ? undefined : bytesOf(key),
    headers: Object.fromEntries(Object.entries(headers ?? {}).map(([name, text]) => [name, bytesOf(text)])),
  };
}

/**
 * The record that is to be taken in.
 * @throws Refusal if the correction cannot apply to it, or would damage its text.
 */
export function applyCorrection(copy: IncomingRecord, correction: Correction): IncomingRecord {
  const faults = [...misplacedIn(copy, correction), ...damageTo(copy, correction)];
  if (faults.length > 0) throw Refusal.invalid(faults);
  const original = originalOf(copy);
  const { value = original.value, key = original.key } = correction;
  const headers = Object.entries({ ...original.headers, ...correction.headers }).filter(
    (header): header is [string, Buffer] => header[1] !== null,
  );
  return { ...original, key, value, headers: Object.fromEntries(headers) };
}

function misplacedIn(copy: IncomingRecord, { key, headers = {} }: Correction): FieldFault[] {
  const names = Object.keys(headers);
  if (isRow(copy)) {
    const fields = [...(key === undefined ? [] : ['key']), ...(names.length > 0 ? ['headers'] : [])];
    return fields.map((field) => ({ field, message: "must be left out for a table's row" }));
  }
  const given = Object.fromEntries(names.map((name) => [name, Buffer.alloc(0)]));
  const allowed = new Map(ownHeadersOf({ ...copy, headers: given }));
  return names
    .filter((name) => !allowed.has(name))
    .map((name) => ({ field: `headers.${name}`, message: 'is set by Aviso' }));
}

/**
 * A byte that is not UTF-8 is shown as U+FFFD. A correction that was made from that text and still has the character
 * would put it in an invoice, in the place of a letter. JSON that really means it can write the escape instead.
 */
function damageTo(copy: IncomingRecord, { value, key, headers = {} }: Correction): FieldFault[] {
  const before = new Map(Object.entries(copy.headers));
  const parts = [
    { field: 'value', was: copy.value, is: value },
    { field: 'key', was: copy.key, is: key },
    ...Object.entries(headers).map(([name, is]) => ({ field: `headers.${name}`, was: before.get(name), is })),
  ];
  const message =
    'has U+FFFD where the record has bytes that are not UTF-8: write the characters that were meant';
  return parts
    .filter(({ was, is }) => was && !isUtf8(was) && is?.includes(REPLACEMENT_CHARACTER))
    .map(({ field }) => ({ field, message }));
}
