import { isObject, Refusal } from '@aviso/contracts';
import { type Cut, membersOf, objectInString, type ParsedJson, skim } from '@aviso/raw-json';
import type { EventDraft, Naming } from './event-fields';

/** The fields, of an event and of a CloudEvent, whose text a producer may hold as a number. */
const IDS = ['tenant_id', 'tenantid', 'id', 'subject', 'idempotency_key'];
const IDS_AND_TIMES = [...IDS, 'occurred_at', 'time'];

/** An object's parsed fields, beside its `data` member cut from the bytes that they were parsed from. */
export function draftOf(parsed: ParsedJson, nameOf: Naming): EventDraft {
  const members = distinctMembers(parsed, nameOf);
  const object = parsed.json as EventDraft['fields'];
  let fields = object;
  for (const name of IDS_AND_TIMES) {
    if (typeof object[name] === 'number')
      fields = { ...fields, [name]: numberAsText(name, members.get(name) as Cut) ?? object[name] };
  }
  const inner = objectInString(fields.data);
  return inner ? withData(fields, inner) : { fields, data: members.get('data') };
}

/** For formats in which `data` comes as bytes of its own. */
export function draftWithData(fields: EventDraft['fields'], bytes: Buffer): EventDraft {
  return withData(fields, skim(bytes));
}

/**
 * White space or a byte-order mark around `data` is no part of it. An object is never looked into, even if it has the
 * shape of Kafka Connect's envelope, because it may be exactly what receivers are meant to get.
 */
export function withData(fields: EventDraft['fields'], given: ParsedJson): EventDraft {
  const parsed = objectInString(given.json) ?? given;
  const { json: data, bytes } = parsed;
  if (!isObject(data)) return { fields: { ...fields, data }, data: undefined };
  const depth = 1 + membersOf(parsed).reduce((deepest, member) => Math.max(deepest, member.depth), 0);
  const object = bytes.subarray(bytes.indexOf('{'), bytes.lastIndexOf('}') + 1);
  return { fields: { ...fields, data }, data: { bytes: object, depth } };
}

/** JSON parsers disagree on which of two members with one name counts, so such an object is refused. */
export function distinctMembers(object: ParsedJson, nameOf: Naming): Map<string, Cut> {
  const members = new Map<string, Cut>();
  for (const member of membersOf(object)) {
    if (members.has(member.name))
      throw Refusal.invalid([{ field: nameOf(member.name), message: 'is given twice' }]);
    members.set(member.name, member);
  }
  return members;
}

/** The digits are taken as they were written, since parsing rounds a long id and a time in nanoseconds. */
function numberAsText(field: string, { bytes }: Cut): string | undefined {
  if (IDS.includes(field)) return /^\d+$/.exec(bytes.toString())?.[0];
  // Java writes a double such as 1.791821704E9 with an exponent.
  const written = bytes.toString();
  return /e/i.test(written) ? String(Number(written)) : written;
}
