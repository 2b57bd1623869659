import type { Realm } from '@aviso/contracts';
import type { Filter } from '@aviso/patterns';
import { type Session, unprepared } from '@aviso/postgres';

/** A change that bears on which events get a delivery. An `edited` one changed the patterns or the filter. */
export interface InterestChange {
  readonly type: 'created' | 'edited' | 'enabled' | 'disabled';
  readonly atMs: number;
}

/** Which events an endpoint wants, whether or not it is enabled. */
export interface Interest {
  readonly id: string;
  readonly patterns: readonly string[];
  readonly filter: Filter | null;
  readonly enabled: boolean;
  readonly createdAt: Date;
  /** Only the latest few, the newest first. */
  readonly changes: readonly InterestChange[];
}

const READ_INTERESTS = unprepared<Interest>(
  `SELECT id, events AS patterns, filter, enabled, created_at AS "createdAt", (
            SELECT coalesce(json_agg(json_build_object('type', type, 'atMs', extract(epoch FROM recorded_at) * 1000)
                                     ORDER BY version DESC), '[]')
            FROM (SELECT * FROM subscriptions.published_matching_changes
                  WHERE endpoint_id = endpoint.id ORDER BY version DESC LIMIT 20) latest
          ) AS changes
   FROM subscriptions.published_interests endpoint WHERE tenant_id = $1 AND environment = $2 ORDER BY created_at, id`,
);

/** All of a realm's endpoints, the oldest first. */
export function readInterests(session: Session, { tenantId, environment }: Realm): Promise<Interest[]> {
  return session.run(READ_INTERESTS, [tenantId, environment]);
}
