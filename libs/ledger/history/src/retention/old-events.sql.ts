import { LIMITS } from '@aviso/contracts';
import { documentKeySql, payloadSizeOf, storedPayloadOf } from '@aviso/ledger-core';
import { unprepared } from '@aviso/postgres';
import { awaitsSealing } from '../log/places';
import { NO_SURVEY_IS_RUNNING } from '../missed/survey';

// In all of this SQL, `$1` is the feed and `$3` the cutoff.

/** How many events one step looks at. It is small so that the step holds its locks for only milliseconds. */
const CHUNK = 250;

/** The next chunk of events after position `$2`, as far as they are from before the cutoff. */
export const OLD_EVENTS = `
  SELECT * FROM (
    SELECT position, ${documentKeySql('subject', 'origin_tenant_id')} AS document, kind, accepted_at,
           ${payloadSizeOf('events')} AS size FROM ledger.events
    WHERE feed_id = $1 AND position > $2 ORDER BY position LIMIT ${CHUNK}
  ) next WHERE accepted_at < $3`;

/** Over the rows of `OLD_EVENTS`: the position to go on from, or null once the feed has no more old events. */
export const REACHED = `CASE WHEN count(*) = ${CHUNK} THEN max(position)::float8 END`;

/**
 * A subject's state outlives its events, so an old event that is its subject's latest is first copied to
 * `ledger.subjects`. Locked subjects are skipped, because waiting for them could deadlock with intake. `MAY_GO` keeps
 * their events until a later pass has made the copy.
 */
export const COPY_STATES = unprepared(
  `UPDATE ledger.subjects SET (event_id, type, data) = (
     SELECT id, type, ${storedPayloadOf('events')} FROM ledger.events WHERE feed_id = $1 AND position = subjects.position
   )
   WHERE ctid = ANY (ARRAY(
     SELECT latest.ctid FROM (${OLD_EVENTS}) old, LATERAL (
       SELECT ctid FROM ledger.subjects
       WHERE feed_id = $1 AND subject = old.document AND position = old.position AND data IS NULL FOR UPDATE SKIP LOCKED
     ) latest
   ))`,
);

/**
 * A condition on an event called `old`. It stays while any of its deliveries is pending, was closed after the cutoff, or
 * has an attempt that is not in the log yet.
 */
export const MAY_GO = `
  (SELECT true FROM ledger.deliveries delivery
   WHERE position = old.position AND feed_id = $1 AND (closed_at IS NULL OR closed_at >= $3 OR (
     SELECT true FROM ledger.attempts attempt WHERE delivery_id = delivery.id AND ${awaitsSealing('$1', 'attempt')} LIMIT 1
   )) LIMIT 1) IS NULL
  AND (SELECT position = old.position AND data IS NULL FROM ledger.subjects
       WHERE feed_id = $1 AND subject = old.document) IS NOT TRUE`;

/**
 * Common table expressions that purge the events in `expired`. They also note the last purged position, by which a
 * reader's cursor is known to have expired. The next count of missed events examines all that is left up to there, so the
 * doubts about those positions can go. A count that is already running would not, so they are then left to it.
 */
export const REMOVE_EXPIRED = `
  ${deleteEvents('expired')}, noted AS (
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
  )`;

/** Common table expressions that delete the events at the positions in `source`, with their deliveries and attempts. */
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
      DELETE FROM ledger.attempts WHERE delivery_id = ANY (ARRAY(SELECT id FROM deleted_deliveries)) RETURNING number
    )`;
}
