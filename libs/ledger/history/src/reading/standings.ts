import { ENDPOINTS_FOR_DISPLAY } from '@aviso/directory';
import { type Session, unprepared } from '@aviso/postgres';
import type { DeliveryStatus } from './delivery-filter';
import { LAST_FAILURE, type LastFailure } from './last-failure.sql';

export const RECENT_DELIVERIES = 20;

/** How an endpoint's attempts are going now, whatever period is being counted. */
export interface Standing {
  readonly endpointId: string;
  readonly epoch: number;
  /** Whether its last attempt failed, but before it got its present URL or was enabled again. */
  readonly failedInEarlierEpoch: boolean;
  /** This and the fields after it are null unless the last attempt failed in the present epoch. */
  readonly failingSince: Date | null;
  readonly lastFailure: LastFailure | null;
  /** The statuses of its latest deliveries, newest first. They tell one refused event from an outage. */
  readonly recent: DeliveryStatus[] | null;
}

const READ_STANDINGS = unprepared<Standing>(
  `SELECT endpoint.id AS "endpointId", endpoint.epoch, failing.since AS "failingSince", last_failure AS "lastFailure",
          EXISTS (SELECT FROM ledger.failing_endpoints WHERE endpoint_id = endpoint.id AND epoch <> endpoint.epoch)
            AS "failedInEarlierEpoch",
          CASE WHEN failing.since IS NOT NULL THEN ARRAY(
            SELECT status FROM ledger.routes, LATERAL (
              SELECT id, status FROM ledger.deliveries WHERE route = routes.id ORDER BY id DESC LIMIT ${RECENT_DELIVERIES}
            ) newest
            WHERE routes.feed_id = failing.feed_id AND routes.endpoint_id = endpoint.id
            ORDER BY newest.id DESC LIMIT ${RECENT_DELIVERIES}
          ) END AS recent
   FROM ${ENDPOINTS_FOR_DISPLAY} endpoint
   LEFT JOIN ledger.failing_endpoints failing ON endpoint_id = endpoint.id AND failing.epoch = endpoint.epoch
   LEFT JOIN LATERAL (${LAST_FAILURE}) cause ON true
   WHERE endpoint.id = ANY ($1)`,
);

/** The standing of each of these endpoints, by its id. Those that have been deleted are left out. */
export async function readStandings(
  session: Session,
  endpointIds: readonly string[],
): Promise<Map<string, Standing>> {
  const standings = await session.run(READ_STANDINGS, [endpointIds]);
  return new Map(standings.map((standing) => [standing.endpointId, standing]));
}
