import { auditEntriesJson } from '@aviso/audit-log';
import { groupBy } from '@aviso/batching';
import { realmKey } from '@aviso/contracts';
import { documentKey, isPacked } from '@aviso/ledger-core';
import type { Session } from '@aviso/postgres';
import type { NewEvent, Premise } from './event';
import type { FreshEvent } from './verdicts';
import { type Handle, handlesOf, type StoredPrecedent } from './precedents';
import { STORE_EVENTS, type StoreAnswer } from './store-events.sql';

/** An accepted event that is made from a rejected record. */
export type AcceptedRedrive = Pick<FreshEvent, 'event' | 'id'>;

export interface StoreRequest {
  /** Every event of the submissions, including copies, repeats and those that are refused. */
  readonly events: readonly NewEvent[];
  readonly fresh: readonly FreshEvent[];
  readonly redrives: readonly AcceptedRedrive[];
  readonly precedents: readonly StoredPrecedent[];
  readonly premises: readonly Premise[];
  readonly lockWaitMs: number;
}

interface RealmRow {
  readonly place: number;
  readonly tenant_id: string;
  readonly environment: string;
  added: number;
}

/** The deliveries of one event that join a line, or those that join none. With many endpoints, a row for each would be far more text. */
interface DeliveriesRow {
  readonly realm: number;
  readonly rank: number;
  readonly type: string;
  readonly size: number;
  readonly line: string | undefined;
  readonly endpoint_ids: readonly string[];
}

/**
 * Turns a request into the parameters of `STORE_EVENTS`, and calls it.
 *
 * A realm's feed is locked even if all of its events are repeats. Taking the lock makes the commit wait for a
 * synchronous standby. Otherwise a repeat could be answered as accepted while the standby still lacked the original.
 */
export function storeEvents(session: Session, request: StoreRequest): Promise<StoreAnswer> {
  const realms = new Map<string, RealmRow>();
  const realmOf = (event: NewEvent): RealmRow => {
    const key = realmKey(event);
    const { tenantId: tenant_id, environment } = event;
    const row = realms.get(key) ?? { place: realms.size + 1, tenant_id, environment, added: 0 };
    realms.set(key, row);
    return row;
  };

  const known = new Set(request.precedents.map(({ key }) => key));
  const handles: (Handle & { realm: number })[] = [];
  for (const event of request.events) {
    const realm = realmOf(event).place;
    for (const { key, field, value } of handlesOf(event))
      if (!known.has(key)) handles.push({ key, field, value, realm });
  }

  const deliveries: DeliveriesRow[] = [];
  const payloads: Buffer[] = [];
  let end = 0;
  const events = request.fresh.map(({ event, id, endpoints, original }) => {
    const row = realmOf(event);
    const [realm, rank, size] = [row.place, ++row.added, event.data.length];
    const originTenantId = original?.event.tenantId ?? null;
    const document = event.subject && documentKey({ subject: event.subject, originTenantId });
    // A copy's payload is that of its original, just before it, and crosses the link only once.
    if (!original) payloads.push(event.readPacked?.() ?? event.data);
    const payload = payloads.at(-1) as Buffer;
    if (!original) end += payload.length;
    for (const [line, own] of groupBy(endpoints, ({ ordered }) => (ordered ? document : undefined)))
      deliveries.push({ realm, rank, type: event.type, size, line, endpoint_ids: own.map(({ id }) => id) });
    return {
      realm,
      rank,
      id,
      kind: event.kind,
      type: event.type,
      subject: event.subject,
      document: document === event.subject ? undefined : document,
      origin_realm: original && realmOf(original.event).place,
      origin_tenant_id: original?.event.tenantId,
      origin_event_id: original?.id,
      idempotency_key: event.idempotencyKey,
      occurred_at: event.occurredAtMs === undefined ? undefined : new Date(event.occurredAtMs),
      estado: event.estado,
      traceparent: event.traceparent,
      start: end - payload.length,
      size: payload.length,
      is_packed: isPacked(payload) || undefined,
    };
  });

  const redrives = request.redrives.map(({ event, id }) => ({
    ...event.redriveOf,
    realm: realmOf(event).place,
    id,
  }));

  const entries = request.redrives.flatMap(({ event: { auditEntry, tenantId, environment }, id }) =>
    auditEntry
      ? { ...auditEntry, tenantId, environment, details: { ...auditEntry.details, event_id: id } }
      : [],
  );

  return session.call(STORE_EVENTS, [
    JSON.stringify([...realms.values()]),
    JSON.stringify(request.premises),
    handles.length > 0 ? JSON.stringify(handles) : null,
    JSON.stringify(events),
    Buffer.concat(payloads),
    JSON.stringify(deliveries),
    deliveries.some(({ line }) => line !== undefined),
    request.fresh.some(({ original }) => original),
    redrives.length > 0 ? JSON.stringify(redrives) : null,
    entries.length > 0 ? auditEntriesJson(entries) : null,
    request.lockWaitMs,
  ]);
}
