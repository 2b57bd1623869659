import {
  booleanRule,
  type Environment,
  environmentRule,
  estadoOf,
  EVENT_ID,
  type FieldFault,
  isObject,
  LIMITS,
  matchRule,
  parseTimeMs,
  Refusal,
  type Rule,
  tenantIdRule,
  textRule,
  timeRule,
} from '@aviso/contracts';
import type { NewEvent } from '@aviso/ledger-intake';
import { eventTypeFault } from '@aviso/patterns';
import type { Cut } from '@aviso/raw-json';
import { unknownField } from '@aviso/rest';

/** Every event is checked by these, so they are plain functions. The decorators that other requests use are slower. */
const RULES: Record<string, Rule> = {
  tenant_id: tenantIdRule,
  environment: environmentRule,
  type: eventTypeFault,
  data: (value) => (isObject(value) ? undefined : objectFault(value)),
  id: matchRule(EVENT_ID, '1 to 68 letters, digits, _ or -; any other id can go in idempotency_key'),
  subject: textRule(LIMITS.subjectLength),
  occurred_at: timeRule,
  idempotency_key: textRule(LIMITS.idempotencyKeyLength),
  deliver: booleanRule,
};
const FIELDS = Object.keys(RULES);
const REQUIRED = new Set(['tenant_id', 'environment', 'type', 'data']);

interface CheckedFields {
  readonly tenant_id: string;
  readonly environment: Environment;
  readonly type: string;
  readonly data: { readonly estado?: unknown };
  readonly id?: string | null;
  readonly subject?: string | null;
  readonly occurred_at?: string | null;
  readonly idempotency_key?: string | null;
  readonly deliver?: boolean | null;
}

/** An event as some format gave it. `fields.data` is only for checking, and may lack its nested parts; `data` is what gets stored. */
export interface EventDraft {
  readonly fields: Readonly<Record<string, unknown>>;
  readonly data: Cut | undefined;
}

export interface PublishedEvent extends NewEvent {
  /** Its idempotency key is made of its source and id, and no other key counts. */
  readonly isCloudEvent?: true;
}

/** Gives a field's name as its publisher wrote it, such as `events[3].type` in a batch, for use in a refusal. */
export type Naming = (field: string) => string;

/**
 * Checks an event, whether it came by REST, gRPC or Kafka.
 * @throws Refusal that names each bad field.
 */
export function toEvent({ fields, data }: EventDraft, nameOf: Naming = String): NewEvent {
  if (data && data.bytes.length > LIMITS.dataBytes) {
    const message = `must be at most ${LIMITS.dataBytes / 1024} KiB, and is ${data.bytes.length} bytes`;
    throw Refusal.ofFields('too_large', 'too_large', [{ field: nameOf('data'), message }]);
  }
  const faults = faultsOf(fields);
  if (data && data.depth > LIMITS.dataDepth) {
    faults.push({ field: 'data', message: `must be nested at most ${LIMITS.dataDepth} deep` });
  }
  if (faults.length > 0 || !data) {
    throw Refusal.invalid(faults.map(({ field, message }) => ({ field: nameOf(field), message })));
  }

  const checked = fields as unknown as CheckedFields;
  return {
    kind: checked.deliver === false ? 'silent' : 'published',
    tenantId: checked.tenant_id,
    environment: checked.environment,
    id: checked.id ?? undefined,
    type: checked.type,
    subject: checked.subject ?? undefined,
    occurredAtMs: checked.occurred_at ? parseTimeMs(checked.occurred_at) : undefined,
    idempotencyKey: checked.idempotency_key ?? undefined,
    data: data.bytes,
    estado: estadoOf(checked.data),
  };
}

/** Whether an object has all of an event's required fields, and no field that an event cannot have. */
export function hasEventFields(object: object): boolean {
  const names = Object.keys(object);
  return (
    [...REQUIRED].every((field) => names.includes(field)) && names.every((name) => FIELDS.includes(name))
  );
}

/** Why a value that is no object cannot stand for one, naming the serializer's habit that is its likely cause. */
export function objectFault(value: unknown): string {
  const fault = 'must be a JSON object';
  if (Array.isArray(value) && value.length === 0)
    return `${fault}, and is []. PHP writes an empty array so: give it (object) [] to get {}`;
  if (typeof value !== 'string') return fault;
  // Base64 of any text that starts with {" starts so.
  if (value.startsWith('eyJ'))
    return `${fault}, and looks like one in base64, as serializers write a field of bytes: send the JSON itself`;
  return `${fault} or a string that holds one, and this string does not`;
}

function faultsOf(fields: EventDraft['fields']): FieldFault[] {
  const faults: FieldFault[] = [];
  for (const field of Object.keys(fields)) {
    if (!Object.hasOwn(RULES, field)) faults.push(unknownField(field, FIELDS));
  }
  for (const field of FIELDS) {
    const value = fields[field] ?? undefined;
    const message = value === undefined ? REQUIRED.has(field) && 'is required' : RULES[field]?.(value);
    if (message) faults.push({ field, message });
  }
  return faults;
}
