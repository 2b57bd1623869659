import type { AttemptContext, AttemptFacts } from '@aviso/evidence';

/** An attempt with all that its entry and its request are written from, besides the event's data. */
export interface StoredAttempt extends AttemptFacts {
  /** Null if an earlier release made the attempt. */
  readonly context: AttemptContext | null;
}

/** Joins the context to a query that has `ledger.attempts attempt` and `ledger.deliveries delivery`. */
export const JOIN_CONTEXT = `
  LEFT JOIN LATERAL (
    SELECT * FROM ledger.contexts WHERE feed_id = delivery.feed_id AND id = attempt.context_id LIMIT 1
  ) context ON true`;

/** An earlier release did not record success, and counted only a 2xx as one. */
export const SUCCEEDED = 'coalesce(attempt.succeeded, attempt.status_code BETWEEN 200 AND 299, false)';

/**
 * The columns of an `AttemptFacts`, for a query that has `attempt`, `delivery`, `ledger.events event` and `JOIN_CONTEXT`.
 * Leaves were hashed from these values, so whoever writes an entry reads it with this, and none of them may ever change.
 */
export const ATTEMPT_FACTS = `
  'dlv_' || replace(attempt.delivery_id::text, '-', '') AS "deliveryId", attempt.number,
  event.id AS "eventId", event.type, event.subject, event.origin_tenant_id AS "originTenantId",
  delivery.endpoint_id AS "endpointId",
  round(date_part('epoch', attempt.started_at) * 1000) AS "startedAtMs", attempt.duration_ms AS "durationMs",
  context.url, attempt.remote_address AS "remoteAddress", attempt.body_sha256 AS "bodySha256",
  attempt.profile, attempt.signature, ${SUCCEEDED} AS succeeded, attempt.status_code AS "statusCode", attempt.error,
  attempt.response_headers AS "responseHeaders", attempt.response_excerpt AS "responseExcerpt"`;

/** The columns of a `StoredAttempt`, for the same query. */
export const STORED_ATTEMPT = `${ATTEMPT_FACTS},
  CASE WHEN context.id IS NOT NULL THEN json_build_object(
    'url', context.url, 'profileJson', context.profile_json, 'templateJson', context.template_json, 'chat', context.chat
  ) END AS context`;
