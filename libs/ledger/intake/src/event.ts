import type { NewAuditEntry } from '@aviso/audit-log';
import type { FieldFault, Realm } from '@aviso/contracts';
import { copyIdOf, type EventKind } from '@aviso/ledger-core';

export interface NewEvent extends Realm {
  readonly kind: EventKind;
  /** The id that the publisher chose. Without one, an id is made. */
  readonly id?: string;
  readonly type: string;
  readonly subject?: string;
  /** If this is absent, the event counts as having occurred when it is accepted. */
  readonly occurredAtMs?: number;
  readonly idempotencyKey?: string;
  /** Another spelling of the key, with or without quotes. It finds a repeat, and is never stored. */
  readonly otherKey?: string;
  readonly data: Buffer;
  /** Gives `data` packed, which is then what is stored. An earlier release cannot read that form. */
  readonly readPacked?: () => Buffer;
  /** A copy of `data.estado`, by which the `dte` dialect filters its list of subjects. */
  readonly estado?: string;
  /** The W3C `traceparent` of the span that accepts the event, if it is traced. */
  readonly traceparent?: string;
  /** The rejected record that it is made from, which is marked in the same transaction. */
  readonly redriveOf?: RedriveOf;
  /** Of a redrive: what the same transaction adds to the audit log, with the event's realm and id. */
  readonly auditEntry?: NewAuditEntry;
}

export interface RedriveOf {
  /** Names the record as it was rejected. */
  readonly fingerprint: string;
  /** Of the record as it is taken in, with any correction. It tells a repeated request from a second correction. */
  readonly digest: string;
}

export interface MatchedEndpoint {
  readonly id: string;
  readonly ordered: boolean;
}

/** An event with the endpoints that want it, and the result of checking it against its schema. */
export interface MatchedEvent {
  readonly event: NewEvent;
  readonly endpoints: readonly MatchedEndpoint[];
  /** The ways in which the event breaks its type's binding schema, if any. */
  readonly faults: readonly FieldFault[];
  /** What its tenant's partner gets, if it has one. */
  readonly copy?: MatchedCopy;
}

/** An event as it is placed in a partner's feed, with the partner's endpoints that want it. */
export interface MatchedCopy {
  readonly event: NewEvent;
  readonly endpoints: readonly MatchedEndpoint[];
}

/**
 * The revision of a realm's endpoints, or of the catalogue, that events were matched with. Matching uses copies in
 * memory, so the ledger checks each premise before it stores.
 */
export interface Premise extends Realm {
  /** Null if the events are to be stored whatever has become of the endpoints. */
  readonly revision: number | null;
  /** The partner that the realm's events were copied for. */
  readonly partnerId?: string;
}

/** A copy has no idempotency key. It is made only with its original, whose own feed recognises a repeat. */
export function copyFor(partnerId: string, original: NewEvent): NewEvent {
  return {
    ...original,
    tenantId: partnerId,
    id: original.id && copyIdOf(original.tenantId, original.id),
    idempotencyKey: undefined,
    otherKey: undefined,
    redriveOf: undefined,
  };
}
