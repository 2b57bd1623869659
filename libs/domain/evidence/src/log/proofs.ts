import type { Subtree } from './frontier';
import { HASH_BYTES, hashNode, joinSubtrees } from './hashes';

/**
 * One hash of a proof, as the complete subtrees that it is made of. `joinSubtrees` makes it from their hashes, so a
 * store that can give those can give any proof.
 */
export type ProofStep = readonly Subtree[];

export interface TreeHead {
  readonly size: number;
  readonly root: Buffer;
}

/** The leaves from `start` up to `end`, which lie under one node of the tree. */
interface Branch {
  readonly start: number;
  readonly end: number;
}

/** The steps of RFC 6962's audit path for a leaf, from the leaf upwards. */
export function planInclusion(index: number, size: number): ProofStep[] {
  return descend(size, index + 1, isLeaf).siblings.map(subtreesOf);
}

/** The steps of RFC 6962's proof that the tree of `to` leaves extends that of `from`. */
export function planConsistency(from: number, to: number): ProofStep[] {
  if (from === 0) return [];
  const { reached, siblings } = descend(to, from, ({ end }) => end === from);
  // If the branch is the whole of the earlier tree, the verifier already has its hash.
  return (reached.start === 0 ? siblings : [reached, ...siblings]).map(subtreesOf);
}

export function provesInclusion(
  proof: readonly Buffer[],
  leaf: { readonly index: number; readonly hash: Buffer },
  { size, root }: TreeHead,
): boolean {
  if (!isCount(leaf.index) || !isCount(size) || leaf.index >= size) return false;
  const { siblings } = descend(size, leaf.index + 1, isLeaf);
  if (proof.length !== siblings.length || !proof.every(isHash)) return false;

  let hash = leaf.hash;
  siblings.forEach(({ start }, step) => {
    const sibling = proof[step] as Buffer;
    hash = start > leaf.index ? hashNode(hash, sibling) : hashNode(sibling, hash);
  });
  return hash.equals(root);
}

export function provesConsistency(proof: readonly Buffer[], earlier: TreeHead, later: TreeHead): boolean {
  if (!isCount(earlier.size) || !isCount(later.size) || earlier.size > later.size) return false;
  if (earlier.size === later.size && !earlier.root.equals(later.root)) return false;
  if (earlier.size === 0) return proof.length === 0 && earlier.root.equals(joinSubtrees([]));
  const { reached, siblings } = descend(later.size, earlier.size, ({ end }) => end === earlier.size);
  const [first, ...path] = reached.start === 0 ? [earlier.root, ...proof] : proof;
  if (first === undefined || path.length !== siblings.length || !proof.every(isHash)) return false;

  let [earlierRoot, laterRoot] = [first, first];
  siblings.forEach(({ start }, step) => {
    const sibling = path[step] as Buffer;
    if (start >= earlier.size) laterRoot = hashNode(laterRoot, sibling);
    else [earlierRoot, laterRoot] = [hashNode(sibling, earlierRoot), hashNode(sibling, laterRoot)];
  });
  return earlierRoot.equals(earlier.root) && laterRoot.equals(later.root);
}

/**
 * Goes down from the root towards the last of the first `count` leaves, until `isGoal` holds. It gives the branches that
 * it passed by, lowest first.
 */
function descend(
  size: number,
  count: number,
  isGoal: (branch: Branch) => boolean,
): { reached: Branch; siblings: Branch[] } {
  if (count < 1 || count > size) throw new RangeError(`A tree of ${size} leaves has no leaf ${count - 1}.`);
  const siblings: Branch[] = [];
  let reached: Branch = { start: 0, end: size };
  while (!isGoal(reached)) {
    const { start, end } = reached;
    const middle = start + 2 ** levelWithin(end - start - 1);
    const left = { start, end: middle };
    const right = { start: middle, end };
    siblings.unshift(count <= middle ? right : left);
    reached = count <= middle ? left : right;
  }
  return { reached, siblings };
}

function subtreesOf({ start, end }: Branch): Subtree[] {
  if (start === end) return [];
  const level = levelWithin(end - start);
  return [{ level, index: start / 2 ** level }, ...subtreesOf({ start: start + 2 ** level, end })];
}

/** The level of the largest complete subtree that has no more than `count` leaves. */
function levelWithin(count: number): number {
  return count.toString(2).length - 1;
}

function isLeaf({ start, end }: Branch): boolean {
  return end - start === 1;
}

/** A node is the hash of its children joined, so a proof of other lengths could move bytes from one child to the other. */
function isHash(bytes: Buffer): boolean {
  return bytes.length === HASH_BYTES;
}

function isCount(value: number): boolean {
  return Number.isSafeInteger(value) && value >= 0;
}
