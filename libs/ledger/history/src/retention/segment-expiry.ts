import { TENANTS } from '@aviso/directory';
import { type Database, unprepared } from '@aviso/postgres';
import { type Task, tryStep } from '../setbacks';
import { advanceHorizon } from './horizons';
import { lockPolicy } from './policy';

const CHUNK = 500;

/**
 * Common table expressions that take some of the segments of feed `$1` out of the index, as `released`. Nothing reads them
 * from then on, and their objects wait in `loose_objects` until the store has removed them.
 */
function releaseSegments(condition: string): string {
  return `
    released AS (
      DELETE FROM ledger.segments WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM ledger.segments WHERE feed_id = $1 AND ${condition} LIMIT ${CHUNK}
      ))
      RETURNING key
    ), loosened AS (
      INSERT INTO ledger.loose_objects (key, state, remove_at) SELECT key, 'unwanted', now() FROM released
    )`;
}

/** Releases some segments of feed `$1`, whatever their age, and returns a row if there were any. */
export const RELEASE_ANY_SEGMENTS = unprepared(
  `WITH ${releaseSegments('true')} SELECT FROM released LIMIT 1`,
);

/** Releases the segment of feed `$1` that has the key `$2`, and returns a row if it was still in the index. */
export const RELEASE_SEGMENT = unprepared(`WITH ${releaseSegments('key = $2')} SELECT FROM released`);

const RELEASE_EXPIRED = unprepared(
  `WITH ${releaseSegments('last_active_at < $2')}, advanced AS (${advanceHorizon('released', '$2::timestamptz')})
   SELECT FROM released LIMIT 1`,
);

/** A feed is gone without its segments if an earlier release, which knows of none, erased its tenant. */
const FIND_FEEDS = unprepared<{ feedId: number; isGone: boolean }>(
  `SELECT feed_id::float8 AS "feedId", feeds.id IS NULL AS "isGone"
   FROM (SELECT feed_id, min(last_active_at) AS oldest_at FROM ledger.segments GROUP BY feed_id) archived
   LEFT JOIN ledger.feeds ON feeds.id = feed_id LEFT JOIN ${TENANTS} tenant ON tenant.id = tenant_id
   WHERE feeds.id IS NULL OR (oldest_at < now() - make_interval(years => archive_years) AND NOT legal_hold)`,
);

/** Releases every segment that is older than its tenant's `archive_years`, and yields after each transaction. */
export async function* expireSegments(database: Database): AsyncGenerator<void> {
  for (const { feedId, isGone } of await database.planned.run(FIND_FEEDS)) {
    const task: Task = { work: 'purge', target: String(feedId), feedId };
    for (let hasMore: boolean | undefined = true; hasMore; yield) {
      hasMore = await tryStep(database, task, async (transaction) => {
        if (isGone) return (await transaction.run(RELEASE_ANY_SEGMENTS, [feedId])).length > 0;
        const cutoff = (await lockPolicy(transaction, feedId))?.archiveCutoff;
        return !!cutoff && (await transaction.run(RELEASE_EXPIRED, [feedId, cutoff])).length > 0;
      });
    }
  }
}
