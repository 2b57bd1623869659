import { LIMITS } from '@aviso/contracts';
import { type EventKind, type Feed, payloadSizeOf, storedPayloadOf, withUnpacked } from '@aviso/ledger-core';
import { onlyRow, type Session, unprepared } from '@aviso/postgres';
import { Logger } from '@nestjs/common';

export interface StoredEvent {
  readonly position: number;
  readonly id: string;
  readonly kind: EventKind;
  readonly type: string;
  readonly subject: string | null;
  readonly occurredAt: Date;
  readonly acceptedAt: Date;
  readonly idempotencyKey: string | null;
  readonly data: Buffer;
  /** These two are null unless it is a copy in a partner's feed. */
  readonly originTenantId: string | null;
  readonly originEventId: string | null;
}

export interface SliceQuery {
  readonly after: number;
  readonly through: number;
  /** An empty list matches every type. */
  readonly patterns: readonly string[];
  readonly limit: number;
}

export interface Slice {
  readonly events: StoredEvent[];
  /** The position to go on from. `events` holds every matching published event after `after` and up to this one. */
  readonly reached: number;
}

/**
 * The most positions that one read looks at. Without a limit, a search for a rare type could scan a whole long feed.
 */
const WINDOW = 20_000;

const COLUMNS = `position::float8, id, kind, type, subject, occurred_at AS "occurredAt", accepted_at AS "acceptedAt",
                 idempotency_key AS "idempotencyKey", ${storedPayloadOf('events')} AS data,
                 origin_tenant_id AS "originTenantId", origin_event_id AS "originEventId"`;

const READ_SLICE = unprepared<StoredEvent & { bytes: number }>(
  `SELECT * FROM (
     SELECT ${COLUMNS}, ${payloadSizeOf('events')} AS size,
            sum(${payloadSizeOf('events')}) OVER (ORDER BY position)::float8 AS bytes FROM ledger.events
     WHERE feed_id = $1 AND position > $2 AND position <= $3 AND kind = 'published' AND lower(type) LIKE ANY ($4)
     ORDER BY events.position LIMIT $5
   ) page WHERE bytes - size < ${LIMITS.pageBytes}`,
);

const FIND_EVENT = unprepared<StoredEvent>(
  `SELECT ${COLUMNS} FROM ledger.events WHERE id = $2 AND feed_id = $1`,
);

/** Acceptance times rise with position, so bisecting the primary key does the work of an index on time. */
const FIND_POSITION = unprepared<{ position: number }>(
  `WITH RECURSIVE search (low, high) AS (
     SELECT 0::bigint, $2::bigint
     UNION ALL
     SELECT CASE WHEN early THEN middle ELSE low END, CASE WHEN early THEN high ELSE middle - 1 END
     FROM search, LATERAL (SELECT (low + high + 1) / 2) halved (middle), LATERAL (
       SELECT coalesce((SELECT accepted_at < $3 FROM ledger.events
                        WHERE feed_id = $1 AND position <= middle ORDER BY position DESC LIMIT 1), true)
     ) probe (early)
     WHERE low < high
   )
   SELECT low::float8 AS position FROM search WHERE low = high`,
);

const READ_ACCEPTED_AT = unprepared<{ acceptedAt: Date }>(
  'SELECT accepted_at AS "acceptedAt" FROM ledger.events WHERE feed_id = $1 AND position = $2',
);

const READ_EVENTS_AT = unprepared<StoredEvent>(
  `SELECT ${COLUMNS} FROM ledger.events WHERE feed_id = $1 AND position = ANY ($2::bigint[]) ORDER BY events.position`,
);

const READ_PAYLOADS = unprepared<Pick<StoredEvent, 'position' | 'data'>>(
  `SELECT position::float8, ${storedPayloadOf('events')} AS data FROM ledger.events
   WHERE feed_id = $1 AND position = ANY ($2::bigint[])`,
);

const READ_PURGED = unprepared<{ position: number }>(
  'SELECT position::float8 FROM ledger.purges WHERE feed_id = $1',
);

/**
 * The next published events of a feed whose types match. Positions are given out in commit order, so a transaction that
 * commits later cannot add an event at or before `reached`, and a reader that goes on from there misses nothing.
 */
export async function readSlice(session: Session, feedId: number, query: SliceQuery): Promise<Slice> {
  const { after, patterns, limit } = query;
  const through = Math.min(query.through, after + WINDOW);
  const likes = patterns.length === 0 ? ['%'] : patterns.map(toLike);
  const events = (await session.run(READ_SLICE, [feedId, after, through, likes, limit])).map(withUnpacked);
  const last = events.at(-1);
  const isFull = last && (events.length === limit || last.bytes >= LIMITS.pageBytes);
  return { events, reached: isFull ? last.position : through };
}

export async function findEvent(
  session: Session,
  feedId: number,
  id: string,
): Promise<StoredEvent | undefined> {
  return (await session.run(FIND_EVENT, [feedId, id])).map(withUnpacked)[0];
}

/**
 * A payload that cannot be unpacked comes as it is stored. An audit then reports its attempts as altered and goes on, and
 * the archive keeps the bytes that are left.
 */
export async function readEventsAt(
  session: Session,
  feedId: number,
  positions: readonly number[],
): Promise<StoredEvent[]> {
  return (await session.run(READ_EVENTS_AT, [feedId, positions])).map((event) => {
    try {
      return withUnpacked(event);
    } catch {
      new Logger('history').error(
        `The payload of event ${event.id} is damaged, and is given as it is stored.`,
      );
      return event;
    }
  });
}

export async function readPayloads(
  session: Session,
  feedId: number,
  positions: readonly number[],
): Promise<Pick<StoredEvent, 'position' | 'data'>[]> {
  return positions.length > 0
    ? (await session.run(READ_PAYLOADS, [feedId, positions])).map(withUnpacked)
    : [];
}

/** The position after which come exactly the stored events that were accepted at `timeMs` or later. */
export async function positionBefore(session: Session, feed: Feed, timeMs: number): Promise<number> {
  return onlyRow(await session.run(FIND_POSITION, [feed.id, feed.position, new Date(timeMs)])).position;
}

/** When the event at this position was accepted; 0 if there is none. */
export async function acceptedAtMs(session: Session, feedId: number, position: number): Promise<number> {
  return (await session.run(READ_ACCEPTED_AT, [feedId, position]))[0]?.acceptedAt.getTime() ?? 0;
}

/**
 * The position of the last published event that has been purged, or 0. Every published event after it is still there.
 */
export async function purgedThrough(session: Session, feedId: number): Promise<number> {
  return (await session.run(READ_PURGED, [feedId]))[0]?.position ?? 0;
}

/**
 * A pattern as the operand of `LIKE`. Intake matches in memory with `PatternIndex` instead. If the two disagreed, a
 * recovery would send other events than intake had, so `events.postgres.spec.ts` holds them equal.
 */
function toLike(pattern: string): string {
  return pattern.trim().toLowerCase().replaceAll('_', '\\_').replace('*', '%');
}
