import { groupBy } from '@aviso/batching';
import { LIMITS } from '@aviso/contracts';
import type { EndpointForMatching } from '@aviso/directory';
import { documentOfKey, LONGEST_SORTED_LINE, payloadSizeOf } from '@aviso/ledger-core';
import { PatternIndex } from '@aviso/patterns';
import { type Session, unprepared } from '@aviso/postgres';
import { readPayloads } from '../reading/events';
import { passingFilter } from './passing-filter';
import { documentOf, type EventOutline, findMissed, type Missed, type Wanted } from './requeue';

/** How many events of its subjects one step looks at. */
const MOST_EVENTS = 3 * LONGEST_SORTED_LINE;
/** How much payload one step reads for a filter, beyond its own slice of the feed. */
const MOST_BYTES = 4 * LIMITS.pageBytes;

const READ_SUBJECTS = unprepared<EventOutline & { isPublished: boolean }>(
  `SELECT found.* FROM unnest($2::text[], $3::text[]) WITH ORDINALITY AS given (wanted, origin, place), LATERAL (
     SELECT position::float8, type, subject, origin_tenant_id AS "originTenantId", ${payloadSizeOf('events')} AS size,
            kind = 'published' AS "isPublished" FROM ledger.events
     WHERE subject = wanted AND feed_id = $1 AND origin_tenant_id IS NOT DISTINCT FROM origin LIMIT ${LONGEST_SORTED_LINE + 1}
   ) found ORDER BY place LIMIT ${MOST_EVENTS}`,
);

interface Rest extends Wanted {
  /** The recovery has yet to go through the positions after this one, up to `lastPosition`. */
  readonly position: number;
  readonly lastPosition: number;
}

/**
 * Widens a step at an ordered endpoint to all the missed events of its subjects. If a later step queued some of them,
 * a pending delivery of the same subject could go before those.
 *
 * `kept` is the leading part of `taken` whose subjects fit in one step, and `ahead` their other missed events. A subject
 * that is too large for any step is recovered a part at a time.
 */
export async function withWholeSubjects(
  session: Session,
  rest: Rest,
  endpoint: EndpointForMatching,
  taken: readonly Missed[],
): Promise<{ kept: Missed[]; ahead: Missed[] }> {
  const documents = [...new Set(taken.flatMap(({ event }) => documentOf(event) ?? []))];
  const names = documents.map(documentOfKey);
  const rows = await session.run(READ_SUBJECTS, [
    rest.feedId,
    names.map(({ subject }) => subject),
    names.map(({ originTenantId }) => originTenantId),
  ]);
  const eventsOf = groupBy(rows, documentOf);
  if (rows.length === MOST_EVENTS) eventsOf.delete(documentOf(rows.at(-1) as EventOutline));
  const patterns = new PatternIndex<true>();
  patterns.add(endpoint.patterns, true);

  const candidates: EventOutline[] = [];
  let bytes = 0;
  let firstLeftOut: string | undefined;
  for (const document of documents) {
    const all = eventsOf.get(document) ?? [];
    const wanted = all.filter(
      ({ position, type, isPublished }) =>
        isPublished &&
        position > rest.position &&
        position <= rest.lastPosition &&
        patterns.match(type).length > 0,
    );
    const ownBytes = endpoint.filter === null ? 0 : wanted.reduce((sum, { size }) => sum + size, 0);
    if (all.length > LONGEST_SORTED_LINE || ownBytes > MOST_BYTES) continue;
    bytes += ownBytes;
    if (all.length === 0 || bytes > MOST_BYTES) {
      firstLeftOut = document;
      break;
    }
    candidates.push(...wanted);
  }

  const cut = taken.findIndex(({ event }) => documentOf(event) === firstLeftOut);
  const kept = cut < 0 ? [...taken] : taken.slice(0, cut);
  const keptThrough = kept.at(-1)?.event.position ?? rest.position;
  const later = await findMissed(
    session,
    rest,
    candidates.filter(({ position }) => position > keptThrough),
  );
  if (endpoint.filter === null) return { kept, ahead: later };

  const payloads = await readPayloads(
    session,
    rest.feedId,
    later.map(({ event }) => event.position),
  );
  const passed = new Set((await passingFilter(endpoint, payloads)).map(({ position }) => position));
  return { kept, ahead: later.filter(({ event }) => passed.has(event.position)) };
}
