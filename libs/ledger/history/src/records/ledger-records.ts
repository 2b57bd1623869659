import { groupBy } from '@aviso/batching';
import { LIMITS } from '@aviso/contracts';
import { type Feed, payloadSizeOf, toDeliveryId, toDeliveryUuid } from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';
import { JOIN_CONTEXT, STORED_ATTEMPT, type StoredAttempt } from '../reading/attempt-facts';
import { positionBefore, readEventsAt } from '../reading/events';
import type { DeliveryRecord, HistoryRecord, HistorySource, RecordPage, RecordQuery } from './record';

/** What a delivery or an attempt counts for in a page's bytes: about as much as the longest excerpt of an answer. */
export const ROW_BYTES = 4096;

/** SQL that follows `FROM`, for the deliveries of the events of feed `$1` at the positions `$2`. */
export const DELIVERIES_AT = `
  unnest($2::bigint[]) wanted (position), LATERAL (
    SELECT * FROM ledger.deliveries WHERE position = wanted.position AND feed_id = $1 OFFSET 0
  ) delivery`;

const READ_DELIVERIES = unprepared<Omit<DeliveryRecord, 'attempts'> & { position: number }>(
  `SELECT delivery.position::float8, id, endpoint_id AS "endpointId", status, reason, attempt_count AS "attemptCount",
          sequence, closed_at AS "closedAt"
   FROM ${DELIVERIES_AT} ORDER BY id`,
);

const READ_ATTEMPTS = unprepared<StoredAttempt>(
  `SELECT ${STORED_ATTEMPT} FROM ${DELIVERIES_AT},
     LATERAL (SELECT id, type, subject, origin_tenant_id FROM ledger.events WHERE feed_id = $1 AND position = wanted.position LIMIT 1) event,
     LATERAL (SELECT * FROM ledger.attempts WHERE delivery_id = delivery.id OFFSET 0) attempt
     ${JOIN_CONTEXT}
   ORDER BY attempt.number`,
);

/** The history that is still in PostgreSQL. */
export class LedgerRecords implements HistorySource {
  constructor(private readonly session: Session) {}

  async read(feed: Feed, query: RecordQuery): Promise<RecordPage> {
    const positions: number[] = [];
    let bytes = 0;
    for (const candidate of await this.weighNext(feed, query)) {
      if (positions.length === query.limit || bytes >= LIMITS.pageBytes)
        return {
          records: await readRecordsAt(this.session, feed.id, positions),
          reached: candidate.position - 1,
        };
      positions.push(candidate.position);
      bytes += candidate.bytes;
    }
    return { records: await readRecordsAt(this.session, feed.id, positions), reached: null };
  }

  /** The sizes of the next matching records, and of one more than the page may have. It reads no payload. */
  private async weighNext(feed: Feed, query: RecordQuery): Promise<{ position: number; bytes: number }[]> {
    const { subject, originTenantId, eventId, deliveryId, sinceMs, untilMs, after, limit } = query;
    const values: unknown[] = [feed.id];
    const bind = (value: unknown): string => `$${values.push(value)}`;
    // Given as a plain condition, a subject could make the planner walk the whole feed in order.
    const among = (table: string, condition: string): string =>
      `position = ANY (ARRAY(SELECT position FROM ledger.${table} WHERE feed_id = $1 AND ${condition}))`;

    const conditions = ['feed_id = $1', `position > ${bind(after)}`];
    if (subject !== undefined) conditions.push(among('events', `subject = ${bind(subject)}`));
    if (originTenantId !== undefined)
      conditions.push(`origin_tenant_id IS NOT DISTINCT FROM ${bind(originTenantId)}`);
    if (eventId !== undefined) conditions.push(among('events', `id = ${bind(eventId)}`));
    if (deliveryId !== undefined)
      conditions.push(among('deliveries', `id = ${bind(toDeliveryUuid(deliveryId) ?? null)}`));
    if (sinceMs !== undefined)
      conditions.push(`position > ${bind(await positionBefore(this.session, feed, sinceMs))}`);
    if (untilMs !== undefined)
      conditions.push(`position <= ${bind(await positionBefore(this.session, feed, untilMs))}`);

    const sql = `
      SELECT position::float8, (${payloadSizeOf('events')} + ${ROW_BYTES} * (
        SELECT coalesce(sum(1 + attempt_count), 0) FROM ledger.deliveries WHERE position = events.position AND feed_id = $1
      ))::float8 AS bytes
      FROM ledger.events WHERE ${conditions.join(' AND ')} ORDER BY events.position LIMIT ${bind(limit + 1)}`;
    return this.session.run(unprepared(sql), values);
  }
}

/**
 * The records of the events at these positions that are still in the ledger. The order of the reads stands in for a
 * snapshot. Attempts come after deliveries, so none that a delivery counts is missing, though there may be newer ones.
 * Events come last, so a record that the purge takes meanwhile is left out whole, and never given without its attempts.
 */
export async function readRecordsAt(
  session: Session,
  feedId: number,
  positions: readonly number[],
): Promise<HistoryRecord[]> {
  if (positions.length === 0) return [];
  const deliveryRows = await session.run(READ_DELIVERIES, [feedId, positions]);
  const attemptRows = await session.run(READ_ATTEMPTS, [feedId, positions]);
  const events = await readEventsAt(session, feedId, positions);

  const deliveries = groupBy(deliveryRows, ({ position }) => position);
  const attempts = groupBy(attemptRows, ({ deliveryId }) => deliveryId);
  return events.map((event) => ({
    event,
    deliveries: (deliveries.get(event.position) ?? []).map(({ position: _, id, ...delivery }) => ({
      id: toDeliveryId(id),
      ...delivery,
      attempts: attempts.get(toDeliveryId(id)) ?? [],
    })),
  }));
}
