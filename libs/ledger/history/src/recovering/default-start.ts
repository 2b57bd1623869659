import type { Feed } from '@aviso/ledger-core';
import { readInterests } from '@aviso/directory';
import { onlyRow, type Transaction, unprepared } from '@aviso/postgres';
import { surveyMissed } from '../missed/survey';

const READ_START = unprepared<{ start: Date }>(
  `SELECT coalesce((
     SELECT accepted_at FROM ledger.events WHERE feed_id = $1 AND position > least($3::bigint, (
       SELECT min(position) - 1 FROM (SELECT position FROM ledger.queue WHERE $4 AND endpoint_id = $2 AND due_at > now() OFFSET 0) waiting
     )) ORDER BY position LIMIT 1
   ), now()) AS start`,
);

/**
 * Where a recovery starts if it is not told: at the endpoint's first missed event, or now if it has none. With
 * `includePending`, an event that waits for a retry counts too. While the count is not complete, the start is early
 * enough for whatever it may yet find. Call this before `lockHistory`.
 */
export async function defaultStartMs(
  transaction: Transaction,
  feed: Feed,
  { endpointId, includePending }: { endpointId: string; includePending: boolean },
): Promise<number> {
  const [survey] = await surveyMissed(transaction, feed, endpointId);
  const values = [feed.id, endpointId, survey?.clearThrough, includePending];
  const { start } = onlyRow(await transaction.run(READ_START, values));
  const endpoint = (await readInterests(transaction, feed)).find(({ id }) => id === endpointId);
  // It goes back before the endpoint existed only for an event that an earlier recovery failed to deliver.
  const earliestMs = Math.min(endpoint?.createdAt.getTime() ?? 0, survey?.since?.getTime() ?? Infinity);
  return Math.max(start.getTime(), earliestMs);
}
