import { type Actor, may } from '@aviso/access';
import { Refusal } from '@aviso/contracts';
import { endpointsAt, readMatchingHistory } from '@aviso/directory';
import { type Feed, findFeed } from '@aviso/ledger-core';
import { findEvent, listDeliveries, listOccurrences, type Occurrence } from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { mapPage, pageSize, readCursor, toPage } from '@aviso/rest';
import { Injectable } from '@nestjs/common';
import { demandReader } from '../demand-reader';
import { originFilter } from '../origins';
import type { TimelineEvent, TimelinePage, TimelineQuery } from './shapes';
import { explainUnsent } from './unsent';

/** The time at which the page's last event occurred, and its position. */
const CURSOR = /^-?\d{1,15}:\d{1,15}$/;
/** Each event may bring a hundred deliveries, and need its data read for filters. */
const MOST_EVENTS = 50;

/** Lists a subject's events, or one event, with what became of each at every endpoint. */
@Injectable()
export class Timeline {
  constructor(private readonly database: Database) {}

  async page(actor: Actor, query: TimelineQuery): Promise<TimelinePage> {
    demandReader(actor);
    const { subject, event_id: eventId } = query;
    if (!subject && !eventId)
      throw Refusal.invalid([{ field: 'subject', message: 'is required without event_id' }]);
    const [occurredAtMs = 0, position] = readCursor(query, CURSOR)?.split(':').map(Number) ?? [];
    const before = position === undefined ? undefined : { occurredAtMs, position };
    const size = Math.min(pageSize(query), MOST_EVENTS);

    const feed = await findFeed(this.database, actor);
    if (!feed) return { data: [], next_cursor: null };
    const rows = await listOccurrences(
      this.database.planned,
      feed.id,
      { subject, eventId, originTenantId: originFilter(actor, query.origin_tenant_id), before },
      size + 1,
    );
    const page = toPage(rows, size, (last) => `${last.occurredAtMs}:${last.position}`);
    if (rows.length === 0 || !may(actor.caller, 'webhooks:read')) return mapPage(page, present);
    return { ...page, data: await this.withFates(feed, page.data) };
  }

  private async withFates(feed: Feed, events: readonly Occurrence[]): Promise<TimelineEvent[]> {
    const { planned } = this.database;
    const times = events.map(({ acceptedAt }) => acceptedAt.getTime());
    const period = { from: new Date(Math.min(...times)), through: new Date(Math.max(...times)) };
    const history = await readMatchingHistory(planned, feed, period);
    const positions = events.map(({ position }) => position);
    const all = await listDeliveries(planned, feed, { positions }, Number.MAX_SAFE_INTEGER);

    const listed: TimelineEvent[] = [];
    for (const event of events) {
      const deliveries = all.filter(({ event_id }) => event_id === event.id);
      const reached = new Set(deliveries.map(({ endpoint_id }) => endpoint_id));
      // A test is for one endpoint and a silent event for none, so no other endpoint lacks them.
      const candidates = event.kind === 'published' ? history && endpointsAt(history, event.acceptedAt) : [];
      const others = candidates?.filter(({ id }) => !reached.has(id));
      const readData = async (): Promise<Buffer | undefined> =>
        (await findEvent(this.database, feed.id, event.id))?.data;
      const unsent = others && (await explainUnsent(others, event.type, readData));
      listed.push({ ...present(event), deliveries, unsent });
    }
    return listed;
  }
}

function present({
  id,
  kind,
  type,
  subject,
  originTenantId,
  occurredAtMs,
  acceptedAt,
}: Occurrence): TimelineEvent {
  const times = { occurred_at: new Date(occurredAtMs), accepted_at: acceptedAt };
  return { id, type, subject, origin_tenant_id: originTenantId, ...times, deliver: kind !== 'silent' };
}
