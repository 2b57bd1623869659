import { type Session, type Transaction, unprepared } from '@aviso/postgres';
import type { HistoryRecord, RecordFilter, RecordQuery } from '../records/record';
import { bloomFilterOf, hasEveryProbe, probesOf } from './bloom-filter';
import type { SegmentObject } from './segment';

/** A segment that may have records that a query wants. It has none between the query's `after` and `nextPosition`. */
export interface Candidate extends SegmentObject {
  readonly nextPosition: number;
}

/** What the index says of a segment's records. */
export interface Contents {
  readonly positions: readonly number[];
  readonly firstAcceptedAt: Date;
  readonly lastAcceptedAt: Date;
  readonly lastActiveAt: Date;
  readonly bloomFilter: Buffer;
}

const ADD_SEGMENT = unprepared(
  `INSERT INTO ledger.segments (feed_id, key, size, sha256, is_full, first_accepted_at, last_accepted_at, last_active_at,
                                bloom_filter, last_position, positions)
   SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, max(position), range_agg(int8range(position, position + 1))
   FROM unnest($10::bigint[]) position`,
);

const FIND_CANDIDATES = unprepared<Candidate>(
  `SELECT key, size, sha256, lower(positions * int8multirange(int8range($2 + 1, NULL)))::float8 AS "nextPosition"
   FROM ledger.segments
   WHERE feed_id = $1 AND last_position > $2::bigint
     AND last_accepted_at >= $3 AND first_accepted_at < $4 AND last_active_at >= $5
     AND ${hasEveryProbe('bloom_filter', '$6')}
   ORDER BY 4 LIMIT $7`,
);

const FIND_RECENT_PARTIAL = unprepared(
  `SELECT FROM ledger.segments
   WHERE feed_id = $1 AND NOT is_full AND stored_at > now() - $2 * interval '1 ms' LIMIT 1`,
);

const FIND_BY_KEY = unprepared('SELECT FROM ledger.segments WHERE feed_id = $1 AND key = $2');

export function contentsOf(records: readonly HistoryRecord[]): Contents {
  const acceptedAt = records.map(({ event }) => event.acceptedAt);
  const closedAt = records.flatMap(({ deliveries }) => deliveries.flatMap((each) => each.closedAt ?? []));
  const terms = records.flatMap(({ event, deliveries }) => [
    ...termsOf({
      subject: event.subject ?? undefined,
      originTenantId: event.originTenantId,
      eventId: event.id,
    }),
    ...deliveries.flatMap(({ id }) => termsOf({ deliveryId: id })),
  ]);
  return {
    positions: records.map(({ event }) => event.position),
    firstAcceptedAt: acceptedAt.reduce((one, other) => (one < other ? one : other)),
    lastAcceptedAt: acceptedAt.reduce(later),
    lastActiveAt: [...acceptedAt, ...closedAt].reduce(later),
    bloomFilter: bloomFilterOf(new Set(terms)),
  };
}

export async function addSegment(
  transaction: Transaction,
  feedId: number,
  segment: SegmentObject & Contents & { readonly isFull: boolean },
): Promise<void> {
  await transaction.run(ADD_SEGMENT, [
    ...[feedId, segment.key, segment.size, segment.sha256, segment.isFull],
    ...[segment.firstAcceptedAt, segment.lastAcceptedAt, segment.lastActiveAt],
    ...[segment.bloomFilter, segment.positions],
  ]);
}

/** The first segments in which to look for a query's records, in the order of `nextPosition`. */
export function findCandidates(
  session: Session,
  feedId: number,
  query: RecordQuery,
  limit: number,
): Promise<Candidate[]> {
  const time = (ms: number | undefined, otherwise: string): Date | string =>
    ms === undefined ? otherwise : new Date(ms);
  return session.run(FIND_CANDIDATES, [
    feedId,
    query.after,
    time(query.sinceMs, '-infinity'),
    time(query.untilMs, 'infinity'),
    time(query.deliveriesSinceMs, '-infinity'),
    termsOf(query).flatMap(probesOf),
    limit,
  ]);
}

export async function isIndexed(session: Session, feedId: number, { key }: SegmentObject): Promise<boolean> {
  return (await session.run(FIND_BY_KEY, [feedId, key])).length > 0;
}

/** Whether a segment that is not full was stored for this feed within the last `withinMs`. */
export async function hasRecentPartial(session: Session, feedId: number, withinMs: number): Promise<boolean> {
  return (await session.run(FIND_RECENT_PARTIAL, [feedId, withinMs])).length > 0;
}

/** The probes that a segment's Bloom filter has if the segment has a copy of an event of this tenant. */
export function probesOfOrigin(originTenantId: string): number[] {
  return termsOf({ originTenantId }).flatMap(probesOf);
}

/** What a segment's Bloom filter is given. Filters are stored, so these spellings may never change. */
function termsOf({ subject, originTenantId, eventId, deliveryId }: RecordFilter): string[] {
  const origin = originTenantId ?? undefined;
  return Object.entries({ subject, origin, event: eventId, delivery: deliveryId }).flatMap(([name, value]) =>
    value === undefined ? [] : `${name} ${value}`,
  );
}

function later(one: Date, other: Date): Date {
  return one > other ? one : other;
}
