import type { Realm } from '@aviso/contracts';
import { sha256 } from '@aviso/evidence';
import type { ObjectStore } from '@aviso/object-store';
import { type Database, type Transaction, unprepared } from '@aviso/postgres';
import type { HistoryRecord } from '../records/record';
import { LIMIT_LOCK_WAITS } from '../setbacks';
import { abandonObject, adoptObject, noteWriting } from './loose-objects';
import { fetchSegment, newSegmentKey, packSegment } from './segment';
import { addSegment, contentsOf } from './segment-index';

const FIND_REALM = unprepared<Realm>(
  'SELECT tenant_id AS "tenantId", environment FROM ledger.feeds WHERE id = $1 AND tenant_id IS NOT NULL',
);

export interface NewSegment {
  readonly feedId: number;
  readonly records: readonly HistoryRecord[];
  readonly isFull: boolean;
}

/**
 * Writes a segment and reads it back, with no lock held. One transaction then runs `release`, which takes the records from
 * where they were, and adds the segment to the index. If `release` gives false, or anything fails, the object is removed.
 */
export async function writeSegment(
  database: Database,
  store: ObjectStore,
  { feedId, records, isFull }: NewSegment,
  release: (transaction: Transaction) => Promise<boolean>,
): Promise<boolean> {
  const [realm] = await database.run(FIND_REALM, [feedId]);
  const [first] = records;
  if (!realm || !first) return false;

  const bytes = await packSegment(records);
  const object = { key: newSegmentKey(realm, first), size: bytes.length, sha256: sha256(bytes) };
  const segment = { ...object, ...contentsOf(records), isFull };
  await noteWriting(database, object.key);
  try {
    await store.put(object.key, bytes);
    await fetchSegment(store, object);
    return await database.transaction(async (transaction) => {
      await transaction.write(LIMIT_LOCK_WAITS);
      if (!(await release(transaction))) return false;
      if (!(await adoptObject(transaction, object.key)))
        throw new Error(`Writing ${object.key} took too long.`);
      await addSegment(transaction, feedId, segment);
      return true;
    });
  } finally {
    await abandonObject(database, object.key);
  }
}
