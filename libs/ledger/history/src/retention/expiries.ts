import { TENANTS } from '@aviso/directory';
import { unusedContexts } from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';

const FEEDS_PER_READ = 500;

/** A feed's history from before `cutoff` is no longer wanted in the ledger. */
export interface Expiry {
  readonly feedId: number;
  readonly cutoff: Date;
  /** Whether the cutoff comes from the tenant's own retention, and not from the installation's. */
  readonly isOwnCutoff?: boolean;
}

/** A rejected record could be published twice if its mark went before it did, so marks last a year at least. */
export const oldRedrives = (feedId: string, cutoff: string): string =>
  `ledger.redrives WHERE feed_id = ${feedId} AND redriven_at < least(${cutoff}, now() - interval '1 year')`;

const READ_EXPIRIES = unprepared<Expiry & { hasExpired: boolean }>(
  `SELECT feeds.id::float8 AS "feedId", cutoff, retention_days IS NOT NULL AS "isOwnCutoff",
          coalesce((SELECT accepted_at < cutoff FROM ledger.events WHERE feed_id = feeds.id ORDER BY position LIMIT 1), false)
          OR EXISTS (SELECT FROM ledger.tallies WHERE feed_id = feeds.id AND hour < cutoff - interval '1 hour')
          OR EXISTS (SELECT FROM ${oldRedrives('feeds.id', 'cutoff')})
          OR EXISTS (SELECT FROM ${unusedContexts('feeds.id', 'cutoff')})
          OR EXISTS (SELECT FROM ledger.recoveries WHERE feed_id = feeds.id AND finished_at < cutoff) AS "hasExpired"
   FROM ledger.feeds LEFT JOIN ${TENANTS} tenant ON tenant.id = tenant_id,
     LATERAL (SELECT now() - make_interval(days => coalesce(retention_days, $2))) retention (cutoff)
   WHERE feeds.id > $1 AND tenant_id IS NOT NULL AND legal_hold IS NOT TRUE AND (archive_years IS NOT NULL) = $3
   ORDER BY feeds.id LIMIT ${FEEDS_PER_READ}`,
);

/** Every feed that has something to purge, of the tenants that have an archive or of those that have none. */
export async function* findExpiries(
  session: Session,
  defaultDays: number,
  { isArchived = false } = {},
): AsyncGenerator<Expiry> {
  for (let afterId: number | undefined = 0; afterId !== undefined;) {
    const values: unknown[] = [afterId, defaultDays, isArchived];
    const expiries = await session.run(READ_EXPIRIES, values);
    yield* expiries.filter(({ hasExpired }) => hasExpired);
    afterId = expiries[FEEDS_PER_READ - 1]?.feedId;
  }
}
