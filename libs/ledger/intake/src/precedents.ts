import { createHash } from 'node:crypto';
import { type FieldFault, realmKey } from '@aviso/contracts';
import type { EventKind } from '@aviso/ledger-core';
import type { NewEvent } from './event';

type Field = 'id' | 'idempotency_key';

/** An id or an idempotency key, by which an event is recognised when it is published again. */
export interface Handle {
  /** The realm, the field and the value in one string. */
  readonly key: string;
  readonly field: Field;
  readonly value: string;
}

/** A stored event that shares a handle with a new one. The new one is then either a repeat of it or a conflict. */
export interface StoredPrecedent {
  readonly key: string;
  readonly id: string;
  readonly kind: EventKind;
  readonly type: string;
  readonly subject: string | null;
  /** The SHA-256 of its data, in hex. */
  readonly digest: string;
}

/** An earlier event. The digest of one in the same batch is worked out only if it is needed. */
type Precedent = Omit<StoredPrecedent, 'key' | 'digest'> & { readonly digest: () => string };

export function handlesOf(event: NewEvent): Handle[] {
  const handles: Handle[] = [];
  const add = (field: Field, value: string | undefined): void => {
    if (value !== undefined) handles.push({ key: `${realmKey(event)}/${field}/${value}`, field, value });
  };
  add('idempotency_key', event.idempotencyKey);
  add('idempotency_key', event.otherKey);
  add('id', event.id);
  return handles;
}

export const digestOf = (data: Buffer): string => createHash('sha256').update(data).digest('hex');

function asPrecedent({ kind, type, subject, data }: NewEvent, id: string): Precedent {
  return { id, kind, type, subject: subject ?? null, digest: () => digestOf(data) };
}

/**
 * Why an event cannot count as a repeat of its precedent. Repeating a sent event with `deliver: false` is harmless, but
 * the opposite would be answered as accepted and never be sent.
 */
function contradiction(precedent: Precedent, event: NewEvent): string | undefined {
  const saysTheSame =
    precedent.type === event.type &&
    precedent.subject === (event.subject ?? null) &&
    precedent.digest() === digestOf(event.data);
  if (!saysTheSame) return 'was already used for an event with another type, subject or data';
  if (precedent.kind === 'silent' && event.kind !== 'silent')
    return 'was already used with "deliver": false, and that event is never sent: use a new one to send it';
  return undefined;
}

/** The earlier events that new ones may repeat: first those that the ledger has, and then those of the same batch. */
export class Precedents {
  private readonly byHandle: Map<string, Precedent>;

  constructor(stored: readonly StoredPrecedent[]) {
    this.byHandle = new Map(stored.map((row) => [row.key, { ...row, digest: () => row.digest }]));
  }

  /** The first of these events that contradicts a precedent, or an event before it in the list. */
  firstConflict(events: readonly NewEvent[]): { index: number; fault: FieldFault } | undefined {
    const earlier = new Map<string, Precedent>();
    for (const [index, event] of events.entries()) {
      for (const { key, field } of handlesOf(event)) {
        const precedent = this.byHandle.get(key) ?? earlier.get(key);
        if (!precedent) earlier.set(key, asPrecedent(event, ''));
        const message = precedent && contradiction(precedent, event);
        if (message) return { index, fault: { field, message } };
      }
    }
    return undefined;
  }

  idOf(event: NewEvent): string | undefined {
    return handlesOf(event)
      .map(({ key }) => this.byHandle.get(key)?.id)
      .find((id) => id !== undefined);
  }

  add(event: NewEvent, id: string): void {
    for (const { key } of handlesOf(event)) this.byHandle.set(key, asPrecedent(event, id));
  }
}
