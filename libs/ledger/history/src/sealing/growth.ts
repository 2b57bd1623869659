import { appendLeaves, type Subtree } from '@aviso/evidence';
import { LEAF_BYTES, unpackLeaves } from '@aviso/ledger-core';
import { type Transaction, unprepared } from '@aviso/postgres';
import { BLOCK_LEAVES, BLOCK_LEVEL, blockOf, type Bundle } from '../log/leaves';
import type { Head } from './heads';
import type { QueuedLeaves } from './queue';

/**
 * New leaves join the bundle before them only within a run of this many. A quiet tenant thus pays for a row once in a run,
 * and no round rewrites more of its leaves than a run has.
 */
const RUN_LEAVES = 16;

/** What appending leaves does to a log. */
export interface Growth {
  readonly head: Head;
  readonly bundles: readonly Bundle[];
  readonly subtrees: readonly (Subtree & { readonly hash: Buffer })[];
}

/** Each new bundle takes in the stored ones that start from `joins_from` on. */
const STORE_BUNDLES = unprepared(
  `WITH given AS (
     SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::timestamptz[], $5::timestamptz[], $6::bytea[])
       AS given (feed_id, joins_from, first_index, first_started_at, last_started_at, leaves)
   ), joined AS (
     DELETE FROM ledger.log_bundles WHERE ctid = ANY (ARRAY(
       SELECT earlier.ctid FROM given, LATERAL (
         SELECT ctid FROM ledger.log_bundles
         WHERE feed_id = given.feed_id AND first_index >= given.joins_from AND first_index < given.first_index OFFSET 0
       ) earlier
     ))
     RETURNING feed_id, first_index, first_started_at, last_started_at, leaves
   )
   INSERT INTO ledger.log_bundles (feed_id, first_index, first_started_at, last_started_at, leaves)
   SELECT feed_id, min(first_index), min(first_started_at), max(last_started_at), string_agg(leaves, ''::bytea ORDER BY first_index)
   FROM (TABLE joined UNION ALL SELECT feed_id, first_index, first_started_at, last_started_at, leaves FROM given) part
   GROUP BY feed_id, first_index / ${BLOCK_LEAVES}`,
);

const STORE_SUBTREES = unprepared(
  `INSERT INTO ledger.log_subtrees (feed_id, level, index, hash)
   SELECT * FROM unnest($1::bigint[], $2::smallint[], $3::bigint[], $4::bytea[])`,
);

export function grow(head: Head, queued: readonly QueuedLeaves[]): Growth {
  const subtrees: (Subtree & { hash: Buffer })[] = [];
  const hashes = queued.flatMap(({ leaves }) => unpackLeaves(leaves).map(({ hash }) => hash));
  const frontier = appendLeaves(head.frontier, hashes, (subtree, hash) => {
    if (subtree.level >= BLOCK_LEVEL) subtrees.push({ ...subtree, hash });
  });
  return { head: { ...head, frontier }, bundles: [...cutAtBlocks(head.frontier.size, queued)], subtrees };
}

export async function storeGrowths(transaction: Transaction, growths: readonly Growth[]): Promise<void> {
  const bundles = growths.flatMap(({ head: { feedId }, bundles }) =>
    bundles.map((each) => [
      feedId,
      joinsFrom(each),
      each.firstIndex,
      each.firstStartedAt,
      each.lastStartedAt,
      each.leaves,
    ]),
  );
  const subtrees = growths.flatMap(({ head: { feedId }, subtrees }) =>
    subtrees.map(({ level, index, hash }) => [feedId, level, index, hash]),
  );
  await Promise.all([
    bundles.length > 0 && transaction.run(STORE_BUNDLES, columnsOf(bundles)),
    subtrees.length > 0 && transaction.run(STORE_SUBTREES, columnsOf(subtrees)),
  ]);
}

/** Numbers the queued leaves from `firstIndex` on, and cuts any row of them that reaches into the next block. */
function* cutAtBlocks(firstIndex: number, queued: readonly QueuedLeaves[]): Generator<Bundle> {
  for (const { leaves, firstStartedAt, lastStartedAt } of queued) {
    for (let rest = leaves; rest.length > 0;) {
      const fitting = rest.subarray(0, (BLOCK_LEAVES - (firstIndex % BLOCK_LEAVES)) * LEAF_BYTES);
      yield { firstIndex, firstStartedAt, lastStartedAt, leaves: fitting };
      firstIndex += fitting.length / LEAF_BYTES;
      rest = rest.subarray(fitting.length);
    }
  }
}

/** The leaves that fill a block take in all of it. */
function joinsFrom({ firstIndex, leaves }: Bundle): number {
  const fillsBlock = blockOf(firstIndex + leaves.length / LEAF_BYTES) > blockOf(firstIndex);
  return firstIndex - (firstIndex % (fillsBlock ? BLOCK_LEAVES : RUN_LEAVES));
}

function columnsOf(rows: readonly unknown[][]): unknown[][] {
  return (rows[0] ?? []).map((_, column) => rows.map((row) => row[column]));
}
