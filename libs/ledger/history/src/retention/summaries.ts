import { ENDPOINTS_FOR_DISPLAY } from '@aviso/directory';
import { FORGET_ROUTES, unusedContexts } from '@aviso/ledger-core';
import { type Database, unprepared } from '@aviso/postgres';
import { NO_SURVEY_IS_RUNNING } from '../missed/survey';
import { deleteSomeItems } from '../recovering/outcomes';
import { oldRedrives } from './expiries';
import { type Purge, purgeStep } from './purge-step';

const PURGE_RECOVERY_ITEMS = unprepared(deleteSomeItems('feed_id = $1 AND finished_at < $2'));

const OF_DELETED_ENDPOINT = `
  feed_id = $1 AND (SELECT true FROM ${ENDPOINTS_FOR_DISPLAY} endpoint WHERE endpoint.id = endpoint_id) IS NULL
  AND ${NO_SURVEY_IS_RUNNING}`;

const PURGE_SUMMARIES = unprepared(
  `WITH recoveries AS (DELETE FROM ledger.recoveries WHERE feed_id = $1 AND finished_at < $2),
     surveys AS (DELETE FROM ledger.missed_surveys WHERE ${OF_DELETED_ENDPOINT}),
     blocks AS (DELETE FROM ledger.missed_blocks WHERE ${OF_DELETED_ENDPOINT}),
     redrives AS (DELETE FROM ${oldRedrives('$1', '$2')}),
     contexts AS (DELETE FROM ${unusedContexts('$1', '$2')}),
     forgotten AS (${FORGET_ROUTES})
   DELETE FROM ledger.tallies WHERE ctid = ANY (ARRAY(
     SELECT ctid FROM ledger.tallies WHERE feed_id = $1 AND hour < $2 - interval '1 hour' FOR UPDATE SKIP LOCKED
   ))`,
);

/** The end of a feed's purge: removes the old rows that belong to no one event, and yields after each transaction. */
export async function* purgeSummaries(database: Database, purge: Purge): AsyncGenerator<void> {
  const values = [purge.feedId, purge.cutoff];
  for (let hasMore: boolean | undefined = true; hasMore; yield) {
    hasMore = await purgeStep(database, purge, async (transaction) => {
      if ((await transaction.run(PURGE_RECOVERY_ITEMS, values)).length > 0) return true;
      await transaction.run(PURGE_SUMMARIES, values);
      return false;
    });
  }
}
