import { type Database, type Transaction, unprepared } from '@aviso/postgres';
import { lockHistory, orderCopyErasures } from '@aviso/ledger-core';
import { lockSurveys } from '../missed/survey';
import { deleteSomeItems } from '../recovering/outcomes';
import { mayBeTried, type Task, tryStep } from '../setbacks';
import { deleteEvents } from './old-events.sql';
import { RELEASE_ANY_SEGMENTS } from './segment-expiry';

const CHUNK = 500;

/**
 * The queue must be erased first. While it has rows, a dispatcher can still settle a delivery, and would write new rows
 * to tables that had already been emptied. The tables that lead to a log come in the order in which attempts pass
 * through them, for the same reason.
 */
const TABLES = [
  'queue',
  'log_arrears',
  'unhashed',
  'unsealed',
  'logs',
  'log_bundles',
  'log_subtrees',
  'copy_spans',
  'copy_erasures',
  'erasure_notes',
  'contexts',
  'subjects',
  'lines',
  'routes',
  'tallies',
  'recoveries',
  'missed_doubts',
  'missed_blocks',
  'missed_surveys',
  'redrives',
  'purges',
  'purge_horizons',
  'announced_failing',
  'failing_endpoints',
];

const FIND_DETACHED = unprepared<{ id: number }>(
  `SELECT id::float8 FROM ledger.feeds WHERE tenant_id IS NULL AND ${mayBeTried('erasure', 'feeds.id')} LIMIT 1`,
);

/**
 * Each statement deletes a chunk of one table's rows of a feed, and returns a row if it found any. Locked rows are
 * skipped and left for a later step, so that an erasure cannot deadlock with a dispatcher.
 */
const DELETIONS = [
  unprepared(deleteSomeItems('feed_id = $1')),
  ...TABLES.map((table) =>
    unprepared(
      `WITH deleted AS (
         DELETE FROM ledger.${table} WHERE ctid = ANY (ARRAY(
           SELECT ctid FROM ledger.${table} WHERE feed_id = $1 LIMIT ${CHUNK} FOR UPDATE SKIP LOCKED
         ))
       )
       SELECT FROM ledger.${table} WHERE feed_id = $1 LIMIT 1`,
    ),
  ),
  unprepared(
    `WITH chunk AS MATERIALIZED (SELECT position FROM ledger.events WHERE feed_id = $1 ORDER BY position LIMIT ${CHUNK}),
     ${deleteEvents('chunk')} SELECT FROM chunk LIMIT 1`,
  ),
  RELEASE_ANY_SEGMENTS,
  unprepared('DELETE FROM ledger.setbacks WHERE feed_id = $1'),
  unprepared('DELETE FROM ledger.feeds WHERE id = $1'),
];

/** Erases a little of what deleted tenants left, and says whether there was any. */
export async function eraseSome(database: Database): Promise<boolean> {
  const [feed] = await database.run(FIND_DETACHED);
  if (!feed) return false;
  const task: Task = { work: 'erasure', target: String(feed.id), feedId: feed.id };
  await tryStep(database, task, (session) => eraseFirstRemains(session, feed.id));
  return true;
}

async function eraseFirstRemains(transaction: Transaction, feedId: number): Promise<void> {
  await lockSurveys(transaction, feedId);
  await lockHistory(transaction, feedId);
  // An earlier release that deletes a tenant knows nothing of its copies.
  await orderCopyErasures(transaction, [feedId]);
  for (const deletion of DELETIONS) if ((await transaction.run(deletion, [feedId])).length > 0) return;
}
