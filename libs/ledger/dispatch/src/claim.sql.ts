import { ENDPOINTS_FOR_SENDING } from '@aviso/directory';
import { sameKey } from '@aviso/ledger-core';
import { statement } from '@aviso/postgres';

/** A claim tells its lane of deliveries that fall due within this time. Later ones are announced by a retry topic. */
export const LOOKAHEAD_MS = 3_000;
/** A claim lasts this much longer than its attempt may take, which leaves time to write the outcome. */
export const CLAIM_MARGIN_MS = 10_000;
/** A lane with a rate limit spreads each second's attempts over at least this many claims, so that they come evenly. */
export const CLAIMS_PER_SECOND = 20;

/**
 * No claim lasts this long, since an attempt takes a minute at most. The bound lets the count of an endpoint's claims
 * skip its retries, which wait further ahead in the same index.
 */
const LONGER_THAN_ANY_CLAIM = `interval '2 minutes'`;

/**
 * Claims due deliveries for many endpoints at once. `$1` is the grants as JSON, and `$2` is the token of the claims.
 *
 * - `granted` reads each endpoint, and cuts its grant down to what its rate limit and its limit on concurrency allow. The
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
 * take longer than that to lapse.
 */
export const CLAIM = statement<{ summary: object | null; delivery: object | null; data: Buffer }>(
  'claim',
  `WITH granted AS MATERIALIZED (
     SELECT given."endpointId" AS endpoint_id, given.bytes, target.endpoint, earliest.due_at AS earliest,
            now() + make_interval(secs => coalesce(timeout_seconds, 0) + ${CLAIM_MARGIN_MS / 1000}) AS lapses_at,
            greatest(0, least(
              given.slots,
              ceil(rate_limit / ${CLAIMS_PER_SECOND}.0),
              CASE WHEN max_concurrency IS NOT NULL THEN max_concurrency - (
                SELECT count(*) FROM ledger.queue
                WHERE endpoint_id = given."endpointId" AND claim IS NOT NULL
                  AND due_at > now() AND due_at < now() + ${LONGER_THAN_ANY_CLAIM}
              ) END
            )) AS slots
     FROM json_to_recordset($1) AS given ("endpointId" text, slots integer, bytes integer, "dueFromMs" float8)
     CROSS JOIN LATERAL (
       SELECT least(now(), (
         SELECT due_at FROM ledger.queue
         WHERE endpoint_id = given."endpointId" AND due_at <= now()
           AND due_at >= coalesce(to_timestamp(given."dueFromMs" / 1000), '-infinity')
         ORDER BY due_at LIMIT 1
       )) AS due_at
     ) earliest
     LEFT JOIN LATERAL (
       SELECT to_json(found) AS endpoint, timeout_seconds, rate_limit, max_concurrency
       FROM ${ENDPOINTS_FOR_SENDING} found WHERE id = given."endpointId" LIMIT 1
     ) target ON true
   ), picked AS MATERIALIZED (
     SELECT due.*, granted.endpoint_id, granted.lapses_at FROM granted, LATERAL (
       SELECT *, sum(size) OVER (ROWS UNBOUNDED PRECEDING) AS bytes_so_far FROM (
         SELECT feed_id, delivery_id, size FROM ledger.queue
         WHERE endpoint_id = granted.endpoint_id AND due_at BETWEEN granted.earliest AND now()
         ORDER BY due_at LIMIT granted.slots FOR UPDATE SKIP LOCKED
       ) oldest
     ) due
     WHERE bytes_so_far <= granted.bytes
   ), claimed AS (
     UPDATE ledger.queue SET claim = $2, due_at = picked.lapses_at, resend = false FROM picked
     WHERE ${sameKey('queue', 'delivery_id', 'picked.feed_id', 'picked.delivery_id')}
     RETURNING queue.*
   )
   SELECT json_build_object(
            'endpointId', endpoint_id, 'endpoint', endpoint,
            'earliestMs', floor(date_part('epoch', earliest) * 1000),
            'nextDueInMs', extract(epoch FROM next.due_at - now()) * 1000, 'nextBytes', next.size
          ) AS summary, NULL::json AS delivery, NULL::bytea AS data
   FROM granted LEFT JOIN LATERAL (
     SELECT due_at, size FROM ledger.queue
     WHERE endpoint_id = granted.endpoint_id AND due_at BETWEEN granted.earliest AND now() + interval '${LOOKAHEAD_MS} ms'
     ORDER BY due_at OFFSET (SELECT count(*) FROM picked WHERE endpoint_id = granted.endpoint_id) LIMIT 1
   ) next ON true
   UNION ALL
   SELECT NULL, (SELECT to_json(delivery) FROM (
            SELECT claim AS token, feed_id AS "feedId", delivery_id AS "deliveryUuid", endpoint_id AS "endpointId", line,
                   attempt_count + 1 AS "attemptNumber", step AS "waitsUsed", sequence, event.id AS "eventId", event.type,
                   feed.tenant_id AS "tenantId", feed.environment, event.subject, event.traceparent,
                   event.origin_tenant_id AS "originTenantId",
                   round(date_part('epoch', event.occurred_at) * 1000) AS "occurredAtMs",
                   round(date_part('epoch', event.accepted_at) * 1000) AS "acceptedAtMs"
          ) delivery), event.data
   FROM claimed,
     LATERAL (SELECT id, type, subject, occurred_at, accepted_at, traceparent, origin_tenant_id, data FROM ledger.events
              WHERE feed_id = claimed.feed_id AND position = claimed.position LIMIT 1) event,
     LATERAL (SELECT tenant_id, environment FROM ledger.feeds WHERE id = claimed.feed_id LIMIT 1) feed`,
);
