import type { EndpointForMatching } from '@aviso/directory';
import {
  addDeliveries,
  demoteLateHeads,
  documentKey,
  type Feed,
  lineOf,
  lockLines,
  markShuffled,
  type NewDelivery,
  promoteHeads,
  routeOf,
} from '@aviso/ledger-core';
import { readClockMs, type Session, type Transaction, unprepared } from '@aviso/postgres';
import type { StoredEvent } from '../reading/events';
import { resend } from './resend';

export interface EventOutline extends Pick<StoredEvent, 'position' | 'type' | 'subject' | 'originTenantId'> {
  /** Of its data, in bytes. */
  readonly size: number;
}

/** A recovery, as far as it decides which events are missed. */
export interface Wanted {
  readonly id: string;
  readonly feedId: number;
  readonly endpointId: string;
  readonly includePending: boolean;
}

/** An event that an endpoint lacks, with its failed or waiting delivery if it has one. */
export interface Missed {
  readonly event: EventOutline;
  readonly deliveryUuid: string | undefined;
}

/** A recovery queues a delivery only once, though it may come to it twice: first with its subject, and then in the feed. */
const READ_DELIVERIES = unprepared<{ position: number; uuid: string; isMissed: boolean }>(
  `SELECT wanted::float8 AS position, found.* FROM unnest($3::bigint[], $5::text[]) given (wanted, type), LATERAL (
     SELECT id AS uuid, (status = 'failed' OR $4 AND EXISTS (
              SELECT FROM ledger.queue WHERE feed_id = $1 AND delivery_id = id AND claim IS NULL AND due_at > now()
            )) AND (SELECT true FROM ledger.recovery_items WHERE recovery_id = $6 AND position = wanted) IS NULL AS "isMissed"
     FROM ledger.deliveries WHERE position = wanted AND feed_id = $1 AND route = ${routeOf('$1', '$2', 'type')} LIMIT 1
   ) found`,
);

/** The key of an event's document, or null if it has no subject. */
export function documentOf({ subject, originTenantId }: EventOutline): string | null {
  return subject === null ? null : documentKey({ subject, originTenantId });
}

export async function findMissed(
  session: Session,
  { id, feedId, endpointId, includePending }: Wanted,
  events: readonly EventOutline[],
): Promise<Missed[]> {
  const rows = await session.run(READ_DELIVERIES, [
    feedId,
    endpointId,
    events.map(({ position }) => position),
    includePending,
    events.map(({ type }) => type),
    id,
  ]);
  const deliveries = new Map(rows.map((row) => [row.position, row]));
  return events.flatMap((event) => {
    const delivery = deliveries.get(event.position);
    return !delivery || delivery.isMissed ? [{ event, deliveryUuid: delivery?.uuid }] : [];
  });
}

/**
 * Queues missed events for an endpoint. An event that has a delivery is resent, and keeps its sequence number. An event
 * that has none gets a new delivery, with the next number. Either way it goes before the later events of its line.
 */
export async function requeue(
  transaction: Transaction,
  feed: Feed,
  endpoint: EndpointForMatching,
  missed: readonly Missed[],
): Promise<void> {
  const asDelivery = ({ event }: Missed): NewDelivery => ({
    feedId: feed.id,
    position: event.position,
    tenantId: feed.tenantId,
    endpointId: endpoint.id,
    type: event.type,
    size: event.size,
    line: endpoint.ordered ? documentOf(event) : null,
  });
  const failed = missed.flatMap(({ deliveryUuid }) => deliveryUuid ?? []);
  const unmade = missed.filter(({ deliveryUuid }) => !deliveryUuid).map(asDelivery);

  // `resend` and `addDeliveries` each lock lines in sorted order, but one after the other they are not sorted, and
  // could deadlock with intake or a dispatcher. All the lines are therefore locked here first.
  await lockLines(transaction, missed.map(asDelivery).flatMap(lineOf));
  if (failed.length > 0) await resend(transaction, feed, failed);
  await addDeliveries(transaction, unmade, Math.floor(await readClockMs(transaction)));
  const lengthened = unmade.flatMap(lineOf);
  await markShuffled(transaction, lengthened);
  await demoteLateHeads(transaction, lengthened);
  await promoteHeads(transaction, lengthened);
}
