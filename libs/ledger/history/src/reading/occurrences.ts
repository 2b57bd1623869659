import type { EventKind } from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';
import { eventIdsOf, type OriginFilter } from './origin-filter';

/** An event without its data, as a timeline lists it. */
export interface Occurrence {
  readonly position: number;
  readonly id: string;
  readonly kind: EventKind;
  readonly type: string;
  readonly subject: string | null;
  readonly originTenantId: string | null;
  readonly occurredAtMs: number;
  readonly acceptedAt: Date;
}

export interface OccurrenceFilter extends OriginFilter {
  /** At least one of `subject` and `eventId` must be given. */
  readonly subject?: string;
  readonly eventId?: string;
  readonly before?: Pick<Occurrence, 'occurredAtMs' | 'position'>;
}

const LIST_OCCURRENCES = unprepared<Occurrence>(
  `WITH own AS MATERIALIZED (
     SELECT position::float8, id, kind, type, subject, origin_tenant_id AS "originTenantId", accepted_at AS "acceptedAt",
            round(date_part('epoch', occurred_at) * 1000) AS "occurredAtMs"
     FROM ledger.events WHERE feed_id = $1 AND ($2::text IS NULL OR subject = $2) AND ($3::text[] IS NULL OR id = ANY ($3))
       AND ($7 OR origin_tenant_id IS NOT DISTINCT FROM $8)
   )
   SELECT * FROM own WHERE $4::float8 IS NULL OR ("occurredAtMs", position) < ($4, $5::float8)
   ORDER BY "occurredAtMs" DESC, position DESC LIMIT $6`,
);

/**
 * Lists events in the order that decides a subject's state, so its latest event comes first however many older ones were
 * accepted after it. Give it `Database.planned`, because the best index depends on which filter is given.
 */
export function listOccurrences(
  session: Session,
  feedId: number,
  { subject, eventId, originTenantId, before }: OccurrenceFilter,
  limit: number,
): Promise<Occurrence[]> {
  const after = [before?.occurredAtMs, before?.position];
  const eventIds = eventId && eventIdsOf(eventId, { originTenantId });
  const origin = [originTenantId === undefined, originTenantId];
  return session.run(LIST_OCCURRENCES, [feedId, subject, eventIds, ...after, limit, ...origin]);
}
