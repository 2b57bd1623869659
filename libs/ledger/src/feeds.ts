import { type Environment, type Realm, realmKey } from '@aviso/contracts';
import { type Session, statement } from '@aviso/database';

/** A realm's events in the order accepted. `position` is that of the last one. */
export interface Feed extends Realm {
  readonly id: number;
  readonly position: number;
}

export interface LockedFeeds {
  readonly of: (realm: Realm) => Feed;
  /** PostgreSQL's clock once the locks were held, so that it rises with position. */
  readonly nowMs: number;
}

/** Locks in sorted order, so that two batches never deadlock. The update changes nothing: it takes the lock. */
const LOCK_FEEDS = statement<{
  id: number;
  position: number;
  tenantId: string;
  environment: Environment;
  nowMs: number;
}>(
  'lock-feeds',
  `INSERT INTO ledger.feeds AS feed (tenant_id, environment)
   SELECT * FROM unnest($1::text[], $2::text[]) ORDER BY 1, 2
   ON CONFLICT (tenant_id, environment) DO UPDATE SET position = feed.position
   RETURNING id::float8, position::float8, tenant_id AS "tenantId", environment,
             floor(extract(epoch FROM clock_timestamp()) * 1000)::float8 AS "nowMs"`,
);

const FIND_FEED = statement<{ id: number; position: number }>(
  'find-feed',
  'SELECT id::float8, position::float8 FROM ledger.feeds WHERE tenant_id = $1 AND environment = $2',
);

/** Locks in the same order as `LOCK_FEEDS`. */
const DETACH_FEEDS = statement(
  'detach-feeds',
  `UPDATE ledger.feeds SET tenant_id = NULL
   WHERE id = ANY (ARRAY(SELECT id FROM ledger.feeds WHERE tenant_id = $1 ORDER BY environment FOR UPDATE))`,
);

const LOCK_HISTORY = statement(
  'lock-history',
  `SELECT pg_advisory_xact_lock(hashtextextended('ledger.history', $1))`,
);

/** Takes each of these distinct realms' feeds for the rest of the transaction, making those that are new. */
export async function lockFeeds(session: Session, realms: readonly Realm[]): Promise<LockedFeeds> {
  const rows = await session.run(LOCK_FEEDS, [
    realms.map((realm) => realm.tenantId),
    realms.map((realm) => realm.environment),
  ]);
  const feeds = new Map<string, Feed>(rows.map((row) => [realmKey(row), row]));
  return { of: (realm) => feeds.get(realmKey(realm)) as Feed, nowMs: rows.at(-1)?.nowMs ?? 0 };
}

export async function findFeed(
  session: Session,
  { tenantId, environment }: Realm,
): Promise<Feed | undefined> {
  const [row] = await session.run(FIND_FEED, [tenantId, environment]);
  return row && { ...row, tenantId, environment };
}

/** Cuts a tenant off from all that the ledger holds of it, at once. Its next event starts a new feed. */
export async function detachFeeds(session: Session, tenantId: string): Promise<void> {
  await session.run(DETACH_FEEDS, [tenantId]);
}

/**
 * Resends, recoveries and the purge take turns at a feed, so that none reopens a delivery whose event another is
 * removing. It comes before any other lock. Intake and dispatch never wait for it.
 */
export async function lockHistory(session: Session, feedId: number): Promise<void> {
  await session.run(LOCK_HISTORY, [feedId]);
}

/** A realm's feed, made now if it has had no event yet. Only then does it take intake's lock. */
export async function openFeed(session: Session, realm: Realm): Promise<Feed> {
  return (await findFeed(session, realm)) ?? (await lockFeeds(session, [realm])).of(realm);
}
