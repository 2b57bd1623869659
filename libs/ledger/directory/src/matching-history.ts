import type { Realm } from '@aviso/contracts';
import type { Filter } from '@aviso/patterns';
import { type Session, unprepared } from '@aviso/postgres';

/** What decided, at some time in the past, whether an endpoint got an event. */
export interface PastEndpoint {
  readonly id: string;
  readonly isEnabled: boolean;
  readonly patterns: readonly string[];
  readonly filter: Filter | null;
}

export interface MatchingChange {
  readonly endpointId: string;
  readonly type: 'created' | 'edited' | 'disabled' | 'enabled' | 'deleted';
  readonly recordedAt: Date;
  /** Null if the change left them alone. */
  readonly patterns: string[] | null;
  readonly setsFilter: boolean;
  readonly filter: Filter | null;
}

/** A script can edit an endpoint without end, and one read must not load all that into memory. */
const MOST_CHANGES = 5_000;

const READ_CHANGES = unprepared<MatchingChange>(
  `SELECT endpoint_id AS "endpointId", type, recorded_at AS "recordedAt", events AS patterns,
          filter IS NOT NULL AS "setsFilter", filter
   FROM subscriptions.published_lifetimes endpoint
   JOIN subscriptions.published_matching_changes ON endpoint_id = endpoint.id
   WHERE tenant_id = $1 AND environment = $2 AND coalesce(deleted_at, 'infinity') >= $3 AND recorded_at <= $4
   ORDER BY created_at, endpoint_id, version LIMIT ${MOST_CHANGES + 1}`,
);

/**
 * The changes from which `endpointsAt` can tell a realm's endpoints at any time of the period, or undefined if there are
 * too many. Give it `Database.planned`.
 */
export async function readMatchingHistory(
  session: Session,
  { tenantId, environment }: Realm,
  { from, through }: { from: Date; through: Date },
): Promise<MatchingChange[] | undefined> {
  const changes = await session.run(READ_CHANGES, [tenantId, environment, from, through]);
  return changes.length > MOST_CHANGES ? undefined : changes;
}

/** The endpoints that existed at a time, as they were then. */
export function endpointsAt(history: readonly MatchingChange[], time: Date): PastEndpoint[] {
  const endpoints = new Map<string, PastEndpoint>();
  for (const { endpointId: id, type, recordedAt, patterns, setsFilter, filter } of history) {
    if (recordedAt > time) continue;
    const before = endpoints.get(id) ?? { id, isEnabled: true, patterns: [], filter: null };
    endpoints.set(id, {
      id,
      isEnabled: type === 'edited' ? before.isEnabled : type !== 'disabled',
      patterns: patterns ?? before.patterns,
      filter: setsFilter ? filter : before.filter,
    });
    if (type === 'deleted') endpoints.delete(id);
  }
  return [...endpoints.values()];
}
