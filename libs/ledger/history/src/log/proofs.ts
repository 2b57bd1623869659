import {
  appendLeaves,
  EMPTY_FRONTIER,
  joinSubtrees,
  planConsistency,
  planInclusion,
  type ProofStep,
  type Subtree,
} from '@aviso/evidence';
import { type Session, unprepared } from '@aviso/postgres';
import { BLOCK_LEAVES, BLOCK_LEVEL, blockOf, readBlocks } from './leaves';
import { DamagedLog, type Log } from './log';

const READ_SUBTREES = unprepared<Subtree & { hash: Buffer }>(
  `SELECT wanted.level, wanted.index::float8, hash FROM unnest($2::smallint[], $3::bigint[]) wanted (level, index), LATERAL (
     SELECT hash FROM ledger.log_subtrees WHERE feed_id = $1 AND level = wanted.level AND index = wanted.index LIMIT 1
   ) stored`,
);

/** For each index, the proof that its leaf is in the log at that checkpoint. */
export function proveInclusions(
  session: Session,
  { feedId, size }: Pick<Log, 'feedId' | 'size'>,
  indexes: readonly number[],
): Promise<Buffer[][]> {
  const plans = indexes.map((index) => planInclusion(index, size));
  return prove(session, feedId, plans);
}

/** The proof that the log's first `to` leaves extend its first `from`. The log must have that many. */
export async function proveConsistency(
  session: Session,
  feedId: number,
  from: number,
  to: number,
): Promise<Buffer[]> {
  return (await prove(session, feedId, [planConsistency(from, to)])).flat();
}

/** A complete subtree never changes, so proofs need no snapshot, however the log grows meanwhile. */
async function prove(session: Session, feedId: number, plans: readonly ProofStep[][]): Promise<Buffer[][]> {
  const needed = [...new Map(plans.flat(2).map((subtree) => [keyOfSubtree(subtree), subtree])).values()];
  const [large, small] = await Promise.all([
    readStoredSubtrees(
      session,
      feedId,
      needed.filter(({ level }) => level >= BLOCK_LEVEL),
    ),
    workOutSmall(
      session,
      feedId,
      needed.filter(({ level }) => level < BLOCK_LEVEL),
    ),
  ]);
  const hashOf = (subtree: Subtree): Buffer => {
    const hash = large.get(keyOfSubtree(subtree)) ?? small.get(keyOfSubtree(subtree));
    if (hash) return hash;
    throw new DamagedLog(feedId, `it lacks a hash near leaf ${subtree.index * 2 ** subtree.level}`);
  };
  return plans.map((steps) => steps.map((step) => joinSubtrees(step.map(hashOf))));
}

/** The hashes that are stored of these subtrees, by `keyOfSubtree`. Only a block or more has one. */
export async function readStoredSubtrees(
  session: Session,
  feedId: number,
  subtrees: readonly Subtree[],
): Promise<Map<string, Buffer>> {
  const values = [feedId, subtrees.map(({ level }) => level), subtrees.map(({ index }) => index)];
  return new Map((await session.run(READ_SUBTREES, values)).map((row) => [keyOfSubtree(row), row.hash]));
}

/** Hashes each block that holds one of the subtrees, and gives every subtree inside those blocks. */
async function workOutSmall(
  session: Session,
  feedId: number,
  subtrees: readonly Subtree[],
): Promise<Map<string, Buffer>> {
  const blocks = new Set(subtrees.map(({ level, index }) => blockOf(index * 2 ** level)));
  const hashes = new Map<string, Buffer>();
  for (const [block, leaves] of await readBlocks(session, feedId, [...blocks])) {
    const keep = ({ level, index }: Subtree, hash: Buffer): void =>
      void hashes.set(keyOfSubtree({ level, index: (block * BLOCK_LEAVES) / 2 ** level + index }), hash);
    const leafHashes = leaves.map(({ hash }) => hash);
    leafHashes.forEach((hash, index) => keep({ level: 0, index }, hash));
    appendLeaves(EMPTY_FRONTIER, leafHashes, keep);
  }
  return hashes;
}

export function keyOfSubtree({ level, index }: Subtree): string {
  return `${level}/${index}`;
}
