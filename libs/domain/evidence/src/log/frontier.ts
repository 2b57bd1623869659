import { hashNode, joinSubtrees } from './hashes';

/** The complete subtree over the `2 ** level` leaves that start at leaf `index * 2 ** level`. */
export interface Subtree {
  readonly level: number;
  readonly index: number;
}

/** All that is needed to go on with a tree: the roots of its largest complete subtrees, from left to right. */
export interface Frontier {
  readonly size: number;
  readonly hashes: readonly Buffer[];
}

export const EMPTY_FRONTIER: Frontier = { size: 0, hashes: [] };

/** Adds leaves to a tree. `onComplete` is told of each subtree above a leaf that they complete. */
export function appendLeaves(
  frontier: Frontier,
  leafHashes: Iterable<Buffer>,
  onComplete?: (subtree: Subtree, hash: Buffer) => void,
): Frontier {
  const hashes = [...frontier.hashes];
  let size = frontier.size;
  for (let hash of leafHashes) {
    // Sizes can pass 2 ** 32, where JavaScript's shifts would wrap.
    for (let index = size, level = 1; index % 2 === 1; level++) {
      index = (index - 1) / 2;
      hash = hashNode(hashes.pop() as Buffer, hash);
      onComplete?.({ level, index }, hash);
    }
    hashes.push(hash);
    size++;
  }
  return { size, hashes };
}

export function rootOf({ hashes }: Frontier): Buffer {
  return joinSubtrees(hashes);
}

export function rootOfLeaves(leafHashes: Iterable<Buffer>): Buffer {
  return rootOf(appendLeaves(EMPTY_FRONTIER, leafHashes));
}
