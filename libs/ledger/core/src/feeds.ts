import type { Realm } from '@aviso/contracts';
import { type Session, statement, type Transaction } from '@aviso/postgres';

/** A `silent` event only records its subject's state, and a `test` goes to one endpoint. Readers of a feed see neither. */
export type EventKind = 'published' | 'silent' | 'test';

/** A realm's events in the order accepted. `position` is that of the last one. */
export interface Feed extends Realm {
  readonly id: number;
  readonly position: number;
}

/**
 * SQL that locks the feeds of the realms that the query `realms` gives, and makes those that are new. It locks in sorted
 * order, so that two batches never deadlock. An `ON CONFLICT` update locks its row even when its condition is false, so
 * `WHERE false` takes the lock without writing anything.
 */
export function lockFeeds(realms: string): string {
  return `
    INSERT INTO ledger.feeds AS feed (tenant_id, environment)
    SELECT * FROM (${realms}) realm ORDER BY 1, 2
    ON CONFLICT (tenant_id, environment) DO UPDATE SET position = feed.position WHERE false`;
}

const LOCK_FEED = statement('lock-feed', lockFeeds('SELECT $1::text, $2::text'));

const FIND_FEED = statement<{ id: number; position: number }>(
  'find-feed',
  'SELECT id::float8, position::float8 FROM ledger.feeds WHERE tenant_id = $1 AND environment = $2',
);

/** It locks the feeds in the same order as `lockFeeds`, so it cannot deadlock with intake. */
const DETACH_FEEDS = statement<{ id: number }>(
  'detach-feeds',
  `UPDATE ledger.feeds SET tenant_id = NULL
   WHERE id = ANY (ARRAY(SELECT id FROM ledger.feeds WHERE tenant_id = $1 ORDER BY environment FOR UPDATE))
   RETURNING id::float8`,
);

const LOCK_HISTORY = statement(
  'lock-history',
  `SELECT pg_advisory_xact_lock(hashtextextended('ledger.history', $1))`,
);

export async function findFeed(
  session: Session,
  { tenantId, environment }: Realm,
): Promise<Feed | undefined> {
  const [row] = await session.run(FIND_FEED, [tenantId, environment]);
  return row && { ...row, tenantId, environment };
}

/** Cuts a tenant off from all that the ledger holds of it, at once, and gives its feeds' ids. Its next event starts a new feed. */
export async function detachFeeds(session: Session, tenantId: string): Promise<number[]> {
  return (await session.run(DETACH_FEEDS, [tenantId])).map(({ id }) => id);
}

/**
 * Resends, recoveries and the purge take this lock on a feed, so that one never reopens a delivery whose event another is
 * removing. Take it before any row's lock. Intake and dispatch never take it, and so never wait for it.
 */
export async function lockHistory(transaction: Transaction, feedId: number): Promise<void> {
  await transaction.run(LOCK_HISTORY, [feedId]);
}

/** Finds a realm's feed, or makes it if the realm has had no event yet. Only making it takes the lock that intake uses. */
export async function openFeed(session: Session, realm: Realm): Promise<Feed> {
  const found = await findFeed(session, realm);
  if (found) return found;
  await session.run(LOCK_FEED, [realm.tenantId, realm.environment]);
  return (await findFeed(session, realm)) as Feed;
}
