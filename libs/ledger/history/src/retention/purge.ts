import { LIMITS } from '@aviso/contracts';
import { ENDPOINTS_FOR_DISPLAY, TENANTS } from '@aviso/directory';
import { FORGET_ROUTES, lockHistory, unusedContexts } from '@aviso/ledger-core';
import { type Database, onlyRow, type Session, unprepared } from '@aviso/postgres';
import { NO_SURVEY_IS_RUNNING } from '../missed/survey';
import { deleteSomeItems } from '../recovering/outcomes';
import { type Task, tryStep } from '../setbacks';

/** How many events one step looks at. It is small so that the step holds its locks for only milliseconds. */
const CHUNK = 250;
const FEEDS_PER_READ = 500;

/** A rejected record could be published twice if its mark went before it did, so marks last a year at least. */
const oldRedrives = (feedId: string, cutoff: string): string =>
  `ledger.redrives WHERE feed_id = ${feedId} AND redriven_at < least(${cutoff}, now() - interval '1 year')`;

/** A feed's history from before `cutoff` is no longer wanted. */
export interface Expiry {
  readonly feedId: number;
  readonly cutoff: Date;
  readonly hasExpired: boolean;
}

const READ_EXPIRIES = unprepared<Expiry>(
  `SELECT id::float8 AS "feedId", cutoff,
          coalesce((SELECT accepted_at < cutoff FROM ledger.events WHERE feed_id = feeds.id ORDER BY position LIMIT 1), false)
          OR EXISTS (SELECT FROM ledger.tallies WHERE feed_id = feeds.id AND hour < cutoff - interval '1 hour')
          OR EXISTS (SELECT FROM ${oldRedrives('feeds.id', 'cutoff')})
          OR EXISTS (SELECT FROM ${unusedContexts('feeds.id', 'cutoff')})
          OR EXISTS (SELECT FROM ledger.recoveries WHERE feed_id = feeds.id AND finished_at < cutoff) AS "hasExpired"
   FROM ledger.feeds, LATERAL (
     SELECT now() - make_interval(days => coalesce((SELECT retention_days FROM ${TENANTS} WHERE id = tenant_id), $2))
   ) retention (cutoff)
   WHERE id > $1 AND tenant_id IS NOT NULL ORDER BY feeds.id LIMIT ${FEEDS_PER_READ}`,
);

const OLD_EVENTS = `
  SELECT * FROM (
    SELECT position, subject, kind, accepted_at FROM ledger.events
    WHERE feed_id = $1 AND position > $2 ORDER BY position LIMIT ${CHUNK}
  ) next WHERE accepted_at < $3`;

/**
 * A subject's state outlives its events, so an old event that is its subject's latest is first copied to
 * `ledger.subjects`. Locked subjects are skipped, because waiting for them could deadlock with intake. `PURGE_EVENTS`
 * keeps their events until a later pass has made the copy.
 */
const COPY_STATES = unprepared(
  `UPDATE ledger.subjects SET (event_id, type, data) = (
     SELECT id, type, data FROM ledger.events WHERE feed_id = $1 AND position = subjects.position
   )
   WHERE ctid = ANY (ARRAY(
     SELECT latest.ctid FROM (${OLD_EVENTS}) old, LATERAL (
       SELECT ctid FROM ledger.subjects
       WHERE feed_id = $1 AND subject = old.subject AND position = old.position AND data IS NULL FOR UPDATE SKIP LOCKED
     ) latest
   ))`,
);

/**
 * Deletes old events with their deliveries and attempts. An event stays while any of its deliveries is pending or was
 * closed after the cutoff. It also notes the last purged position, by which a reader's cursor is known to have expired.
 * The next count of missed events examines all that is left up to there, so the doubts about those positions can go.
 * A count that is already running would not, so they are then left to it.
 * `reached` is the position to go on from, or null once the feed has no more old events.
 */
const PURGE_EVENTS = unprepared<{ reached: number | null }>(
  `WITH old AS MATERIALIZED (${OLD_EVENTS}), expired AS MATERIALIZED (
     SELECT position, kind FROM old
     WHERE (SELECT true FROM ledger.deliveries
            WHERE position = old.position AND feed_id = $1 AND (closed_at IS NULL OR closed_at >= $3) LIMIT 1) IS NULL
       AND (SELECT position = old.position AND data IS NULL FROM ledger.subjects
            WHERE feed_id = $1 AND subject = old.subject) IS NOT TRUE
   ), ${deleteEvents('expired')}, noted AS (
     INSERT INTO ledger.purges AS known (feed_id, position)
     SELECT $1, max(position) FROM expired WHERE kind = 'published' HAVING count(*) > 0
     ON CONFLICT (feed_id) DO UPDATE SET position = greatest(known.position, excluded.position)
   ), undoubted AS (
     DELETE FROM ledger.missed_doubts WHERE ctid = ANY (ARRAY(
       SELECT ctid FROM ledger.missed_doubts
       WHERE feed_id = $1 AND through <= (SELECT max(position) FROM expired WHERE kind = 'published')
         AND ${NO_SURVEY_IS_RUNNING}
       LIMIT ${CHUNK * LIMITS.endpointsPerRealm} FOR UPDATE SKIP LOCKED
     ))
   )
   SELECT CASE WHEN count(*) = ${CHUNK} THEN max(position)::float8 END AS reached FROM old`,
);

const PURGE_RECOVERY_ITEMS = unprepared(deleteSomeItems('feed_id = $1 AND finished_at < $2'));

const OF_DELETED_ENDPOINT = `
  feed_id = $1 AND (SELECT true FROM ${ENDPOINTS_FOR_DISPLAY} endpoint WHERE endpoint.id = endpoint_id) IS NULL
  AND ${NO_SURVEY_IS_RUNNING}`;

const PURGE_SUMMARIES = unprepared(
  `WITH recoveries AS (DELETE FROM ledger.recoveries WHERE feed_id = $1 AND finished_at < $2),
     surveys AS (DELETE FROM ledger.missed_surveys WHERE ${OF_DELETED_ENDPOINT}),
     blocks AS (DELETE FROM ledger.missed_blocks WHERE ${OF_DELETED_ENDPOINT}),
     redrives AS (DELETE FROM ${oldRedrives('$1', '$2')}),
     contexts AS (DELETE FROM ${unusedContexts('$1', '$2')}),
     forgotten AS (${FORGET_ROUTES})
   DELETE FROM ledger.tallies WHERE ctid = ANY (ARRAY(
     SELECT ctid FROM ledger.tallies WHERE feed_id = $1 AND hour < $2 - interval '1 hour' FOR UPDATE SKIP LOCKED
   ))`,
);

/** Common table expressions that delete the events of feed `$1` at the positions in `source`, with their history. */
export function deleteEvents(source: string): string {
  return `
    deleted_events AS (
      DELETE FROM ledger.events WHERE feed_id = $1 AND position = ANY (ARRAY(SELECT position FROM ${source}))
    ), deleted_deliveries AS (
      DELETE FROM ledger.deliveries WHERE ctid = ANY (ARRAY(
        SELECT own.ctid FROM ${source}, LATERAL (
          SELECT ctid FROM ledger.deliveries WHERE position = ${source}.position AND feed_id = $1 OFFSET 0
        ) own
      ))
      RETURNING id
    ), deleted_attempts AS (
      DELETE FROM ledger.attempts WHERE delivery_id = ANY (ARRAY(SELECT id FROM deleted_deliveries))
    )`;
}

/** Every feed that has something to purge. */
export async function* findExpiries(session: Session, defaultDays: number): AsyncGenerator<Expiry> {
  for (let afterId: number | undefined = 0; afterId !== undefined;) {
    const expiries: Expiry[] = await session.run(READ_EXPIRIES, [afterId, defaultDays]);
    yield* expiries.filter(({ hasExpired }) => hasExpired);
    afterId = expiries[FEEDS_PER_READ - 1]?.feedId;
  }
}

/**
 * Purges a feed in short transactions, and yields after each so that the caller can rest or stop. After a failure the
 * rest of the feed is left for the next pass.
 */
export async function* purgeFeed(database: Database, { feedId, cutoff }: Expiry): AsyncGenerator<void> {
  const task: Task = { work: 'purge', target: String(feedId), feedId };
  for (let after: number | null | undefined = 0; typeof after === 'number'; yield) {
    const values: unknown[] = [feedId, after, cutoff];
    after = await tryStep(database, task, async (session) => {
      await lockHistory(session, feedId);
      if ((await session.run(PURGE_RECOVERY_ITEMS, [feedId, cutoff])).length > 0) return after;
      await session.run(COPY_STATES, values);
      const { reached } = onlyRow(await session.run(PURGE_EVENTS, values));
      if (reached === null) await session.run(PURGE_SUMMARIES, [feedId, cutoff]);
      return reached;
    });
  }
}
