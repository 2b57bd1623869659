import { setTimeout as sleep } from 'node:timers/promises';
import type { FeedEntry } from '@aviso/client';
import type { ProfileEvent } from '@aviso/profiles';
import { note } from '../process/terminal';
import type { FeedPages, PageAtPlace } from './feed-pages';
import { LostPlaceError, type FeedPlace } from './place';

export interface FollowedEvent extends ProfileEvent {
  readonly acceptedAt: string;
}

export interface Following {
  readonly from: FeedPlace;
  /** Gets each new place. No later event is yielded until it has resolved. */
  readonly keep: (place: FeedPlace) => Promise<void>;
  /** Whether to go on from the nearest place when Aviso cannot go on from this one. */
  readonly acceptsGap: boolean;
  /** How long to wait at the feed's end before asking again. */
  readonly pollMs: number;
  readonly signal: AbortSignal;
}

/**
 * Yields a feed's events until the signal aborts. An event counts as dealt with only when the caller asks for the next,
 * so a caller that throws or dies leaves the place before the event in its hand.
 */
export async function* followFeed(pages: FeedPages, following: Following): AsyncGenerator<FollowedEvent> {
  const { types } = pages;
  let place = following.from;
  if (place.next !== undefined && place.types !== types) {
    note('--events has changed, so the last page of the feed is read again. Some events may be repeated.');
    place = { ...place, next: undefined };
  }
  for (;;) {
    const { events, start, cursor, hasMore } = await readOrAcceptGap(pages, place, following);
    let { reached } = place;
    for (const [at, entry] of events.entries()) {
      yield toFollowedEvent(entry);
      reached = entry.accepted_at;
      const next = events[at + 1]?.id;
      if (next) await following.keep({ ...start, next, types, reached });
    }
    const hasMoved = events.length > 0 || cursor !== place.cursor;
    place = { cursor, reached };
    if (hasMoved) await following.keep(place);
    if (!hasMore) await sleep(following.pollMs, undefined, { signal: following.signal });
  }
}

async function readOrAcceptGap(
  pages: FeedPages,
  place: FeedPlace,
  following: Following,
): Promise<PageAtPlace> {
  try {
    return await pages.read(place);
  } catch (error) {
    if (!(error instanceof LostPlaceError && following.acceptsGap)) throw error;
    note(`${error.message} Going on with the events that Aviso has, as --accept-gap allows.`);
    return pages.read(error.nearest);
  }
}

function toFollowedEvent(entry: FeedEntry): FollowedEvent {
  return {
    id: entry.id,
    type: entry.type,
    tenantId: entry.tenant_id,
    originTenantId: entry.origin_tenant_id,
    environment: entry.environment,
    subject: entry.subject,
    occurredAtMs: Date.parse(entry.occurred_at),
    acceptedAt: entry.accepted_at,
    data: Buffer.from(entry.rawData.text),
  };
}
