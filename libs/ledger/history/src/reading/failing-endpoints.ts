import type { Environment } from '@aviso/contracts';
import { NAMED_ENDPOINTS } from '@aviso/directory';
import { type Session, unprepared } from '@aviso/postgres';
import { LAST_FAILURE, type LastFailure } from './last-failure.sql';

export const FAILURE_CAUSES = ['3xx', '4xx', '5xx', 'no_answer'] as const;
export type FailureCause = (typeof FAILURE_CAUSES)[number];

/** An endpoint at whose present URL every attempt has failed, since some time. */
export interface FailingEndpoint {
  readonly endpoint_id: string;
  readonly endpoint_name: string;
  readonly tenant_id: string;
  readonly tenant_name: string | null;
  readonly environment: Environment;
  readonly url: string;
  readonly status: 'enabled' | 'disabled';
  readonly failing_since: Date;
  readonly last_failed_at: Date;
  readonly failed_attempts: number;
  readonly last_failure: LastFailure | null;
}

export interface FailingFilter {
  readonly environment?: Environment;
  readonly status?: FailingEndpoint['status'];
  readonly tenantId?: string;
  readonly cause?: FailureCause;
}

/** The shape of an endpoint's place in the list: its environment, when it began to fail in milliseconds, and its id. */
export const FAILING_PLACE = /^(live|test) \d{1,14} [\w-]{1,64}$/;

export function placeOfFailing({ environment, failing_since, endpoint_id }: FailingEndpoint): string {
  return `${environment} ${failing_since.getTime()} ${endpoint_id}`;
}

/** Further failures change no part of the order, so an endpoint does not move between pages while they are read. */
const LIST_FAILING = unprepared<FailingEndpoint>(
  `SELECT endpoint_id, name AS endpoint_name, tenant_id, tenant_name, environment, url, status,
          to_timestamp(-recency / 1000.0) AS failing_since, last_failed_at, failures::float8 AS failed_attempts, last_failure
   FROM (
     SELECT known.*, name, tenant_id, tenant_name, environment, url, status, is_test, recency
     FROM ledger.failing_endpoints known JOIN ${NAMED_ENDPOINTS} endpoint ON id = endpoint_id AND endpoint.epoch = known.epoch,
       LATERAL (
         SELECT CASE WHEN disabled_reason IS NULL THEN 'enabled' ELSE 'disabled' END AS status,
                environment = 'test' AS is_test, -floor(extract(epoch FROM since) * 1000)::bigint AS recency
       ) derived
     WHERE ($1::text IS NULL OR (is_test, recency, endpoint_id) > ($1 = 'test', -$2::bigint, $3))
       AND ($4::text IS NULL OR environment = $4) AND ($5::text IS NULL OR status = $5) AND ($6::text IS NULL OR tenant_id = $6)
     ORDER BY is_test, recency, endpoint_id
   ) failing LEFT JOIN LATERAL (${LAST_FAILURE}) cause ON true
   WHERE $7::text IS NULL OR (last_failure IS NOT NULL AND $7 = coalesce(status_code / 100 || 'xx', 'no_answer'))
   ORDER BY is_test, recency, endpoint_id LIMIT $8`,
);

/** The failing endpoints of all tenants after a place in the list. Live ones come first, and then the newest outages. */
export function listFailingEndpoints(
  session: Session,
  { environment, status, tenantId, cause }: FailingFilter,
  afterPlace: string | undefined,
  limit: number,
): Promise<FailingEndpoint[]> {
  const after = afterPlace?.split(' ') ?? [null, null, null];
  return session.run(LIST_FAILING, [...after, environment, status, tenantId, cause, limit]);
}
