import { ENDPOINTS_FOR_SENDING } from '@aviso/directory';
import { sameKey, storedPayloadOf } from '@aviso/ledger-core';
import { statement } from '@aviso/postgres';

/** A claim tells its lane of deliveries that fall due within this time. Later ones are announced by a retry topic. */
export const LOOKAHEAD_MS = 3_000;
/** A claim lasts this much longer than its attempt may take, which leaves time to write the outcome. */
export const CLAIM_MARGIN_MS = 10_000;
/** A lane with a rate limit spreads each second's attempts over at least this many groups, so that they come evenly. */
export const GROUPS_PER_SECOND = 20;

/**
 * No claim lasts this long, since an attempt takes a minute at most. The bound lets the count of an endpoint's claims
 * skip its retries, which wait further ahead in the same index.
 */
const LONGER_THAN_ANY_CLAIM = `interval '2 minutes'`;

const ALLOWED_SLOTS = `greatest(0, least(
  given.slots,
  ceil(rate_limit * greatest($3::integer, ${1000 / GROUPS_PER_SECOND}) / 1000::float8),
  CASE WHEN max_concurrency IS NOT NULL THEN max_concurrency - (
    SELECT count(*) FROM ledger.queue
    WHERE endpoint_id = given."endpointId" AND claim IS NOT NULL AND due_at > now() AND due_at < now() + ${LONGER_THAN_ANY_CLAIM}
  ) END
))`;

/** A grant's row has the first two, and a delivery's row the others. */
interface ClaimRow {
  readonly summary: object | null;
  readonly endpoint: string | null;
  readonly delivery: object | null;
  readonly data: Buffer | null;
}

/**
 * Claims due deliveries for many endpoints at once. `$1` is the grants as JSON, `$2` is the token of the claims, and
 * `$3` is how many milliseconds' worth of attempts an endpoint with a rate limit may claim, if that is more than one group.
 *
 * - `target` reads each endpoint, whose grant is cut down to what its rate limit and its limit on concurrency allow. The
 *   latter counts every claim that has not lapsed, including those of a dispatcher that owned the endpoint before.
 * - `picked` locks the deliveries that have been due longest, as far as the grant's slots and bytes reach. Ordering needs
 *   nothing here: in a line only the head has a due time, so the deliveries behind it are never found.
 * - `claimed` gives them the token, and moves their due time to when the claim lapses. If this dispatcher dies, they
 *   simply fall due again. It clears `resend`, because the attempt that follows is the one that a resend asked for.
 * - The result has a `summary` row for each grant, and then a row for each delivery. A summary names the next delivery
 *   that is due. The statement still sees the old due times of those that it picked, and skips them with `OFFSET`.
 *
 * Each endpoint is read in the same snapshot as its deliveries, so no cache has to learn of a new URL or secret.
 *
 * The payloads come in this result too. If a dispatcher freezes while it reads them, PostgreSQL ends its session after
 * about 10 s and the claim is undone. Claiming first and reading afterwards would leave a committed claim, which would
 * take longer than that to lapse. Of the deliveries of one event, only the first has its payload.
 */
export const CLAIM = statement<ClaimRow>(
  'claim',
  `WITH granted AS MATERIALIZED (
     SELECT given."endpointId" AS endpoint_id, target.endpoint, earliest.due_at AS earliest, picked.*,
            now() + make_interval(secs => coalesce(timeout_seconds, 0) + ${CLAIM_MARGIN_MS / 1000}) AS lapses_at
     FROM json_to_recordset($1) AS given ("endpointId" text, slots integer, bytes integer, "dueFromMs" float8)
     CROSS JOIN LATERAL (
       SELECT least(now(), (
         SELECT due_at FROM ledger.queue
         WHERE endpoint_id = given."endpointId" AND due_at <= now()
           AND due_at >= coalesce(to_timestamp(given."dueFromMs" / 1000), '-infinity')
         ORDER BY due_at LIMIT 1
       )) AS due_at OFFSET 0
     ) earliest
     LEFT JOIN LATERAL (
       SELECT to_json(found)::text AS endpoint, timeout_seconds, rate_limit, max_concurrency
       FROM ${ENDPOINTS_FOR_SENDING} found WHERE id = given."endpointId" LIMIT 1
     ) target ON true
     CROSS JOIN LATERAL (
       SELECT count(*), array_agg(feed_id) AS feed_ids, array_agg(delivery_id) AS delivery_ids FROM (
         SELECT *, sum(size) OVER (ROWS UNBOUNDED PRECEDING) AS bytes_so_far FROM (
           SELECT feed_id, delivery_id, size FROM ledger.queue
           WHERE endpoint_id = given."endpointId" AND due_at BETWEEN earliest.due_at AND now()
           ORDER BY due_at LIMIT ${ALLOWED_SLOTS} FOR UPDATE SKIP LOCKED
         ) oldest
       ) due WHERE bytes_so_far <= given.bytes
     ) picked
   ), claimed AS (
     UPDATE ledger.queue SET claim = $2, due_at = picked.lapses_at, resend = false
     FROM (SELECT unnest(feed_ids) AS feed_id, unnest(delivery_ids) AS delivery_id, lapses_at FROM granted) picked
     WHERE ${sameKey('queue', 'delivery_id', 'picked.feed_id', 'picked.delivery_id')}
     RETURNING queue.feed_id, position, queue.delivery_id, endpoint_id, line, attempt_count, step, sequence, size
   )
   SELECT json_build_object(
            'endpointId', endpoint_id, 'earliestMs', floor(date_part('epoch', earliest) * 1000)::bigint,
            'nextDueInMs', date_part('epoch', next.due_at - now()) * 1000, 'nextBytes', next.size
          ) AS summary, endpoint, NULL::json AS delivery, NULL::bytea AS data
   FROM granted LEFT JOIN LATERAL (
     SELECT due_at, size FROM ledger.queue
     WHERE endpoint_id = granted.endpoint_id AND due_at BETWEEN granted.earliest AND now() + interval '${LOOKAHEAD_MS} ms'
     ORDER BY due_at OFFSET granted.count LIMIT 1
   ) next ON true
   UNION ALL
   SELECT NULL, NULL, (SELECT to_json(delivery) FROM (
            SELECT feed_id AS "feedId", delivery_id AS "deliveryUuid", endpoint_id AS "endpointId", line, size,
                   attempt_count + 1 AS "attemptNumber", step AS "waitsUsed", sequence, event.id AS "eventId", event.type,
                   feed.tenant_id AS "tenantId", feed.environment, event.subject, event.traceparent,
                   event.origin_tenant_id AS "originTenantId",
                   (date_part('epoch', event.occurred_at) * 1000)::bigint AS "occurredAtMs",
                   (date_part('epoch', event.accepted_at) * 1000)::bigint AS "acceptedAtMs"
          ) delivery), CASE WHEN place = 1 THEN event.data END
   FROM (SELECT *, row_number() OVER (PARTITION BY feed_id, position) AS place FROM claimed) claimed,
     LATERAL (SELECT id, type, subject, occurred_at, accepted_at, traceparent, origin_tenant_id, ${storedPayloadOf('events')} AS data
              FROM ledger.events WHERE feed_id = claimed.feed_id AND position = claimed.position LIMIT 1) event,
     LATERAL (SELECT tenant_id, environment FROM ledger.feeds WHERE id = claimed.feed_id LIMIT 1) feed`,
);
