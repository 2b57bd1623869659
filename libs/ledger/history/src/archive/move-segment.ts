import { documentKeySql } from '@aviso/ledger-core';
import type { ObjectStore } from '@aviso/object-store';
import { type Database, onlyRow, type Transaction, unprepared } from '@aviso/postgres';
import { readRecordsAt } from '../records/ledger-records';
import type { HistoryRecord } from '../records/record';
import { MAY_GO, REMOVE_EXPIRED } from '../retention/old-events.sql';
import { lockForPurge, type Purge } from '../retention/purge-step';
import type { Choice } from './choose-events';
import { writeSegment } from './write-segment';

/**
 * Purges the events at the positions `$2` if every one of them may still go, and otherwise none. A resend or a recovery
 * leaves a delivery that is pending or newly closed, so an event that may still go has not changed since it was chosen.
 */
const PURGE_ALL_OR_NONE = unprepared<{ events: number; deliveries: number; attempts: number }>(
  `WITH ready AS MATERIALIZED (
     SELECT old.position, kind FROM unnest($2::bigint[]) chosen, LATERAL (
       SELECT position, ${documentKeySql('subject', 'origin_tenant_id')} AS document, kind FROM ledger.events
       WHERE feed_id = $1 AND position = chosen LIMIT 1
     ) old
     WHERE ${MAY_GO}
   ), expired AS MATERIALIZED (
     SELECT * FROM ready WHERE (SELECT count(*) FROM ready) = cardinality($2)
   ), ${REMOVE_EXPIRED}
   SELECT (SELECT count(*)::float8 FROM expired) AS events, (SELECT count(*)::float8 FROM deleted_deliveries) AS deliveries,
          (SELECT count(*)::float8 FROM deleted_attempts) AS attempts`,
);

/**
 * Moves the chosen events to a new segment: writes it, reads it back, and then in one transaction deletes their rows and
 * adds it to the index. No lock is held while the store works.
 *
 * False means that nothing was moved, because an event was resent meanwhile, another replica was quicker, or the tenant's
 * settings changed. After an error, too, the ledger is as it was.
 */
export async function moveSegment(
  database: Database,
  store: ObjectStore,
  purge: Purge,
  { positions, isFull }: Choice,
): Promise<boolean> {
  const records = await readRecordsAt(database, purge.feedId, positions);
  return writeSegment(
    database,
    store,
    { feedId: purge.feedId, records, isFull },
    async (transaction) =>
      (await lockForPurge(transaction, purge)) && deleteRecords(transaction, purge, records),
  );
}

async function deleteRecords(
  transaction: Transaction,
  { feedId, cutoff }: Purge,
  records: readonly HistoryRecord[],
): Promise<boolean> {
  const positions = records.map(({ event }) => event.position);
  const deleted = onlyRow(await transaction.run(PURGE_ALL_OR_NONE, [feedId, positions, cutoff]));
  if (deleted.events === 0) return false;
  const deliveries = records.flatMap((record) => record.deliveries);
  const attempts = deliveries.flatMap((delivery) => delivery.attempts);
  if (deleted.deliveries === deliveries.length && deleted.attempts === attempts.length) return true;
  throw new Error('The ledger has other rows than the segment. Run `aviso evidence audit`.');
}
