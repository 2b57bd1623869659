import { type Session, unprepared } from '@aviso/postgres';

const FIND_HORIZON = unprepared<{ horizon: Date }>(
  'SELECT destroyed_before AS horizon FROM ledger.purge_horizons WHERE feed_id = $1',
);

/** A statement that moves the horizon of feed `$1` up to `cutoff`, if `destroyed` has any row. */
export function advanceHorizon(destroyed: string, cutoff: string): string {
  return `
    INSERT INTO ledger.purge_horizons AS known SELECT $1, ${cutoff} WHERE EXISTS (SELECT FROM ${destroyed})
    ON CONFLICT (feed_id) DO UPDATE SET destroyed_before = excluded.destroyed_before
    WHERE known.destroyed_before < excluded.destroyed_before`;
}

/**
 * An attempt that started before this time may have been destroyed by the purge, or with an expired segment. A later one
 * is in the ledger or the archive. Undefined if the feed has lost nothing.
 */
export async function findPurgeHorizon(session: Session, feedId: number): Promise<Date | undefined> {
  return (await session.run(FIND_HORIZON, [feedId]))[0]?.horizon;
}
