import type { Subtree } from './frontier';
import { hashNode } from './hashes';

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
  if (proof.length !== siblings.length) return false;
  const climb = (hash: Buffer, { start }: Branch, step: number): Buffer =>
    start > leaf.index ? hashNode(hash, proof[step]) : hashNode(proof[step], hash);
  return siblings.reduce(climb, leaf.hash).equals(root);
}

export function provesConsistency(proof: readonly Buffer[], earlier: TreeHead, later: TreeHead): boolean {
  if (!isCount(earlier.size) || !isCount(later.size) || earlier.size > later.size) return false;
  if (earlier.size === 0) return proof.length === 0;
  const { reached, siblings } = descend(later.size, earlier.size, ({ end }) => end === earlier.size);
  const [first, ...path] = reached.start === 0 ? [earlier.root, ...proof] : proof;
  if (first === undefined || path.length !== siblings.length) return false;

  let [earlierRoot, laterRoot] = [first, first];
  siblings.forEach(({ start }, step) => {
    if (start >= earlier.size) laterRoot = hashNode(laterRoot, path[step]);
    else [earlierRoot, laterRoot] = [hashNode(path[step], earlierRoot), hashNode(path[step], laterRoot)];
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

function isCount(value: number): boolean {
  return Number.isSafeInteger(value) && value >= 0;
}
