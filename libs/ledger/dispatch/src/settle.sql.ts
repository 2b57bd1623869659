import type { Environment, FailureReason } from '@aviso/contracts';
import { ENDPOINTS_FOR_SENDING } from '@aviso/directory';
import { addToTallies, keepContexts, LINE_STEPS, sameKey } from '@aviso/ledger-core';
import { routine, type Schema } from '@aviso/postgres';

/** A delivery that is still pending after its outcome, or has failed. */
export interface Undelivered {
  readonly deliveryUuid: string;
  readonly endpointId: string;
  readonly tenantId: string;
  readonly originTenantId: string | null;
  readonly environment: Environment;
  readonly eventId: string;
  readonly type: string;
  readonly attemptCount: number;
  readonly epoch: number | null;
  /** Null if it is still pending. */
  readonly reason: FailureReason | null;
  readonly waitMs: number;
  readonly nowMs: number;
}

const JUDGED_ROW = sameKey('queue', 'delivery_id', 'judged.feed_id', 'judged.delivery_id');

/**
 * Writes the outcomes in `outcome_rows`, and gives the deliveries that did not end as delivered. The attempts' contexts
 * come as text, which is parsed only if one of them has to be stored.
 *
 * - `held` keeps only the outcomes whose token is still on the queue's row. Writing an outcome twice, or after another
 *   dispatcher has claimed the delivery, therefore changes nothing. `spent` is 1 if an attempt was made.
 * - `judged` lets two things overrule an outcome. If a resend was asked for during the attempt, the delivery is due again
 *   at once. If a retry's endpoint has been disabled or deleted meanwhile, the delivery fails.
 * - `attempted` stores the attempts, and `kept` their contexts. `unsealed` queues their leaves for the log, in one row for
 *   each feed. An attempt and its leaf are thus committed together or not at all.
 * - `closed` takes finished deliveries out of the queue, and `released` gives the others their next due time.
 *   `listed` and `tallied` keep history and the stats in step.
 * - `recovered` and `failing` keep the list of endpoints at which every attempt has failed since some time.
 *
 * A resend does not look at the endpoint here, and leaves that to its own claim. Successes are written outside any
 * transaction, so one must never turn into a failure, which needs a dead letter in the same commit.
 */
const WRITE_OUTCOMES = `
   WITH held AS MATERIALIZED (
     SELECT given.*, pending.*, pending.attempt_count + given.spent AS attempts
     FROM json_to_recordset(outcome_rows) AS given (
       feed_id bigint, delivery_id uuid, token uuid, status text, reason text, wait_ms integer, spent integer,
       started_at_ms float8, duration_ms integer, status_code smallint, error text, excerpt text, epoch integer,
       profile text, signature text, endpoint_version integer, context_id text, body_sha256 text, remote_address text,
       response_headers json, leaf_hash text
     ), LATERAL (
       SELECT endpoint_id, position, attempt_count, resend FROM ledger.queue
       WHERE feed_id = given.feed_id AND delivery_id = given.delivery_id AND claim = given.token FOR UPDATE
     ) pending
   ), judged AS MATERIALIZED (
     SELECT feed_id, delivery_id, endpoint_id, position, attempts, spent, resend, epoch,
            status = 'delivered' AND NOT resend AS delivered,
            CASE WHEN resend THEN 0 ELSE wait_ms END AS wait_ms,
            CASE WHEN resend THEN NULL WHEN status = 'pending' THEN
              CASE (SELECT enabled FROM ${ENDPOINTS_FOR_SENDING} WHERE id = endpoint_id)
                WHEN true THEN NULL WHEN false THEN 'endpoint_disabled' ELSE 'endpoint_deleted' END
            ELSE reason END AS reason
     FROM held
   ), attempted AS (
     INSERT INTO ledger.attempts
       (delivery_id, number, started_at, duration_ms, status_code, error, response_excerpt, profile, signature,
        succeeded, endpoint_version, context_id, body_sha256, remote_address, response_headers)
     SELECT delivery_id, attempts, to_timestamp(started_at_ms / 1000), duration_ms, status_code, error,
            decode(excerpt, 'base64'), profile, signature, status = 'delivered', endpoint_version,
            context_id::uuid, decode(body_sha256, 'base64'), remote_address, response_headers
     FROM held WHERE spent = 1
   ), kept AS (
     ${keepContexts('SELECT feed_id, context_id FROM held WHERE spent = 1', '(SELECT context_rows::jsonb)')}
   ), unsealed AS (
     INSERT INTO ledger.unsealed (feed_id, first_started_at, last_started_at, leaves)
     SELECT feed_id, to_timestamp(min(started_at_ms) / 1000), to_timestamp(max(started_at_ms) / 1000),
            string_agg(uuid_send(delivery_id) || int4send(attempts) || decode(leaf_hash, 'base64'), ''::bytea)
     FROM held WHERE spent = 1 GROUP BY feed_id
   ), closed AS (
     DELETE FROM ledger.queue USING judged
     WHERE (delivered OR reason IS NOT NULL) AND ${JUDGED_ROW}
   ), released AS (
     UPDATE ledger.queue
     SET claim = NULL, resend = false, attempt_count = attempts,
         step = CASE WHEN judged.resend THEN 0 ELSE step + spent END,
         due_at = statement_timestamp() + wait_ms * interval '1 ms'
     FROM judged
     WHERE NOT delivered AND reason IS NULL AND ${JUDGED_ROW}
   ), listed AS (
     UPDATE ledger.deliveries
     SET attempt_count = attempts, reason = judged.reason,
         status = CASE WHEN delivered THEN 'delivered' WHEN judged.reason IS NULL THEN 'pending' ELSE 'failed' END,
         closed_at = CASE WHEN delivered OR judged.reason IS NOT NULL THEN statement_timestamp() END
     FROM judged WHERE ${sameKey('deliveries', 'id', 'judged.feed_id', 'judged.delivery_id')}
   ), tallied AS (
     ${addToTallies(
       `SELECT feed_id, delivery_id, endpoint_id, delivered::integer, (reason IS NOT NULL)::integer
        FROM judged WHERE delivered OR reason IS NOT NULL`,
       `SELECT feed_id, started_at_ms, endpoint_id, status <> 'delivered', duration_ms, epoch FROM held WHERE spent = 1`,
     )}
   ), health AS MATERIALIZED (
     SELECT endpoint_id, max(feed_id) AS feed_id, max(epoch) AS epoch, count(*) AS failures,
            bool_or(status = 'delivered') AS answered, (array_agg(delivery_id))[count(*)] AS last_delivery_id
     FROM held WHERE spent = 1 GROUP BY endpoint_id
   ), recovered AS (
     DELETE FROM ledger.failing_endpoints WHERE endpoint_id = ANY (ARRAY(SELECT endpoint_id FROM health WHERE answered))
   ), failing AS (
     INSERT INTO ledger.failing_endpoints AS known (endpoint_id, feed_id, epoch, failures, since, last_failed_at, last_delivery_id)
     SELECT endpoint_id, feed_id, epoch, failures, now(), now(), last_delivery_id FROM health
     WHERE NOT answered AND (SELECT true FROM ${ENDPOINTS_FOR_SENDING} WHERE id = health.endpoint_id) ORDER BY endpoint_id
     ON CONFLICT (endpoint_id) DO UPDATE
     SET epoch = excluded.epoch, last_failed_at = now(), last_delivery_id = excluded.last_delivery_id,
         since = CASE WHEN known.epoch = excluded.epoch THEN known.since ELSE now() END,
         failures = CASE WHEN known.epoch = excluded.epoch THEN known.failures ELSE 0 END + excluded.failures
   )
   SELECT coalesce(json_agg(each_one), '[]'), bool_or(reason IS NULL) FROM (
     SELECT delivery_id AS "deliveryUuid", endpoint_id AS "endpointId", tenant_id AS "tenantId", environment,
            event.id AS "eventId", event.type, event.origin_tenant_id AS "originTenantId",
            attempts AS "attemptCount", epoch, reason, wait_ms AS "waitMs",
            ceil(date_part('epoch', statement_timestamp()) * 1000) AS "nowMs"
     FROM judged,
       LATERAL (SELECT tenant_id, environment FROM ledger.feeds WHERE id = judged.feed_id LIMIT 1) feed,
       LATERAL (SELECT id, type, origin_tenant_id FROM ledger.events
                WHERE feed_id = judged.feed_id AND position = judged.position LIMIT 1) event
     WHERE NOT delivered AND tenant_id IS NOT NULL
   ) each_one`;

/**
 * Writes outcomes under the locks of their lines, and leaves each line with a head. As one routine it takes one round trip,
 * which is what an ordered endpoint waits for between two attempts.
 *
 * `aviso.queues_leaves` turns off the trigger that queues the attempts of earlier releases, which would queue these again.
 */
export const SETTLE = routine<Undelivered[]>(
  'ledger.settle',
  { given_lines: 'json', outcome_rows: 'json', context_rows: 'text', lock_wait_ms: 'text' },
  `DECLARE
     undelivered json;
     has_pending boolean;
     locked_count bigint;
   BEGIN
     PERFORM set_config('lock_timeout', lock_wait_ms, true), set_config('aviso.queues_leaves', 'on', true);
     IF given_lines IS NOT NULL THEN ${LINE_STEPS.lock} INTO locked_count; END IF;
     ${WRITE_OUTCOMES} INTO undelivered, has_pending;
     IF given_lines IS NOT NULL AND has_pending THEN ${LINE_STEPS.demote}; END IF;
     IF given_lines IS NOT NULL THEN ${LINE_STEPS.promote}; END IF;
     RETURN undelivered;
   END`,
);

/** What dispatching adds to the ledger's tables. */
export const DISPATCH_SCHEMA: Schema = { migrations: [], routines: [SETTLE] };
