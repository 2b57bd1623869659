import { type Database, onlyRow, unprepared } from '@aviso/postgres';
import type { Expiry } from './expiries';
import { advanceHorizon } from './horizons';
import { COPY_STATES, MAY_GO, OLD_EVENTS, REMOVE_EXPIRED, REACHED } from './old-events.sql';
import { type Purge, purgeStep } from './purge-step';
import { purgeSummaries } from './summaries';

const PURGE_EVENTS = unprepared<{ reached: number | null }>(
  `WITH old AS MATERIALIZED (${OLD_EVENTS}),
     expired AS MATERIALIZED (SELECT position, kind FROM old WHERE ${MAY_GO}),
     ${REMOVE_EXPIRED},
     advanced AS (${advanceHorizon('expired', '$3')})
   SELECT ${REACHED} AS reached FROM old`,
);

/**
 * Destroys the old history of a feed whose tenant has no archive. It works in short transactions, and yields after each so
 * that the caller can rest or stop. After a failure the rest of the feed is left for the next pass.
 */
export async function* purgeFeed(database: Database, expiry: Expiry): AsyncGenerator<void> {
  const { feedId, cutoff } = expiry;
  const purge: Purge = { ...expiry, isArchived: false };
  for (let after: number | null | undefined = 0; after !== null; yield) {
    if (after === undefined) return;
    const values: unknown[] = [feedId, after, cutoff];
    after = await purgeStep(database, purge, async (transaction) => {
      await transaction.run(COPY_STATES, values);
      return onlyRow(await transaction.run(PURGE_EVENTS, values)).reached;
    });
  }
  yield* purgeSummaries(database, purge);
}
