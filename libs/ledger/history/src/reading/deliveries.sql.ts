import { firstUuidAt, hasCopiesFrom, toDeliveryUuid } from '@aviso/ledger-core';
import type { DeliveryFilter, DeliveryStatus } from './delivery-filter';
import { eventIdsOf } from './origin-filter';

const STATUS_CONDITIONS: Record<DeliveryStatus, string> = {
  pending: 'true',
  delivered: `delivery.status = 'delivered'`,
  failed: 'delivery.reason IS NOT NULL',
};

/** The SQL and values for a page of a feed's deliveries, newest first. The feed is `$1`. */
export function deliveriesQuery(feedId: number, filter: DeliveryFilter, limit: number): [string, unknown[]] {
  const values: unknown[] = [feedId];
  const bind = (value: unknown): string => `$${values.push(value)}`;
  const { id, endpointId, type, eventId, subject, status } = filter;

  const routes = (): string =>
    `SELECT id FROM ledger.routes WHERE ${all('feed_id = $1', endpointId && `endpoint_id = ${bind(endpointId)}`, type && `type = ${bind(type)}`)}`;

  // A filter by endpoint or type is served by taking the newest deliveries of each route that fits, and merging them.
  // The inner query must not name the feed: the planner might then walk the feed's whole index instead of the route's.
  const merges = (endpointId ?? type) !== undefined && !(id ?? eventId ?? subject) && status !== 'pending';
  const page = merges
    ? `SELECT own.* FROM (${routes()}) chosen, LATERAL (${newest(filter, limit, bind, 'route = chosen.id')}) own
       WHERE own.feed_id = $1 ORDER BY own.id DESC LIMIT ${limit}`
    : newest(
        filter,
        limit,
        bind,
        all(
          'delivery.feed_id = $1',
          endpointId && `delivery.endpoint_id = ${bind(endpointId)}`,
          type && `route = ANY (ARRAY(${routes()}))`,
        ),
      );

  const sql = `
    SELECT page.id, event.id AS event_id, endpoint_id, type, subject, origin_tenant_id, status, reason, attempt_count,
           (SELECT due_at FROM ledger.queue WHERE feed_id = $1 AND delivery_id = page.id
              AND (claim IS NULL OR due_at < now())) AS next_attempt_at,
           (SELECT started_at FROM ledger.attempts WHERE delivery_id = page.id
              AND coalesce(succeeded, status_code BETWEEN 200 AND 299) ORDER BY number DESC LIMIT 1) AS delivered_at
    FROM (${page}) page,
      LATERAL (SELECT id, type, subject, origin_tenant_id FROM ledger.events
               WHERE feed_id = $1 AND position = page.position LIMIT 1) event
    ORDER BY page.id DESC`;
  return [sql, values];
}

/** The SQL and values for the rows of `ledger.deliveries` on such a page. It does not filter by endpoint or type. */
export function newestDeliveries(
  feedId: number,
  filter: Omit<DeliveryFilter, 'endpointId' | 'type'>,
  limit: number,
): [string, unknown[]] {
  const values: unknown[] = [feedId];
  return [newest(filter, limit, (value) => `$${values.push(value)}`, 'delivery.feed_id = $1'), values];
}

function newest(
  filter: DeliveryFilter,
  limit: number,
  bind: (value: unknown) => string,
  scope: string,
): string {
  const { id, eventId, subject, originTenantId, positions, status, sinceMs, untilMs, beforeId } = filter;
  // Pending deliveries are found through the queue, so that the query need not pass over all the closed ones.
  const [join, order] =
    status === 'pending'
      ? [
          'JOIN ledger.queue ON queue.feed_id = $1 AND queue.delivery_id = delivery.id AND queue.endpoint_id = delivery.endpoint_id',
          'queue.delivery_id',
        ]
      : ['', 'delivery.id'];
  const ofEvents = (condition: string): string =>
    `delivery.position = ANY (ARRAY(SELECT position FROM ledger.events WHERE feed_id = $1 AND ${condition}))`;
  const conditions = all(
    scope,
    id && `delivery.id = ${bind(toDeliveryUuid(id))}`,
    eventId && ofEvents(`id = ANY (${bind(eventIdsOf(eventId, filter))}::text[])`),
    subject && ofEvents(`subject = ${bind(subject)}`),
    originTenantId && hasCopiesFrom('$1', bind(originTenantId)),
    originTenantId !== undefined &&
      `(SELECT origin_tenant_id FROM ledger.events WHERE feed_id = $1 AND position = delivery.position)
       IS NOT DISTINCT FROM ${bind(originTenantId)}`,
    positions && `delivery.position = ANY (${bind(positions)}::bigint[])`,
    status && STATUS_CONDITIONS[status],
    sinceMs !== undefined && `${order} >= ${bind(firstUuidAt(sinceMs))}`,
    untilMs !== undefined && `${order} < ${bind(firstUuidAt(untilMs))}`,
    beforeId && `${order} < ${bind(toDeliveryUuid(beforeId))}`,
  );
  // An event or a subject has few deliveries, so it is cheapest to find them and then sort. The cast keeps the planner
  // from walking the feed's index in order instead, which could pass over every other delivery.
  const key = eventId || subject || positions ? `${order}::text COLLATE "C"` : order;
  return `SELECT delivery.* FROM ledger.deliveries delivery ${join}
          WHERE ${conditions} ORDER BY ${key} DESC LIMIT ${limit}`;
}

function all(...conditions: (string | false | null | undefined)[]): string {
  return conditions.filter(Boolean).join(' AND ');
}
