import { groupBy } from '@aviso/batching';
import { type Leaf, LEAF_BYTES, unpackLeaves } from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';

/**
 * A block is the leaves under one subtree of this level. A full block is stored as one bundle, and the last block of a
 * log as a few. No bundle reaches into two blocks.
 */
export const BLOCK_LEVEL = 8;
export const BLOCK_LEAVES = 2 ** BLOCK_LEVEL;

/** A leaf in its place. Its attempt started within the span, which is that of the leaves stored with it. */
export interface SealedLeaf extends Leaf {
  readonly index: number;
  readonly firstStartedAt: Date;
  readonly lastStartedAt: Date;
}

/** Consecutive leaves of a log, packed. */
export interface Bundle {
  readonly firstIndex: number;
  readonly firstStartedAt: Date;
  readonly lastStartedAt: Date;
  readonly leaves: Buffer;
}

const READ_BLOCKS = unprepared<Bundle>(
  `SELECT first_index::float8 AS "firstIndex", first_started_at AS "firstStartedAt", last_started_at AS "lastStartedAt", leaves
   FROM unnest($2::bigint[]) block, LATERAL (
     SELECT * FROM ledger.log_bundles
     WHERE feed_id = $1 AND first_index >= block * ${BLOCK_LEAVES} AND first_index < (block + 1) * ${BLOCK_LEAVES} OFFSET 0
   ) bundle ORDER BY bundle.first_index`,
);

const FIND_MISFIT = unprepared<{ firstIndex: number }>(
  `SELECT first_index::float8 AS "firstIndex" FROM (
     SELECT first_index, length(leaves) AS bytes,
            lag(first_index + length(leaves) / ${LEAF_BYTES}, 1, 0::bigint) OVER (ORDER BY first_index) AS free_from
     FROM ledger.log_bundles WHERE feed_id = $1
   ) bundle WHERE first_index < free_from OR bytes % ${LEAF_BYTES} <> 0 LIMIT 1`,
);

/** The leaves from index `from` up to `to`, in order. Ask for a few thousand at a time. Any that were removed are left out. */
export async function readLeaves(
  session: Session,
  feedId: number,
  from: number,
  to: number,
): Promise<SealedLeaf[]> {
  const first = blockOf(from);
  const blocks = Array.from({ length: blockOf(to - 1) - first + 1 }, (_, offset) => first + offset);
  const leaves = [...(await readBlocks(session, feedId, blocks)).values()].flat();
  return leaves.filter(({ index }) => index >= from && index < to);
}

/** The leaves of each of these blocks, by its number. */
export async function readBlocks(
  session: Session,
  feedId: number,
  blocks: readonly number[],
): Promise<Map<number, SealedLeaf[]>> {
  const bundles = await session.run(READ_BLOCKS, [feedId, blocks]);
  const leaves = bundles.flatMap(({ firstIndex, leaves, ...span }) =>
    unpackLeaves(leaves).map((leaf, offset) => ({ ...leaf, ...span, index: firstIndex + offset })),
  );
  return groupBy(leaves, ({ index }) => blockOf(index));
}

/**
 * Where the first bundle starts that overlaps the one before it, starts before the log, or ends in part of a leaf. An
 * attempt could find a leaf in such a bundle that is no part of the signed tree.
 */
export async function findMisfitBundle(session: Session, feedId: number): Promise<number | undefined> {
  return (await session.run(FIND_MISFIT, [feedId]))[0]?.firstIndex;
}

export function blockOf(index: number): number {
  return Math.floor(index / BLOCK_LEAVES);
}
