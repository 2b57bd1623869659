import type { FailureReason, Realm } from '@aviso/contracts';
import type { Database } from '@aviso/database';
import { createdAt, firstUuidAt, toDeliveryId, toDeliveryUuid } from '../delivery-id';
import { findFeed } from '../feeds';

export const DELIVERY_STATUSES = ['pending', 'delivered', 'failed'] as const;
export type DeliveryStatus = (typeof DELIVERY_STATUSES)[number];

export interface Delivery {
  readonly id: string;
  readonly event_id: string;
  readonly endpoint_id: string;
  readonly type: string;
  readonly subject: string | null;
  readonly status: DeliveryStatus;
  readonly reason: FailureReason | null;
  readonly attempt_count: number;
  /** Null once closed, while an attempt is in flight, and behind the head of an ordered subject. */
  readonly next_attempt_at: Date | null;
  readonly created_at: Date;
}

export interface DeliveryFilter {
  readonly id?: string;
  readonly endpointId?: string;
  readonly eventId?: string;
  readonly subject?: string;
  readonly type?: string;
  readonly status?: DeliveryStatus;
  /** Created at this time or later. */
  readonly sinceMs?: number;
  /** Created before this time. */
  readonly untilMs?: number;
  /** Older than this delivery. */
  readonly beforeId?: string;
}

const STATUS_CONDITIONS: Record<DeliveryStatus, string> = {
  pending: 'queue.delivery_id IS NOT NULL',
  delivered: `delivery.status = 'delivered'`,
  failed: 'delivery.reason IS NOT NULL',
};

/** The SQL and values for a page of a feed's deliveries, newest first. */
export function deliveriesQuery(feedId: number, filter: DeliveryFilter, limit: number): [string, unknown[]] {
  // Pending deliveries are read in the queue's order, which spares walking through closed ones.
  const id = filter.status === 'pending' ? 'queue.delivery_id' : 'delivery.id';
  const uuidAt = (timeMs?: number): string | undefined =>
    timeMs === undefined ? undefined : firstUuidAt(timeMs);
  const comparisons = Object.entries({
    'delivery.feed_id =': feedId,
    'delivery.id =': filter.id && toDeliveryUuid(filter.id),
    'delivery.endpoint_id =': filter.endpointId,
    'delivery.type =': filter.type,
    'event.id =': filter.eventId,
    'event.subject =': filter.subject,
    [`${id} >=`]: uuidAt(filter.sinceMs),
    [`${id} <=`]: uuidAt(filter.untilMs),
    [`${id} <`]: filter.beforeId && toDeliveryUuid(filter.beforeId),
  }).filter(([, value]) => value !== undefined);
  const conditions = comparisons.map(([comparison], index) => `${comparison} $${index + 2}`);
  if (filter.status) conditions.push(STATUS_CONDITIONS[filter.status]);

  const sql = `
    SELECT delivery.id, event.id AS event_id, delivery.endpoint_id, delivery.type, event.subject, delivery.status,
           delivery.reason, delivery.attempt_count,
           CASE WHEN queue.claim IS NULL THEN queue.due_at END AS next_attempt_at
    FROM ledger.deliveries delivery
    JOIN ledger.events event ON event.feed_id = delivery.feed_id AND event.position = delivery.position
    LEFT JOIN ledger.queue ON queue.feed_id = delivery.feed_id AND queue.delivery_id = delivery.id
    WHERE ${conditions.join(' AND ')}
    ORDER BY ${id} DESC LIMIT $1`;
  return [sql, [limit, ...comparisons.map(([, value]) => value)]];
}

export async function listDeliveries(
  database: Database,
  realm: Realm,
  filter: DeliveryFilter,
  limit: number,
): Promise<Delivery[]> {
  const feed = await findFeed(database, realm);
  if (!feed) return [];
  const rows = await database.orm.query<Omit<Delivery, 'created_at'>[]>(
    ...deliveriesQuery(feed.id, filter, limit),
  );
  return rows.map((row) => ({ ...row, id: toDeliveryId(row.id), created_at: createdAt(row.id) }));
}

export async function findDelivery(
  database: Database,
  realm: Realm,
  id: string,
): Promise<Delivery | undefined> {
  return toDeliveryUuid(id) === undefined ? undefined : (await listDeliveries(database, realm, { id }, 1))[0];
}
