import { type Realm, Refusal } from '@aviso/contracts';
import { type Feed, findFeed } from '@aviso/ledger-core';
import {
  acceptedAtMs,
  findEvent,
  positionBefore,
  purgedThrough,
  readSlice,
  type StoredEvent,
} from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { RawJson } from '@aviso/raw-json';
import { pageSize, queryTimeMs, readCursor, writeCursor } from '@aviso/rest';
import { Injectable } from '@nestjs/common';
import { type FeedEvent, type FeedPage, type FeedQuery, patternsOf } from './shapes';

/**
 * A cursor holds a feed's id, a position in it, and the time at which the event there was accepted. All three are 0
 * before a realm's first event. After a restore from an older backup, positions are given out a second time. The time
 * then differs, so the old cursor is refused instead of skipping events.
 */
const CURSOR = /^\d{1,15}:\d{1,15}:\d{1,15}$/;

@Injectable()
export class FeedReader {
  constructor(private readonly database: Database) {}

  async page(realm: Realm, query: FeedQuery): Promise<FeedPage> {
    const feed = (await findFeed(this.database, realm)) ?? { ...realm, id: 0, position: 0 };
    const resumed = await this.resumedAt(feed, query);
    const after = resumed ?? (await this.startOf(feed, queryTimeMs(query.since)));
    const { events, reached } = await readSlice(this.database, feed.id, {
      after,
      through: feed.position,
      patterns: patternsOf(query.types),
      limit: pageSize(query),
    });
    // This check comes after the read, so that it also catches a purge that ran during the read.
    if (resumed !== undefined && resumed < (await purgedThrough(this.database, feed.id))) {
      throw new Refusal(
        'gone',
        'cursor_expired',
        'Events after this cursor are past their retention and have been purged. Catch up from /v1/subjects, and read the feed again without a cursor.',
      );
    }
    return {
      data: events.map((event) => present(realm, event)),
      next_cursor: writeCursor(
        `${feed.id}:${reached}:${await acceptedAtMs(this.database, feed.id, reached)}`,
      ),
      has_more: reached < feed.position,
    };
  }

  async event(realm: Realm, id: string): Promise<FeedEvent> {
    const feed = await findFeed(this.database, realm);
    const event = feed && (await findEvent(this.database, feed.id, id));
    if (event?.kind !== 'published') throw Refusal.notFound('event');
    return present(realm, event);
  }

  private async startOf(feed: Feed, sinceMs: number | undefined): Promise<number> {
    const wanted = sinceMs === undefined ? 0 : await positionBefore(this.database, feed, sinceMs);
    return Math.max(wanted, await purgedThrough(this.database, feed.id));
  }

  private async resumedAt(feed: Feed, query: FeedQuery): Promise<number | undefined> {
    const [feedId, position, timeMs] = readCursor(query, CURSOR)?.split(':').map(Number) ?? [];
    if (position === undefined) return undefined;
    const isOfFeed = position <= feed.position && (feedId === feed.id || (feedId === 0 && position === 0));
    if (isOfFeed && (!timeMs || [0, timeMs].includes(await acceptedAtMs(this.database, feed.id, position))))
      return position;
    const message =
      'is not of this feed: it may be of another tenant or environment, or newer than a restored backup';
    throw Refusal.invalid([{ field: 'cursor', message }]);
  }
}

function present({ tenantId, environment }: Realm, event: StoredEvent): FeedEvent {
  return {
    id: event.id,
    tenant_id: tenantId,
    environment,
    type: event.type,
    subject: event.subject,
    occurred_at: event.occurredAt,
    accepted_at: event.acceptedAt,
    idempotency_key: event.idempotencyKey,
    origin_tenant_id: event.originTenantId,
    origin_event_id: event.originEventId,
    data: new RawJson(event.data),
  };
}
