import type { ObjectStore } from '@aviso/object-store';
import type { Database, Transaction } from '@aviso/postgres';
import type { HistoryRecord } from '../records/record';
import { lockPolicy } from '../retention/policy';
import { RELEASE_SEGMENT } from '../retention/segment-expiry';
import { LIMIT_LOCK_WAITS } from '../setbacks';
import type { SegmentObject } from './segment';
import { writeSegment } from './write-segment';

export interface Replacement {
  readonly feedId: number;
  readonly segment: SegmentObject;
  /** Those of the segment's records that stay. With none, the segment has no successor. */
  readonly kept: readonly HistoryRecord[];
}

/**
 * Puts a new segment in the place of an old one, whose object is then removed. `alongside` runs in the same transaction.
 * False means that nothing was changed, because the old one has left the index or its tenant has been put under a hold.
 */
export function replaceSegment(
  database: Database,
  store: ObjectStore,
  { feedId, segment, kept }: Replacement,
  alongside: (transaction: Transaction) => Promise<void>,
): Promise<boolean> {
  const release = async (transaction: Transaction): Promise<boolean> => {
    if (!(await lockPolicy(transaction, feedId))) return false;
    if ((await transaction.run(RELEASE_SEGMENT, [feedId, segment.key])).length === 0) return false;
    await alongside(transaction);
    return true;
  };
  // It counts as full, or it would put off the feed's next partial segment by a day.
  if (kept.length > 0) return writeSegment(database, store, { feedId, records: kept, isFull: true }, release);
  return database.transaction(async (transaction) => {
    await transaction.write(LIMIT_LOCK_WAITS);
    return release(transaction);
  });
}
