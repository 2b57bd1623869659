import type { Realm } from '@aviso/contracts';

/** `silent` only records a document's state; `test` goes to one endpoint. Neither shows in the feed. */
export type EventKind = 'published' | 'silent' | 'test';

export interface NewEvent extends Realm {
  readonly kind: EventKind;
  /** The publisher's own; otherwise one is made. */
  readonly id?: string;
  readonly type: string;
  readonly subject?: string;
  /** The time of acceptance, if absent. */
  readonly occurredAtMs?: number;
  readonly idempotencyKey?: string;
  readonly data: Buffer;
  /** `data.estado`, by which the `dte` dialect lists documents. */
  readonly estado?: string;
  /** Of the span that accepts it, if it is traced. */
  readonly traceparent?: string;
}

/** An event with its place in a feed. */
export interface PlacedEvent {
  readonly event: NewEvent;
  readonly id: string;
  readonly feedId: number;
  readonly position: number;
}
