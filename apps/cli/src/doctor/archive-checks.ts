import { examineArchive } from '@aviso/ledger-history';
import { openObjectStore } from '@aviso/object-store';
import type { Database } from '@aviso/postgres';
import type { StoreLocation } from '@aviso/settings';
import type { Ailment, Examination } from './check';

const STORE_LIMIT_MS = 15_000;
/** The history service looks for objects to remove only every few seconds, so a shorter wait is no fault. */
const REMOVED_WITHIN_MS = 60_000;

/** Reads two of the archive's segments from its store. A move that keeps failing is a setback, and is reported as one. */
export async function examineSegments(
  database: Database,
  location: StoreLocation,
  graceMs: number,
): Promise<Examination> {
  const store = openObjectStore(location, STORE_LIMIT_MS);
  const { segments, bytes, unreadable, overdueObjects } = await examineArchive(
    database,
    store,
    Math.max(graceMs, REMOVED_WITHIN_MS),
  ).finally(() => store.close());

  const problems: Ailment[] = [];
  if (unreadable) {
    problems.push({
      code: 'archive_unreadable',
      message: unreadable,
      remedy:
        "Check AVISO_ARCHIVE_URL and the store's keys. If an object is lost or altered, restore it from the store's backup, and run `aviso evidence audit`.",
    });
  }
  if (overdueObjects > 0) {
    problems.push({
      code: 'objects_not_removed',
      message: `Objects that should have been removed from the store: ${overdueObjects}.`,
      remedy:
        "Start the history service, or read the running ones' logs. They are then removed by themselves.",
    });
  }
  const summary = `${segments} ${segments === 1 ? 'segment' : 'segments'}, ${(bytes / 1e6).toFixed(1)} MB`;
  return { summary, problems };
}
