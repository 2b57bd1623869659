import { groupBy } from '@aviso/batching';
import type { Wake } from '@aviso/contracts';
import { onlyRow, statement, type Transaction } from '@aviso/postgres';
import { newDeliveryUuid, toDeliveryId } from './delivery-id';
import { firstInLine } from './lines';
import { routeOf } from './routes';

export interface NewDelivery {
  readonly feedId: number;
  readonly position: number;
  readonly tenantId: string;
  readonly endpointId: string;
  readonly type: string;
  /** The size of the event's data, in bytes. */
  readonly size: number;
  /** The document key of the line that it joins, or null if the endpoint is not ordered. */
  readonly line: string | null;
}

/** The UUIDs of the deliveries that were made, by endpoint id. */
export type MadeDeliveries = Record<string, string[]> | null;

/**
 * SQL for the first of two statements that store deliveries. The query `source` gives them, with the columns `feed_id`,
 * `position`, `endpoint_id`, `type`, `size` and `line`. This one locks their lines, in the same order as `lockLines`, and
 * raises each line's last sequence number by the count of its new deliveries.
 */
export function lengthenLines(source: string): string {
  return `
    INSERT INTO ledger.lines AS known (feed_id, endpoint_id, subject, last_sequence)
    SELECT feed_id, endpoint_id, line, count(*) FROM (${source}) given WHERE line IS NOT NULL
    GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
    ON CONFLICT (feed_id, endpoint_id, subject) DO UPDATE SET last_sequence = known.last_sequence + excluded.last_sequence`;
}

/** The given deliveries that join a line, each with its sequence number and whether it heads that line. */
const PLACED_IN_LINES = `
  SELECT given.*,
         row_number() OVER own_line - count(*) OVER own_line + (
           SELECT last_sequence FROM ledger.lines
           WHERE feed_id = given.feed_id AND endpoint_id = given.endpoint_id AND subject = given.line
         ),
         row_number() OVER own_line = 1 AND NOT EXISTS (${firstInLine('given.feed_id', 'given.endpoint_id', 'given.line')})
  FROM given WHERE line IS NOT NULL
  WINDOW own_line AS (PARTITION BY feed_id, endpoint_id COLLATE "C", line COLLATE "C" ORDER BY position
                      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)`;

/**
 * SQL for the second statement, which stores the deliveries and returns `MadeDeliveries`. A delivery is due at once unless
 * its line has an earlier one pending. This must be a statement of its own: only a snapshot that is taken after the lines
 * are locked shows whether their heads are still pending. Where no delivery joins a line, the shorter form starts sooner.
 */
export function queueDeliveries(source: string, nowMs: string, { hasLines = true } = {}): string {
  return `
    WITH given AS MATERIALIZED (${source}), placed AS (
      SELECT *, NULL::bigint AS sequence, true AS is_due FROM given WHERE line IS NULL
      ${hasLines ? `UNION ALL ${PLACED_IN_LINES}` : ''}
    ), made AS MATERIALIZED (
      SELECT *, ${newDeliveryUuid(nowMs, 'position')} AS id, ${routeOf('feed_id', 'endpoint_id', 'type')} AS route
      FROM placed
    ), routed AS (
      INSERT INTO ledger.routes (feed_id, id, endpoint_id, type)
      SELECT DISTINCT ON (route) feed_id, route, endpoint_id, type FROM made ORDER BY route
      ON CONFLICT DO NOTHING
    ), listed AS (
      INSERT INTO ledger.deliveries (feed_id, id, position, endpoint_id, route, sequence)
      SELECT feed_id, id::uuid, position, endpoint_id, route, sequence FROM made
    ), queued AS (
      INSERT INTO ledger.queue (feed_id, delivery_id, position, endpoint_id, size, line, sequence, due_at)
      SELECT feed_id, id::uuid, position, endpoint_id, size, line, sequence,
             CASE WHEN is_due THEN to_timestamp(${nowMs} / 1000.0) END
      FROM made
    )
    SELECT json_object_agg(endpoint_id, ids) AS made
    FROM (SELECT endpoint_id COLLATE "C", array_agg(id) AS ids FROM made GROUP BY 1) own`;
}

const GIVEN = `
  SELECT "feedId" AS feed_id, position, "endpointId" AS endpoint_id, type, size, line
  FROM json_to_recordset($1) AS given ("feedId" bigint, position bigint, "endpointId" text, type text, size integer, line text)`;
const LENGTHEN_LINES = statement('lengthen-lines', lengthenLines(GIVEN));
const QUEUE_DELIVERIES = statement<{ made: MadeDeliveries }>(
  'queue-deliveries',
  queueDeliveries(GIVEN, '$2::bigint'),
);

/** Stores pending deliveries of stored events, due now unless they must wait in a line. Gives one wake per endpoint. */
export async function addDeliveries(
  transaction: Transaction,
  deliveries: readonly NewDelivery[],
  nowMs: number,
): Promise<Wake[]> {
  if (deliveries.length === 0) return [];
  const given = JSON.stringify(deliveries);
  await transaction.write(LENGTHEN_LINES, [given]);
  const { made } = onlyRow(await transaction.run(QUEUE_DELIVERIES, [given, nowMs]));
  return wakesFor(made, deliveries, nowMs);
}

export function wakesFor(
  made: MadeDeliveries,
  deliveries: readonly Pick<NewDelivery, 'tenantId' | 'endpointId' | 'size'>[],
  dueAtMs: number,
): Wake[] {
  return Array.from(
    groupBy(deliveries, ({ endpointId }) => endpointId),
    ([endpointId, own]) => ({
      endpointId,
      tenantId: own[0].tenantId,
      deliveryIds: (made?.[endpointId] ?? []).map(toDeliveryId),
      bytes: own.reduce((sum, { size }) => sum + size, 0),
      dueAtMs,
    }),
  );
}
