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

/**
 * No index finds one endpoint's routes, so the feed's are read once for all. The latest deliveries can only be on the
 * routes that were used last, and the other routes cost one row each.
 */
const READ_STANDINGS = unprepared<Standing>(
  `WITH used AS (
     SELECT endpoint_id, id AS route, row_number() OVER (PARTITION BY endpoint_id ORDER BY last_id DESC) AS place
     FROM ledger.routes, LATERAL (SELECT id FROM ledger.deliveries WHERE route = routes.id ORDER BY id DESC LIMIT 1) last (last_id)
     WHERE feed_id = $1 AND endpoint_id = ANY (ARRAY(SELECT endpoint_id FROM ledger.failing_endpoints WHERE endpoint_id = ANY ($2)))
   ), latest AS MATERIALIZED (
     SELECT endpoint_id, (array_agg(status ORDER BY id DESC))[:${RECENT_DELIVERIES}] AS statuses FROM used, LATERAL (
       SELECT id, status FROM ledger.deliveries WHERE route = used.route ORDER BY id DESC LIMIT ${RECENT_DELIVERIES}
     ) newest
     WHERE place <= ${RECENT_DELIVERIES} GROUP BY endpoint_id
   )
   SELECT endpoint.id AS "endpointId", endpoint.epoch, failing.since AS "failingSince", last_failure AS "lastFailure",
          EXISTS (SELECT FROM ledger.failing_endpoints WHERE endpoint_id = endpoint.id AND epoch <> endpoint.epoch)
            AS "failedInEarlierEpoch",
          (SELECT statuses FROM latest WHERE endpoint_id = failing.endpoint_id) AS recent
   FROM ${ENDPOINTS_FOR_DISPLAY} endpoint
   LEFT JOIN ledger.failing_endpoints failing ON endpoint_id = endpoint.id AND failing.epoch = endpoint.epoch
   LEFT JOIN LATERAL (${LAST_FAILURE}) cause ON true
   WHERE endpoint.id = ANY ($2)`,
);

/** The standing of each of these endpoints of a feed, by its id. Those that have been deleted are left out. */
export async function readStandings(
  session: Session,
  feedId: number,
  endpointIds: readonly string[],
): Promise<Map<string, Standing>> {
  const standings = await session.run(READ_STANDINGS, [feedId, endpointIds]);
  return new Map(standings.map((standing) => [standing.endpointId, standing]));
}
