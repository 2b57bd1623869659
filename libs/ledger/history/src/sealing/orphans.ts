import { type Session, unprepared } from '@aviso/postgres';
import { OLDEST_QUEUED } from './queue';

const RESTORE_FEEDS = unprepared(
  `WITH ${OLDEST_QUEUED}
   INSERT INTO ledger.feeds (id, environment) OVERRIDING SYSTEM VALUE
   SELECT feed_id, 'live' FROM (
     SELECT feed_id FROM ledger.logs UNION SELECT feed_id FROM oldest_queued UNION SELECT feed_id FROM ledger.copy_erasures
     UNION SELECT unnest(ARRAY[origin_feed_id, feed_id]) FROM ledger.copy_spans
   ) known
   WHERE NOT EXISTS (SELECT FROM ledger.feeds WHERE id = feed_id)
   ON CONFLICT DO NOTHING`,
);

/**
 * An earlier release that erases a tenant during a rolling upgrade knows nothing of its log or its copies, and leaves them
 * with no feed. This gives them a feed with no tenant again, which is what the erasure looks for.
 */
export async function handOrphansToErasure(session: Session): Promise<void> {
  await session.run(RESTORE_FEEDS);
}
