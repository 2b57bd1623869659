import { groupBy } from '@aviso/batching';
import type { Interest } from '@aviso/directory';
import { hasArrived, payloadSizeOf } from '@aviso/ledger-core';
import { FilteredData, PatternIndex } from '@aviso/patterns';
import { type Session, unprepared } from '@aviso/postgres';
import { readPayloads } from '../reading/events';
import { filteringPauses } from '../reading/filtering';
import type { SurveyAllowance } from './allowance';
import type { Doubt } from './doubts';
import { mergeStretches, type FeedStretch } from './stretches';

/** The most payload that one examination holds in memory, give or take one event. */
const MOST_BYTES = 2 * 1024 * 1024;

export interface Miss {
  readonly endpointId: string;
  readonly position: number;
  readonly verdict: 'failed' | 'unsent';
}

export interface Findings {
  /** Every miss at the doubted positions up to `reached`. */
  readonly misses: Miss[];
  readonly reached: number;
}

interface ExaminedEvent {
  readonly position: number;
  readonly type: string;
  readonly isPublished: boolean;
  readonly acceptedAtMs: number;
  readonly size: number;
  /** For each endpoint that has a delivery, whether that is missed. */
  readonly deliveries: Record<string, boolean> | null;
}

interface Suspect {
  readonly event: ExaminedEvent;
  readonly endpoints: Interest[];
}

/** A delivery that arrived once is not missed, even if a resend of it has failed since. */
const READ_EVENTS = unprepared<ExaminedEvent>(
  `SELECT position::float8, type, kind = 'published' AS "isPublished", size,
          round(date_part('epoch', accepted_at) * 1000) AS "acceptedAtMs", (
            SELECT json_object_agg(endpoint_id, status = 'failed' AND NOT ${hasArrived('deliveries.id')})
            FROM ledger.deliveries WHERE position = event.position AND feed_id = $1
          ) AS deliveries
   FROM (
     SELECT found.* FROM unnest($2::bigint[], $3::bigint[]) WITH ORDINALITY AS stretch (after, through, place), LATERAL (
       SELECT position, type, kind, accepted_at, ${payloadSizeOf('events')} AS size FROM ledger.events
       WHERE feed_id = $1 AND position > after AND position <= through ORDER BY position LIMIT $4
     ) found ORDER BY place, position LIMIT $4
   ) event ORDER BY event.position`,
);

/**
 * Finds what the endpoints missed among the first `limit` events that their doubts cover. An event is read once for all
 * of them, and its payload only if it is missed at an endpoint with a filter.
 */
export async function examine(
  session: Session,
  feedId: number,
  { endpoints, doubts, limit }: { endpoints: readonly Interest[]; doubts: readonly Doubt[]; limit: number },
  allowance: SurveyAllowance,
): Promise<Findings> {
  const stretches = mergeStretches(doubts);
  const bounds = [stretches.map(({ after }) => after), stretches.map(({ through }) => through)];
  const events = await session.run(READ_EVENTS, [feedId, ...bounds, limit]);
  allowance.spend('event', events.length);
  for (const { deliveries } of events) allowance.spend('delivery', Object.keys(deliveries ?? {}).length);

  let reached = events[limit - 1]?.position ?? (stretches.at(-1) as FeedStretch).through;
  const suspects: Suspect[] = [];
  let bytes = 0;
  for (const suspect of suspectsAmong(events, endpoints, doubts)) {
    suspects.push(suspect);
    if (needsPayload(suspect)) bytes += suspect.event.size;
    if (bytes < MOST_BYTES) continue;
    reached = suspect.event.position;
    break;
  }
  return { misses: await applyFilters(session, feedId, suspects, allowance), reached };
}

/** The events that are missed at some endpoint, unless its filter turns them away. */
function* suspectsAmong(
  events: readonly ExaminedEvent[],
  endpoints: readonly Interest[],
  doubts: readonly Doubt[],
): Generator<Suspect> {
  const index = new PatternIndex<{ endpoint: Interest; ahead: FeedStretch[] }>();
  const doubtsOf = groupBy(doubts, ({ endpointId }) => endpointId);
  for (const endpoint of endpoints) {
    const ahead = mergeStretches(doubtsOf.get(endpoint.id) ?? []).reverse();
    index.add(endpoint.patterns, { endpoint, ahead });
  }

  for (const event of events.filter(({ isPublished }) => isPublished)) {
    const lacking = index.match(event.type).filter(({ endpoint, ahead }) => {
      while ((ahead.at(-1)?.through ?? Infinity) < event.position) ahead.pop();
      const isDoubted = (ahead.at(-1)?.after ?? Infinity) < event.position;
      const existed = event.acceptedAtMs >= endpoint.createdAt.getTime();
      // An event from before the endpoint existed is owed to it only once a recovery has tried to send it.
      return isDoubted && (deliveryAt(endpoint, event) ?? existed);
    });
    if (lacking.length > 0) yield { event, endpoints: lacking.map(({ endpoint }) => endpoint) };
  }
}

/** Whether the event's delivery is missed, or nothing if it has none. An imported endpoint's id may be `constructor`. */
function deliveryAt({ id }: Interest, { deliveries }: ExaminedEvent): boolean | undefined {
  return deliveries && Object.hasOwn(deliveries, id) ? deliveries[id] : undefined;
}

function needsPayload({ endpoints }: Suspect): boolean {
  return endpoints.some(({ filter }) => filter !== null);
}

async function applyFilters(
  session: Session,
  feedId: number,
  suspects: readonly Suspect[],
  allowance: SurveyAllowance,
): Promise<Miss[]> {
  const positions = suspects.filter(needsPayload).map(({ event }) => event.position);
  const rows = await readPayloads(session, feedId, positions);
  const payloads = new Map(rows.map(({ position, data }) => [position, data.toString()]));
  const pause = filteringPauses();
  const misses: Miss[] = [];
  for (const { event, endpoints } of suspects) {
    const json = payloads.get(event.position);
    const data = json === undefined ? undefined : new FilteredData(json);
    if (data) allowance.spend('parsedByte', event.size);
    allowance.spend('verdict', endpoints.length);
    for (const endpoint of endpoints) {
      if (endpoint.filter !== null) {
        allowance.spend('filteredByte', event.size);
        await pause();
        if (!data?.matches(endpoint.filter)) continue;
      }
      const verdict = deliveryAt(endpoint, event) ? 'failed' : 'unsent';
      misses.push({ endpointId: endpoint.id, position: event.position, verdict });
    }
  }
  return misses;
}
