import type { ObjectStore } from '@aviso/object-store';
import { type Database, unprepared } from '@aviso/postgres';
import { hasEveryProbe } from '../archive/bloom-filter';
import { replaceSegment } from '../archive/replace-segment';
import { demandStore, fetchSegment, type SegmentObject, unpackSegment } from '../archive/segment';
import { probesOfOrigin } from '../archive/segment-index';
import { noteErased } from '../log/erasure-notes';
import type { LogKeys } from '../log/keys';
import { forgetSetback, noteSetback } from '../setbacks';
import { type CopyErasure, erasureOf, readCopyErasures, takeErasureTurn } from './copy-erasure';

/**
 * The search goes down, because a segment that loses its last events moves down too. Going up, it could pass a segment
 * by that another erasure had just moved behind it.
 */
const FIND_NEXT = unprepared<SegmentObject & { lastPosition: number }>(
  `SELECT key, size, sha256, last_position::float8 AS "lastPosition" FROM ledger.segments
   WHERE feed_id = $1 AND last_position BETWEEN $2 AND $3 AND lower(positions) <= $4 AND ${hasEveryProbe('bloom_filter', '$5')}
   ORDER BY last_position DESC LIMIT 1`,
);

const MOVE_ON = unprepared(
  'UPDATE ledger.copy_erasures SET position = least(position, $3) WHERE feed_id = $1 AND id = $2',
);

const FINISH = unprepared('DELETE FROM ledger.copy_erasures WHERE feed_id = $1 AND id = $2');

/**
 * Takes deleted tenants' copies out of one segment of a partner's archive, and says whether there was any work. An erasure
 * comes here once the ledger has none of its copies left, so no segment that is written later can have any.
 */
export async function eraseSomeArchivedCopies(
  database: Database,
  store: ObjectStore | undefined,
  keys: LogKeys,
): Promise<boolean> {
  const task = await takeErasureTurn(database.planned, 'archive');
  if (!task) return false;
  try {
    await eraseFromNextSegment(database, store, keys, task.feedId);
    await forgetSetback(database, task);
  } catch (error) {
    await noteSetback(database, task, error);
  }
  return true;
}

async function eraseFromNextSegment(
  database: Database,
  store: ObjectStore | undefined,
  keys: LogKeys,
  feedId: number,
): Promise<void> {
  const erasures = await readCopyErasures(database, feedId);
  const first = erasures.find(({ stage }) => stage === 'segments');
  if (!first) return;
  const segment = await findNext(database, feedId, first);
  if (!segment) return void (await database.run(FINISH, [feedId, first.id]));

  // The other erasures' copies go too, which saves writing the segment again for each of them.
  const { records } = await unpackSegment(await fetchSegment(demandStore(store), segment));
  const kept = records.filter(({ event }) => !erasureOf(erasures, event));
  const erased = records.flatMap(({ event, deliveries }) => {
    const erasure = erasureOf(erasures, event);
    return erasure
      ? deliveries.flatMap(({ attempts }) => attempts.map((attempt) => ({ attempt, erasure })))
      : [];
  });
  const isClean =
    kept.length === records.length ||
    (await replaceSegment(database, demandStore(store), { feedId, segment, kept }, (transaction) =>
      noteErased(transaction, keys, feedId, erased),
    ));
  if (isClean) await database.run(MOVE_ON, [feedId, first.id, segment.lastPosition - 1]);
}

async function findNext(
  { planned }: Database,
  feedId: number,
  { firstPosition, position, lastPosition, originTenantId }: CopyErasure,
): Promise<(SegmentObject & { lastPosition: number }) | undefined> {
  const probes = probesOfOrigin(originTenantId);
  return (await planned.run(FIND_NEXT, [feedId, firstPosition, position, lastPosition, probes]))[0];
}
