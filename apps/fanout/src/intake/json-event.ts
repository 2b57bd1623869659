import { isObject, LIMITS, Refusal } from '@aviso/contracts';
import { cutItems, type ParsedJson, skim, unwrap } from '@aviso/raw-json';
import { unknownField } from '@aviso/rest';
import { type Attributes, readBinaryCloudEvent, readStructuredCloudEvent } from './cloud-event';
import { distinctMembers, draftOf } from './drafts';
import { hasEventFields, type Naming, objectFault, type PublishedEvent, toEvent } from './event-fields';

/**
 * Reads Aviso's own event or a CloudEvent, out of whatever a serializer put around it. With the `attributes` of a binary
 * CloudEvent, the bytes are its data, unless they are a whole event: bridges and tracers copy such headers onto those too.
 */
export function readEvent(bytes: Buffer, attributes?: Attributes): PublishedEvent {
  const body = skim(bytes);
  if (attributes && !isWholeEvent(unwrap(body).json)) return readBinaryCloudEvent(attributes, body);
  if (Array.isArray(body.json)) {
    const message = 'must be one JSON object: a list of events goes to POST /v1/events/batch';
    throw Refusal.invalid([{ field: 'body', message }]);
  }
  return eventOf(body, 'body', String);
}

/** Reads `{"events": […]}`, or the bare list that a batch of CloudEvents is. The first invalid item refuses them all. */
export function readEventBatch(body: Buffer): PublishedEvent[] {
  const { json: events, bytes } = listOf(unwrap(skim(body)));
  if (!Array.isArray(events))
    throw Refusal.invalid([{ field: 'events', message: 'must be a list of events' }]);
  if (events.length > LIMITS.batchEvents) {
    const message = `must hold at most ${LIMITS.batchEvents} events, and holds ${events.length}`;
    throw Refusal.ofFields('too_large', 'too_large', [{ field: 'events', message }]);
  }
  // The items in `events` may have been skipped, so each is read from its own bytes.
  return cutItems(bytes).map((item, index) => eventOf(skim(item.bytes), `events[${index}]`, inBatch(index)));
}

export function inBatch(index: number): Naming {
  return (field) => `events[${index}].${field}`;
}

function eventOf(wrapped: ParsedJson, field: string, nameOf: Naming): PublishedEvent {
  const parsed = unwrap(wrapped);
  const { json } = parsed;
  if (!isObject(json)) throw Refusal.invalid([{ field, message: objectFault(json) }]);
  const draft = draftOf(parsed, nameOf);
  return 'specversion' in json ? readStructuredCloudEvent(draft, nameOf) : toEvent(draft, nameOf);
}

function isWholeEvent(json: unknown): boolean {
  return isObject(json) && ('specversion' in json || hasEventFields(json));
}

function listOf(parsed: ParsedJson): ParsedJson {
  const { json, bytes } = parsed;
  if (Array.isArray(json)) return parsed;
  if (!isObject(json))
    throw Refusal.invalid([{ field: 'body', message: 'must be a JSON object such as {"events": […]}' }]);
  const unknown = Object.keys(json).filter((field) => field !== 'events');
  if (unknown.length > 0) throw Refusal.invalid(unknown.map((field) => unknownField(field, ['events'])));
  return { json: json.events, bytes: distinctMembers(parsed, String).get('events')?.bytes ?? bytes };
}
