/** The attempt that shows why an endpoint is failing. */
export interface LastFailure {
  readonly delivery_id: string;
  readonly status_code: number | null;
  readonly error: string | null;
}

/**
 * A lateral query for the latest failed attempt of the row of `ledger.failing_endpoints` that is called `failing`.
 *
 * An older release does not note which delivery failed. The retries that are due last and the newest failed deliveries are
 * then looked at instead. Attempts that ended well before the failures began are left out, as they went to another URL.
 */
export const LAST_FAILURE = `
  SELECT status_code, json_build_object(
           'delivery_id', 'dlv_' || replace(delivery_id::text, '-', ''), 'status_code', status_code, 'error', error
         ) AS last_failure
  FROM ledger.attempts
  WHERE delivery_id = ANY (CASE WHEN failing.last_delivery_id IS NOT NULL THEN ARRAY[failing.last_delivery_id] ELSE ARRAY(
      (SELECT delivery_id FROM ledger.queue
       WHERE endpoint_id = failing.endpoint_id AND due_at IS NOT NULL ORDER BY due_at DESC LIMIT 10)
      UNION ALL
      SELECT newest.id FROM ledger.routes, LATERAL (
        SELECT id FROM ledger.deliveries WHERE route = routes.id AND reason IS NOT NULL ORDER BY id DESC LIMIT 10
      ) newest
      WHERE routes.feed_id = failing.feed_id AND routes.endpoint_id = failing.endpoint_id
    ) END)
    AND NOT coalesce(succeeded, status_code BETWEEN 200 AND 299, false)
    AND started_at + duration_ms * interval '1 ms' > failing.since - interval '1 minute'
  ORDER BY started_at DESC, number DESC LIMIT 1`;
