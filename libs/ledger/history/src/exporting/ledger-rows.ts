import { createdAt, firstUuidAt, toDeliveryId, toDeliveryUuid } from '@aviso/ledger-core';
import { type Session, statement } from '@aviso/postgres';
import { JOIN_CONTEXT, SUCCEEDED } from '../reading/attempt-facts';
import { eventIdsOf } from '../reading/origin-filter';
import type { ExportedDelivery, ExportFilter } from './exported-delivery';
import type { PositionRange } from './ranges';

/** A condition whose value is null is left out, and an empty origin asks for the feed's own events. `OFFSET 0` keeps the planner to one probe of the deliveries per event. */
const READ_ROWS = statement<Omit<ExportedDelivery, 'created_at'>>(
  'read-exported-deliveries',
  `SELECT delivery.id AS delivery_id, event.id AS event_id, subject, type, endpoint_id, context.url, status, reason,
          attempt_count, attempt.status_code, attempt.error, attempt.started_at AS last_attempt_at,
          CASE WHEN ${SUCCEEDED} THEN attempt.started_at ELSE (
            SELECT started_at FROM ledger.attempts attempt
            WHERE delivery_id = delivery.id AND ${SUCCEEDED} ORDER BY number DESC LIMIT 1
          ) END AS delivered_at, origin_tenant_id
   FROM (
     SELECT position, id, subject, type, origin_tenant_id FROM ledger.events
     WHERE feed_id = $1 AND position > $2 AND position <= $3 OFFSET 0
   ) event
   CROSS JOIN LATERAL (SELECT * FROM ledger.deliveries WHERE position = event.position AND feed_id = $1 OFFSET 0) delivery
   LEFT JOIN LATERAL (
     SELECT * FROM ledger.attempts WHERE delivery_id = delivery.id ORDER BY number DESC LIMIT 1
   ) attempt ON true
   ${JOIN_CONTEXT}
   WHERE ($4::text[] IS NULL OR event.id = ANY ($4)) AND ($5::text IS NULL OR subject = $5) AND ($6::text IS NULL OR type = $6)
     AND ($7::text IS NULL OR endpoint_id = $7) AND ($8::text IS NULL OR status = $8) AND ($9::uuid IS NULL OR delivery.id = $9)
     AND ($10::uuid IS NULL OR delivery.id >= $10) AND ($11::uuid IS NULL OR delivery.id < $11)
     AND ($12::text IS NULL OR coalesce(origin_tenant_id, '') = $12)
   ORDER BY event.position, delivery.id`,
);

/** The ledger's rows of a range that meet the filter. No payload is read. */
export async function readLedgerRows(
  session: Session,
  feedId: number,
  { after, through }: PositionRange,
  { eventId, subject, type, endpointId, status, id, sinceMs, untilMs, originTenantId }: ExportFilter,
): Promise<ExportedDelivery[]> {
  const bounds = [sinceMs, untilMs].map((timeMs) => (timeMs === undefined ? undefined : firstUuidAt(timeMs)));
  const eventIds = eventId === undefined ? undefined : eventIdsOf(eventId, { originTenantId });
  const origin = originTenantId === null ? '' : originTenantId;
  const conditions = [
    eventIds,
    subject,
    type,
    endpointId,
    status,
    id && toDeliveryUuid(id),
    ...bounds,
    origin,
  ];
  const rows = await session.run(READ_ROWS, [feedId, after, through, ...conditions]);
  return rows.map((row) => ({
    created_at: createdAt(row.delivery_id),
    ...row,
    delivery_id: toDeliveryId(row.delivery_id),
  }));
}
