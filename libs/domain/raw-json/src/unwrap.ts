import { isObject, Refusal } from '@aviso/contracts';
import { cutMembers, type Member } from './cut';
import { readJson } from './read';

/** A JSON value, beside the bytes that it was parsed from. */
export interface ParsedJson {
  readonly json: unknown;
  readonly bytes: Buffer;
  /** An object's members, if they were cut while it was read. */
  readonly members?: readonly Member[];
}

/** The members of an object in the order written, repeated names included. */
export function membersOf({ bytes, members }: ParsedJson): readonly Member[] {
  return members ?? cutMembers(bytes);
}

/** A schema registry's serializer starts each value with a zero byte and then its schema's id, in four bytes. */
export const FRAME_BYTES = 5;

/** Each wrapping costs a pass over the bytes, so thousands of nested envelopes or strings would stall the process. */
const MOST_WRAPPINGS = 4;

/** The id of the schema that a registry's serializer wrote these bytes with. No JSON text starts as its frame does. */
export function framedSchemaId(bytes: Buffer): number | undefined {
  return bytes.length >= FRAME_BYTES && bytes[0] === 0 ? bytes.readUInt32BE(1) : undefined;
}

/**
 * Reads JSON, and takes off what serializers put around it: a registry's frame, Kafka Connect's envelope, and the quotes
 * of a string that holds an object. What is inside keeps its bytes.
 * @throws Refusal if the bytes are not JSON.
 */
export function readUnwrapped(wrapped: Buffer): ParsedJson {
  return unwrap(readUnframed(wrapped));
}

/**
 * Reads JSON that may be in a registry's frame.
 * @throws Refusal if the bytes are not JSON.
 */
export function readUnframed(framed: Buffer): ParsedJson {
  const schemaId = framedSchemaId(framed);
  const bytes = schemaId === undefined ? framed : framed.subarray(FRAME_BYTES);
  try {
    return { json: readJson(bytes), bytes };
  } catch (error) {
    if (schemaId === undefined || /^\s*\{\s*"/.test(bytes.toString('utf8', 0, 64))) throw error;
    throw new Refusal(
      'unreadable',
      'invalid_json',
      `The value is not JSON: it looks like Avro or Protobuf, written with schema ${schemaId} of a schema registry. ` +
        'Aviso reads Avro from Kafka once AVISO_SCHEMA_REGISTRY_URL is set. Anything else must be sent as JSON.',
    );
  }
}

/** Takes Kafka Connect's envelope and the quotes of a string off an object, even if it has been through both twice. */
export function unwrap(wrapped: ParsedJson): ParsedJson {
  let parsed = wrapped;
  for (let count = 0; count < MOST_WRAPPINGS; count++) {
    const inner = payloadOf(parsed) ?? objectInString(parsed.json);
    if (!inner) break;
    parsed = inner;
  }
  return parsed;
}

/** The object that a JSON string holds, even if it was turned into a string more than once. */
export function objectInString(json: unknown, wrappingsLeft = MOST_WRAPPINGS): ParsedJson | undefined {
  if (wrappingsLeft === 0) return undefined;
  // Half of a surrogate pair has no UTF-8 form, so such a text could not keep its bytes.
  if (typeof json !== 'string' || !/^\s*[{"]/.test(json) || !json.isWellFormed()) return undefined;
  const bytes = Buffer.from(json);
  let inner: unknown;
  try {
    inner = readJson(bytes);
  } catch {
    return undefined;
  }
  return isObject(inner) ? { json: inner, bytes } : objectInString(inner, wrappingsLeft - 1);
}

/** Kafka Connect's JSON converter writes exactly `schema` and `payload`, unless its schemas are turned off. */
function payloadOf({ json, bytes }: ParsedJson): ParsedJson | undefined {
  if (!isObject(json) || !('payload' in json)) return undefined;
  const { schema, payload } = json;
  if (schema !== null && !(isObject(schema) && typeof schema.type === 'string')) return undefined;
  const members = cutMembers(bytes);
  const cut = members.find(({ name }) => name === 'payload');
  return cut && members.length === 2 ? { json: payload, bytes: cut.bytes } : undefined;
}
