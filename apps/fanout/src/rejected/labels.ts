import { isUtf8 } from 'node:buffer';
import { isObject, Refusal } from '@aviso/contracts';
import { readUnwrapped } from '@aviso/raw-json';
import { mapRecord, Skipped, type Source, type SourceRecord } from '@aviso/sources';
import { attributesOf } from '../kafka/record-event';

const FIELDS = ['tenant_id', 'environment', 'type'] as const;
const MOST_CHARACTERS = 256;
const EMPTY_OBJECT = '{}';

type Field = (typeof FIELDS)[number];
/** Whose event a record was meant to be, as it is written, right or wrong. What cannot be read is null. */
export type Labels = Record<Field, string | null>;

export const NO_LABELS: Labels = { tenant_id: null, environment: null, type: null };

/** Reads each label by itself, so that the fault for which the record was rejected hides no other. */
export function labelsOf(record: SourceRecord, source: Source | undefined): Labels {
  // One bad byte in a customer's name must not hide the tenant. A label that itself has such a byte is left out.
  const { value } = record;
  const legible = {
    ...record,
    value: value && value[0] !== 0 && !isUtf8(value) ? Buffer.from(String(value)) : value,
  };
  const found = source ? mappedFields(legible, source) : writtenFields(legible);
  return Object.fromEntries(FIELDS.map((field) => [field, labelOf(found[field])])) as Labels;
}

function mappedFields(record: SourceRecord, { name, event }: Source): Partial<Record<Field, unknown>> {
  const read = (field: Field): unknown => {
    const origin = event[field];
    if (!origin || 'fixed' in origin) return origin?.fixed;
    const value = origin.spot.part === 'value' ? record.value : Buffer.from(EMPTY_OBJECT);
    const mapping = { name, event: { [field]: origin, data: { fixed: EMPTY_OBJECT } }, when: [] };
    const mapped = attempt(() => mapRecord(mapping, { ...record, value }));
    return mapped instanceof Skipped ? undefined : mapped?.fields[field];
  };
  return Object.fromEntries(FIELDS.map((field) => [field, read(field)]));
}

function writtenFields({ value, headers }: SourceRecord): Partial<Record<Field, unknown>> {
  const attributes = attempt(() => attributesOf(headers));
  if (attributes) return { ...attributes, tenant_id: attributes.tenantid };
  const json = value && attempt(() => readUnwrapped(value).json);
  return isObject(json) ? { ...json, tenant_id: json.tenant_id ?? json.tenantid } : {};
}

function labelOf(found: unknown): string | null {
  const text = Number.isSafeInteger(found) ? String(found) : found;
  if (typeof text !== 'string' || text === '' || text.includes('\uFFFD')) return null;
  return text.slice(0, MOST_CHARACTERS).toWellFormed();
}

function attempt<Result>(read: () => Result): Result | undefined {
  const result = Refusal.orResultOf(read);
  return result instanceof Refusal ? undefined : result;
}
