import type { ObjectStore } from '@aviso/object-store';
import { onlyRow, type Session, type Transaction, unprepared } from '@aviso/postgres';
import { demandStore } from './segment';

// PostgreSQL and the store share no transaction. So a key is noted here before its object is written, and again when its
// segment is released, and a process that dies at any point leaves no object that nobody knows of.

const REMOVALS_AT_ONCE = 16;

/** The time is many times what the store's limits let a write and its reading back take. */
const NOTE_WRITING = unprepared(
  `INSERT INTO ledger.loose_objects (key, state, remove_at) VALUES ($1, 'writing', now() + interval '15 min')`,
);

const ADOPT = unprepared(
  `DELETE FROM ledger.loose_objects WHERE key = $1 AND state = 'writing' RETURNING key`,
);

/** If a commit's answer was lost, the segment may be in the index after all. Its key has then left this table. */
const ABANDON = unprepared(`UPDATE ledger.loose_objects SET remove_at = now() WHERE key = $1`);

/** Marking a write as abandoned keeps its writer from adopting the object while it is being removed. */
const CLAIM_DUE = unprepared<{ key: string; state: 'abandoned' | 'unwanted' }>(
  `UPDATE ledger.loose_objects SET state = CASE state WHEN 'writing' THEN 'abandoned' ELSE state END, tried_at = now()
   WHERE key = ANY (ARRAY(
     SELECT key FROM ledger.loose_objects WHERE remove_at <= now()
     ORDER BY tried_at NULLS FIRST LIMIT ${REMOVALS_AT_ONCE} FOR UPDATE SKIP LOCKED
   ))
   RETURNING key, state`,
);

/** A writer that froze, or a request that timed out, may yet bring its object into being. So it is removed twice. */
const REMOVE_AGAIN_LATER = unprepared(
  `UPDATE ledger.loose_objects SET state = 'unwanted', remove_at = now() + interval '1 day' WHERE key = $1`,
);

const FORGET = unprepared('DELETE FROM ledger.loose_objects WHERE key = $1');

const COUNT_OVERDUE = unprepared<{ count: number }>(
  `SELECT count(*)::float8 FROM ledger.loose_objects WHERE remove_at < now() - $1 * interval '1 ms'`,
);

export async function noteWriting(session: Session, key: string): Promise<void> {
  await session.run(NOTE_WRITING, [key]);
}

/** Takes an object for a segment. False means that the write took too long, and the object may already be gone. */
export async function adoptObject(transaction: Transaction, key: string): Promise<boolean> {
  return (await transaction.run(ADOPT, [key])).length > 0;
}

/** Has an object removed soon, unless a segment has adopted it. */
export async function abandonObject(session: Session, key: string): Promise<void> {
  await session.run(ABANDON, [key]);
}

/**
 * Removes some objects that are due, and says whether there were any.
 * @throws StoreError after trying all of them. Those that failed go behind the others, and so hold none up.
 */
export async function removeLooseObjects(session: Session, store: ObjectStore | undefined): Promise<boolean> {
  const due = await session.run(CLAIM_DUE);
  const removals = due.map(async ({ key, state }) => {
    await demandStore(store).remove(key);
    await session.run(state === 'abandoned' ? REMOVE_AGAIN_LATER : FORGET, [key]);
  });
  await Promise.allSettled(removals);
  await Promise.all(removals);
  return due.length > 0;
}

/** How many objects should have been removed more than `graceMs` ago. */
export async function countOverdueObjects(session: Session, graceMs: number): Promise<number> {
  return onlyRow(await session.run(COUNT_OVERDUE, [graceMs])).count;
}
