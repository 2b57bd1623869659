import { type ObjectStore, StoreError } from '@aviso/object-store';
import { type Database, onlyRow, unprepared } from '@aviso/postgres';
import { countOverdueObjects } from './loose-objects';
import { fetchSegment, type SegmentObject } from './segment';

export interface ArchiveHealth {
  readonly segments: number;
  readonly bytes: number;
  /** Objects that should have left the store by now. */
  readonly overdueObjects: number;
  /** Why the oldest or the newest segment cannot be read. */
  readonly unreadable: string | undefined;
}

const MEASURE = unprepared<{ segments: number; bytes: number }>(
  'SELECT count(*)::float8 AS segments, coalesce(sum(size), 0)::float8 AS bytes FROM ledger.segments',
);

/** A store that was changed without copying lacks the oldest, and one that the services do not use lacks the newest. */
const FIND_SAMPLES = unprepared<SegmentObject>(
  `(SELECT key, size, sha256 FROM ledger.segments ORDER BY stored_at LIMIT 1)
   UNION (SELECT key, size, sha256 FROM ledger.segments ORDER BY stored_at DESC LIMIT 1)`,
);

export async function examineArchive(
  { planned }: Database,
  store: ObjectStore,
  graceMs: number,
): Promise<ArchiveHealth> {
  let unreadable: string | undefined;
  try {
    for (const sample of await planned.run(FIND_SAMPLES)) await fetchSegment(store, sample);
  } catch (error) {
    if (!(error instanceof StoreError)) throw error;
    unreadable = error.message;
  }
  const overdueObjects = await countOverdueObjects(planned, graceMs);
  return { ...onlyRow(await planned.run(MEASURE)), overdueObjects, unreadable };
}
