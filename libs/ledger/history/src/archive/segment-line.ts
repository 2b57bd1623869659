import { isUtf8 } from 'node:buffer';
import type { FailureReason } from '@aviso/contracts';
import type { AttemptContext } from '@aviso/evidence';
import type { EventKind } from '@aviso/ledger-core';
import type { StoredAttempt } from '../reading/attempt-facts';
import type { DeliveryStatus } from '../reading/delivery-filter';
import type { StoredEvent } from '../reading/events';
import type { DeliveryRecord, HistoryRecord } from '../records/record';

// Segments are kept for years and are read by other people's tools. Fields may be added, but none may go or change.

/** Bytes are written as text, so that they can be queried. Only those that are not UTF-8 are written in base64. */
type Bytes<Name extends string> = Partial<Record<Name | `${Name}_base64`, string>>;

/** One line of a segment: an event with its deliveries and their attempts. */
interface EventLine extends Bytes<'data'> {
  readonly version: 1;
  readonly position: number;
  readonly event_id: string;
  readonly kind: EventKind;
  readonly type: string;
  readonly subject: string | null;
  readonly occurred_at: string;
  readonly accepted_at: string;
  readonly idempotency_key: string | null;
  /** Segments from before there were partners lack these two. */
  readonly origin_tenant_id?: string | null;
  readonly origin_event_id?: string | null;
  readonly deliveries: readonly DeliveryLine[];
}

interface DeliveryLine {
  readonly delivery_id: string;
  readonly endpoint_id: string;
  readonly status: DeliveryStatus;
  readonly reason: FailureReason | null;
  readonly attempt_count: number;
  readonly sequence: number | null;
  readonly closed_at: string | null;
  readonly attempts: readonly AttemptLine[];
}

interface AttemptLine extends Bytes<'response_excerpt'> {
  readonly number: number;
  readonly started_at: string;
  readonly duration_ms: number;
  readonly url: string | null;
  readonly remote_address: string | null;
  readonly profile: string;
  readonly succeeded: boolean;
  readonly status_code: number | null;
  readonly error: string | null;
  readonly response_headers: Readonly<Record<string, string>> | null;
  readonly context: {
    readonly profile: string;
    readonly template: string | null;
    readonly chat: AttemptContext['chat'];
  } | null;
  readonly body_sha256: string | null;
  readonly signature: string;
}

/** With its line break. `data` is a string and not spliced in, since it may itself have line breaks. */
export function writeLine({ event, deliveries }: HistoryRecord): string {
  const line: EventLine = {
    version: 1,
    position: event.position,
    event_id: event.id,
    kind: event.kind,
    type: event.type,
    subject: event.subject,
    occurred_at: event.occurredAt.toISOString(),
    accepted_at: event.acceptedAt.toISOString(),
    idempotency_key: event.idempotencyKey,
    origin_tenant_id: event.originTenantId,
    origin_event_id: event.originEventId,
    deliveries: deliveries.map(writeDelivery),
    ...writeBytes('data', event.data),
  };
  return `${JSON.stringify(line)}\n`;
}

export function readLine(text: string): HistoryRecord {
  const line = JSON.parse(text) as EventLine;
  const event: StoredEvent = {
    position: line.position,
    id: line.event_id,
    kind: line.kind,
    type: line.type,
    subject: line.subject,
    occurredAt: new Date(line.occurred_at),
    acceptedAt: new Date(line.accepted_at),
    idempotencyKey: line.idempotency_key,
    originTenantId: line.origin_tenant_id ?? null,
    originEventId: line.origin_event_id ?? null,
    data: readBytes('data', line),
  };
  return { event, deliveries: line.deliveries.map((delivery) => readDelivery(delivery, event)) };
}

function writeDelivery(delivery: DeliveryRecord): DeliveryLine {
  return {
    delivery_id: delivery.id,
    endpoint_id: delivery.endpointId,
    status: delivery.status,
    reason: delivery.reason,
    attempt_count: delivery.attemptCount,
    sequence: delivery.sequence,
    closed_at: delivery.closedAt?.toISOString() ?? null,
    attempts: delivery.attempts.map(writeAttempt),
  };
}

function readDelivery(line: DeliveryLine, event: StoredEvent): DeliveryRecord {
  return {
    id: line.delivery_id,
    endpointId: line.endpoint_id,
    status: line.status,
    reason: line.reason,
    attemptCount: line.attempt_count,
    sequence: line.sequence,
    closedAt: line.closed_at === null ? null : new Date(line.closed_at),
    attempts: line.attempts.map((attempt) => readAttempt(attempt, line, event)),
  };
}

/** The fields that seldom differ stand together, and so compress to a few bytes. */
function writeAttempt({ context, ...attempt }: StoredAttempt): AttemptLine {
  return {
    number: attempt.number,
    started_at: new Date(attempt.startedAtMs).toISOString(),
    duration_ms: attempt.durationMs,
    url: attempt.url,
    remote_address: attempt.remoteAddress,
    profile: attempt.profile,
    succeeded: attempt.succeeded,
    status_code: attempt.statusCode,
    error: attempt.error,
    response_headers: attempt.responseHeaders,
    ...writeBytes('response_excerpt', attempt.responseExcerpt),
    context: context && { profile: context.profileJson, template: context.templateJson, chat: context.chat },
    body_sha256: attempt.bodySha256?.toString('hex') ?? null,
    signature: attempt.signature,
  };
}

function readAttempt(line: AttemptLine, delivery: DeliveryLine, event: StoredEvent): StoredAttempt {
  const { url, context } = line;
  return {
    deliveryId: delivery.delivery_id,
    number: line.number,
    eventId: event.id,
    type: event.type,
    subject: event.subject,
    originTenantId: event.originTenantId,
    endpointId: delivery.endpoint_id,
    startedAtMs: Date.parse(line.started_at),
    durationMs: line.duration_ms,
    url,
    remoteAddress: line.remote_address,
    bodySha256: line.body_sha256 === null ? null : Buffer.from(line.body_sha256, 'hex'),
    profile: line.profile,
    signature: line.signature,
    succeeded: line.succeeded,
    statusCode: line.status_code,
    error: line.error,
    responseHeaders: line.response_headers,
    responseExcerpt: readBytes('response_excerpt', line),
    context:
      context && url !== null
        ? { url, profileJson: context.profile, templateJson: context.template, chat: context.chat }
        : null,
  };
}

function writeBytes<Name extends string>(name: Name, bytes: Buffer): Bytes<Name> {
  const field = isUtf8(bytes)
    ? { [name]: bytes.toString() }
    : { [`${name}_base64`]: bytes.toString('base64') };
  return field as Bytes<Name>;
}

function readBytes<Name extends string>(name: Name, line: Bytes<Name>): Buffer {
  const text = line[name];
  return text === undefined ? Buffer.from(line[`${name}_base64`] ?? '', 'base64') : Buffer.from(text);
}
