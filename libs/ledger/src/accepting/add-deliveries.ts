import { groupBy } from '@aviso/batching';
import { type Session, statement } from '@aviso/database';
import { newDeliveryUuid, toDeliveryId } from '../delivery-id';
import { extendLines, lineOf, promoteHeads } from '../lines';
import { routeOf } from '../routes';
import type { Wake } from '../waker';

export interface NewDelivery {
  readonly feedId: number;
  readonly position: number;
  readonly tenantId: string;
  readonly endpointId: string;
  readonly type: string;
  /** Of the event's data, in bytes. */
  readonly size: number;
  /** The event's subject, if the endpoint is ordered. */
  readonly line: string | null;
}

const ADD_DELIVERIES = statement(
  'add-deliveries',
  `WITH given AS (
     SELECT *, ${routeOf('"feedId"', '"endpointId"', 'type')} AS route
     FROM json_to_recordset($1) AS given (
       id uuid, "feedId" bigint, position bigint, "endpointId" text, type text, size integer, line text, sequence integer
     )
   ), routed AS (
     INSERT INTO ledger.routes (feed_id, id, endpoint_id, type)
     SELECT DISTINCT ON (route) "feedId", route, "endpointId", type FROM given ORDER BY route
     ON CONFLICT DO NOTHING
   ), listed AS (
     INSERT INTO ledger.deliveries (feed_id, id, position, endpoint_id, route, sequence)
     SELECT "feedId", id, position, "endpointId", route, sequence FROM given
   )
   INSERT INTO ledger.queue (feed_id, delivery_id, position, endpoint_id, size, line, sequence, due_at)
   SELECT "feedId", id, position, "endpointId", size, line, sequence,
          CASE WHEN line IS NULL THEN statement_timestamp() END
   FROM given`,
);

/** Stores pending deliveries, due now unless they must wait in a line. Gives one wake per endpoint. */
export async function addDeliveries(
  session: Session,
  deliveries: readonly NewDelivery[],
  nowMs: number,
): Promise<Wake[]> {
  if (deliveries.length === 0) return [];
  const lines = deliveries.flatMap(lineOf);
  const sequences = (await extendLines(session, lines)).values();
  const rows = deliveries.map(({ feedId, position, tenantId, endpointId, type, size, line }) => ({
    id: newDeliveryUuid(nowMs, position),
    feedId,
    position,
    tenantId,
    endpointId,
    type,
    size,
    line: line ?? undefined,
    sequence: line === null ? undefined : sequences.next().value,
  }));
  await session.write(ADD_DELIVERIES, [JSON.stringify(rows)]);
  await promoteHeads(session, lines);

  return [...groupBy(rows, (row) => row.endpointId)].map(([endpointId, own]) => ({
    endpointId,
    tenantId: own[0].tenantId,
    deliveryIds: own.map((row) => toDeliveryId(row.id)),
    dueAtMs: nowMs,
  }));
}
