import type { ObjectStore } from '@aviso/object-store';
import type { Database } from '@aviso/postgres';
import { findExpiries } from '../retention/expiries';
import type { Purge } from '../retention/purge-step';
import { purgeSummaries } from '../retention/summaries';
import { forgetSetback, forgetSetbacksExcept, noteSetback, type Task } from '../setbacks';
import { chooseEvents } from './choose-events';
import { moveSegment } from './move-segment';
import { demandStore } from './segment';
import { hasRecentPartial } from './segment-index';

/** Before compression. It bounds the memory of a move, the time of its transaction, and what one receipt must fetch. */
const SEGMENT_BYTES = 8 * 2 ** 20;
/** After this many feeds have failed in a row, the store is taken to be down, and the others are not read in vain. */
const MOST_FAILURES_IN_A_ROW = 10;

export interface ArchivingOptions {
  /** For tenants that have no retention of their own. */
  readonly retentionDays: number;
  /** A feed gets a segment that is not full at most this often, so that a quiet tenant has few objects. */
  readonly partialEveryMs: number;
  readonly segmentBytes?: number;
}

/**
 * One pass of the purge over the tenants that have `archive_years`. It yields after each step, so that the caller can rest
 * or stop. A feed that fails keeps its rows and gets a setback, and the pass goes on.
 *
 * @throws the last failure at the end, so that the caller tries again soon.
 */
export async function* archiveFeeds(
  database: Database,
  store: ObjectStore | undefined,
  options: ArchivingOptions,
): AsyncGenerator<void> {
  const failures = new Map<number, unknown>();
  let failuresInARow = 0;
  for await (const expiry of findExpiries(database, options.retentionDays, { isArchived: true })) {
    const purge: Purge = { ...expiry, isArchived: true };
    try {
      yield* archiveFeed(database, store, purge, options);
      failuresInARow = 0;
    } catch (error) {
      await noteSetback(database, taskOf(purge), error);
      failures.set(purge.feedId, error);
      if (++failuresInARow === MOST_FAILURES_IN_A_ROW) throw error;
    }
  }
  // A feed that was failing may since have been put under a hold, or have had its archive turned off.
  await forgetSetbacksExcept(database, 'archiving', [...failures.keys()]);
  if (failures.size > 0) throw [...failures.values()].at(-1);
}

async function* archiveFeed(
  database: Database,
  store: ObjectStore | undefined,
  purge: Purge,
  { partialEveryMs, segmentBytes = SEGMENT_BYTES }: ArchivingOptions,
): AsyncGenerator<void> {
  for (let after = 0; ; yield) {
    const choice = yield* chooseEvents(database, purge, after, segmentBytes);
    if (!choice) return;
    const last = choice.positions.at(-1);
    if (last === undefined) break;
    if (!choice.isFull && (await hasRecentPartial(database.planned, purge.feedId, partialEveryMs))) break;
    if (!(await moveSegment(database, demandStore(store), purge, choice))) return;
    await forgetSetback(database, taskOf(purge));
    if (!choice.isFull) break;
    after = last;
  }
  yield* purgeSummaries(database, purge);
}

function taskOf({ feedId }: Purge): Task {
  return { work: 'archiving', target: String(feedId), feedId };
}
