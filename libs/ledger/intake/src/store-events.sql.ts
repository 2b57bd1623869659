import { insertAuditEntries } from '@aviso/audit-log';
import { partnerOf, revisionOf } from '@aviso/directory';
import {
  lengthenLines,
  lockFeeds,
  type MadeDeliveries,
  payloadDigestOf,
  queueDeliveries,
} from '@aviso/ledger-core';
import { routine, type Schema } from '@aviso/postgres';
import type { StoredPrecedent } from './precedents';
import { addRedrives } from './redrives';

/** Only the answer with `nowMs` means that the events were stored. The other two say what the caller must allow for. */
export type StoreAnswer =
  /** The places of the premises that no longer hold, counted from 1. */
  | { readonly outdated: number[] }
  | { readonly precedents: StoredPrecedent[] }
  | { readonly nowMs: number; readonly made: MadeDeliveries };

/** Handles, events and deliveries name their realm by its place in `realms`, counted from 1. */
const REALMS = `
  ROWS FROM (json_to_recordset(realms) AS (tenant_id text, environment text, added integer))
  WITH ORDINALITY AS realm (tenant_id, environment, added, place)`;

const FIND_OUTDATED = `
  SELECT json_agg(place)
  FROM ROWS FROM (json_to_recordset(premises) AS ("tenantId" text, environment text, revision bigint, "partnerId" text))
       WITH ORDINALITY AS premise (tenant_id, environment, revision, partner_id, place)
  WHERE revision <> ${revisionOf('premise.tenant_id', 'premise.environment')}
     OR (partner_id IS NOT NULL AND partner_id IS DISTINCT FROM ${partnerOf('premise.tenant_id')})`;

const precedentsBy = (field: string): string => `
  SELECT key, found.* FROM given, LATERAL (
    SELECT id, kind, type, subject, ${payloadDigestOf('events')} AS digest FROM ledger.events
    WHERE ${field} = value AND feed_id = feed_ids[realm] LIMIT 1
  ) found WHERE field = '${field}'`;

const FIND_PRECEDENTS = `
  WITH given AS (SELECT * FROM json_to_recordset(handles) AS given (key text, realm integer, field text, value text))
  SELECT json_agg(precedent) FROM (${precedentsBy('id')} UNION ALL ${precedentsBy('idempotency_key')}) precedent`;

const PAYLOAD = 'substring(payloads FROM start + 1 FOR size)';

/**
 * Inserts the events, updates each subject's latest event, and moves the feeds' positions on. An event's `rank` counts
 * from 1 among its realm's new events, and its `document` is its document key where that is not its subject.
 * The `= ANY (ARRAY[…])` forces an index probe, as `sameKey` explains.
 */
const ADD_EVENTS = `
  WITH given AS (
    SELECT *, feed_ids[realm] AS feed_id, last_positions[realm] + rank AS position
    FROM json_to_recordset(new_events) AS given (
      realm integer, rank integer, id text, kind text, type text, subject text, idempotency_key text,
      occurred_at timestamptz, estado text, traceparent text, start integer, size integer, is_packed boolean,
      document text, origin_tenant_id text, origin_event_id text
    )
  ), stored AS (
    INSERT INTO ledger.events
      (feed_id, position, id, kind, type, subject, idempotency_key, occurred_at, accepted_at, traceparent, data, packed_data,
       origin_tenant_id, origin_event_id)
    SELECT feed_id, position, id, kind, type, subject, idempotency_key, coalesce(occurred_at, moment), moment,
           traceparent, CASE WHEN is_packed IS NULL THEN ${PAYLOAD} END, CASE WHEN is_packed THEN ${PAYLOAD} END,
           origin_tenant_id, origin_event_id
    FROM given
  ), latest AS (
    INSERT INTO ledger.subjects AS known (feed_id, subject, position, occurred_at, estado)
    SELECT DISTINCT ON (1, 2) feed_id, coalesce(document, subject), position, coalesce(occurred_at, moment), upper(estado)
    FROM given WHERE subject IS NOT NULL ORDER BY 1, 2, 4 DESC, position DESC
    ON CONFLICT (feed_id, subject) DO UPDATE
    SET position = excluded.position, occurred_at = excluded.occurred_at, estado = excluded.estado,
        event_id = NULL, type = NULL, data = NULL
    WHERE excluded.occurred_at >= known.occurred_at
  )
  UPDATE ledger.feeds SET position = last_positions[place] + added FROM ${REALMS}
  WHERE added > 0 AND feeds.id = ANY (ARRAY[feed_ids[place]])`;

/** Both feeds are locked, so a feed that is detached from its tenant has the span of every copy that it will ever give. */
const WIDEN_SPANS = `
  INSERT INTO ledger.copy_spans (origin_feed_id, feed_id, origin_tenant_id, first_position, last_position)
  SELECT feed_ids[origin_realm], feed_ids[realm], origin_tenant_id,
         min(last_positions[realm] + rank), max(last_positions[realm] + rank)
  FROM json_to_recordset(new_events) AS given (realm integer, rank integer, origin_realm integer, origin_tenant_id text)
  WHERE origin_realm IS NOT NULL GROUP BY 1, 2, 3
  ON CONFLICT (origin_feed_id, feed_id) DO UPDATE SET last_position = excluded.last_position`;

const DELIVERIES = `
  SELECT feed_ids[realm] AS feed_id, last_positions[realm] + rank AS position, unnest(endpoint_ids) AS endpoint_id, type, size, line
  FROM json_to_recordset(new_deliveries)
    AS given (realm integer, rank integer, type text, size integer, line text, endpoint_ids text[])`;

/** A record that has a row already breaks the primary key, which undoes its second event with the whole transaction. */
const ADD_REDRIVES = addRedrives(`
  SELECT fingerprint, digest, event.*, moment AS redriven_at, event.position <= last_positions[realm] AS was_stored
  FROM json_to_recordset(new_redrives) AS given (fingerprint text, digest text, realm integer, id text), LATERAL (
    SELECT feed_id, id, type, position FROM ledger.events WHERE id = given.id AND feed_id = feed_ids[realm] LIMIT 1
  ) event`);

/**
 * Locks the realms' feeds and stores the events with their deliveries, unless a premise is outdated or a handle belongs
 * to a stored event that the caller did not know of.
 *
 * The payloads are concatenated in one binary parameter, which needs no escaping. The time is read only once the locks
 * are held, so a later position never has an earlier acceptance time. Searching a feed by time relies on that.
 */
export const STORE_EVENTS = routine<StoreAnswer>(
  'ledger.store_events',
  {
    realms: 'json',
    premises: 'json',
    handles: 'json',
    new_events: 'json',
    payloads: 'bytea',
    new_deliveries: 'json',
    has_lines: 'boolean',
    has_copies: 'boolean',
    new_redrives: 'json',
    audit_entries: 'json',
    lock_wait_ms: 'text',
  },
  `DECLARE
     feed_ids bigint[];
     last_positions bigint[];
     moment timestamptz;
     now_ms bigint;
     answer json;
   BEGIN
     PERFORM set_config('lock_timeout', lock_wait_ms, true);
     ${lockFeeds(`SELECT tenant_id, environment FROM ${REALMS}`)};

     ${FIND_OUTDATED} INTO answer;
     IF answer IS NOT NULL THEN RETURN json_build_object('outdated', answer); END IF;

     SELECT array_agg(feed.id ORDER BY place), array_agg(feed.position ORDER BY place) INTO feed_ids, last_positions
     FROM ${REALMS}, LATERAL (
       SELECT id, position FROM ledger.feeds WHERE tenant_id = realm.tenant_id AND environment = realm.environment LIMIT 1
     ) feed;

     IF handles IS NOT NULL THEN
       ${FIND_PRECEDENTS} INTO answer;
       IF answer IS NOT NULL THEN RETURN json_build_object('precedents', answer); END IF;
     END IF;

     moment := date_trunc('milliseconds', clock_timestamp());
     now_ms := extract(epoch FROM moment) * 1000;
     ${ADD_EVENTS};
     IF has_copies THEN ${WIDEN_SPANS}; END IF;
     IF has_lines THEN
       ${lengthenLines(DELIVERIES)};
       ${queueDeliveries(DELIVERIES, 'now_ms')} INTO answer;
     ELSE
       ${queueDeliveries(DELIVERIES, 'now_ms', { hasLines: false })} INTO answer;
     END IF;
     IF new_redrives IS NOT NULL THEN ${ADD_REDRIVES}; END IF;
     IF audit_entries IS NOT NULL THEN ${insertAuditEntries('audit_entries')}; END IF;
     RETURN json_build_object('nowMs', now_ms, 'made', answer);
   END`,
);

/** What intake adds to the ledger's tables. */
export const INTAKE_SCHEMA: Schema = { migrations: [], routines: [STORE_EVENTS] };
