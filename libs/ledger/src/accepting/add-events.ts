import { type Session, statement } from '@aviso/database';
import type { PlacedEvent } from './event';

/** Payloads travel end to end in one binary parameter, which needs no escaping. For the `ANY`, see `sameKey`. */
const ADD_EVENTS = statement(
  'add-events',
  `WITH given AS (
     SELECT * FROM json_to_recordset($1) AS given (
       feed_id bigint, position bigint, id text, kind text, type text, subject text, idempotency_key text,
       occurred_at timestamptz, estado text, traceparent text, start integer, size integer
     )
   ), stored AS (
     INSERT INTO ledger.events
       (feed_id, position, id, kind, type, subject, idempotency_key, occurred_at, accepted_at, traceparent, data)
     SELECT feed_id, position, id, kind, type, subject, idempotency_key, coalesce(occurred_at, $3), $3, traceparent,
            substring($2::bytea FROM start + 1 FOR size)
     FROM given
   ), latest AS (
     INSERT INTO ledger.subjects AS known (feed_id, subject, position, occurred_at, estado)
     SELECT DISTINCT ON (feed_id, subject) feed_id, subject, position, coalesce(occurred_at, $3), upper(estado)
     FROM given WHERE subject IS NOT NULL ORDER BY feed_id, subject, 4 DESC, position DESC
     ON CONFLICT (feed_id, subject) DO UPDATE
     SET position = excluded.position, occurred_at = excluded.occurred_at, estado = excluded.estado,
         event_id = NULL, type = NULL, data = NULL
     WHERE excluded.occurred_at >= known.occurred_at
   )
   UPDATE ledger.feeds SET position = last.position
   FROM (SELECT feed_id, max(position) AS position FROM given GROUP BY feed_id) last
   WHERE feeds.id = ANY (ARRAY[last.feed_id])`,
);

export async function addEvents(
  session: Session,
  placed: readonly PlacedEvent[],
  nowMs: number,
): Promise<void> {
  if (placed.length === 0) return;
  let end = 0;
  const rows = placed.map(({ event, id, feedId, position }) => ({
    feed_id: feedId,
    position,
    id,
    kind: event.kind,
    type: event.type,
    subject: event.subject,
    idempotency_key: event.idempotencyKey,
    occurred_at: event.occurredAtMs === undefined ? undefined : new Date(event.occurredAtMs),
    estado: event.estado,
    traceparent: event.traceparent,
    start: (end += event.data.length) - event.data.length,
    size: event.data.length,
  }));
  const payloads = Buffer.concat(placed.map(({ event }) => event.data));
  await session.write(ADD_EVENTS, [JSON.stringify(rows), payloads, new Date(nowMs).toISOString()]);
}
