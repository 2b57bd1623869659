import { appendLeaves, EMPTY_FRONTIER, rootOf, rootOfLeaves } from './frontier';
import { hashLeaf, hashNode, joinSubtrees } from './hashes';
import { planConsistency, planInclusion, provesConsistency, provesInclusion } from './proofs';

const leaves = Array.from({ length: 21 }, (_, index) => hashLeaf(Buffer.from(`entry ${index}`)));
const other = hashLeaf(Buffer.from('another entry'));
const headAt = (size) => ({ size, root: rootOfLeaves(leaves.slice(0, size)) });
const hashOf = ({ level, index }) => rootOfLeaves(leaves.slice(index * 2 ** level, (index + 1) * 2 ** level));
const proofOf = (steps) => steps.map((subtrees) => joinSubtrees(subtrees.map(hashOf)));
const pairs = leaves.flatMap((_, last) => leaves.slice(0, last + 1).map((_, index) => [index, last + 1]));

/** The proof with each hash replaced, with each left out, and with one too many. */
const spoilt = (proof) => [
  ...proof.map((_, step) => proof.with(step, other)),
  ...proof.map((_, step) => proof.toSpliced(step, 1)),
  [...proof, other],
];

it('proves each leaf of each tree, and nothing else', () => {
  for (const [index, size] of pairs) {
    const [proof, leaf, head] = [
      proofOf(planInclusion(index, size)),
      { index, hash: leaves[index] },
      headAt(size),
    ];
    expect(provesInclusion(proof, leaf, head)).toBe(true);
    expect(provesInclusion(proof, { index, hash: other }, head)).toBe(false);
    expect(provesInclusion(proof, { ...leaf, index: index + 1 }, head)).toBe(false);
    expect(spoilt(proof).filter((wrong) => provesInclusion(wrong, leaf, head))).toEqual([]);
  }
});

it('proves that each tree extends each earlier one, and no other', () => {
  for (const [index, size] of pairs) {
    const [proof, earlier, later] = [
      proofOf(planConsistency(index + 1, size)),
      headAt(index + 1),
      headAt(size),
    ];
    expect(provesConsistency(proof, earlier, later)).toBe(true);
    expect(provesConsistency(proof, { ...earlier, root: other }, later)).toBe(false);
    expect(provesConsistency(proof, earlier, { ...later, root: other })).toBe(false);
    expect(spoilt(proof).filter((wrong) => provesConsistency(wrong, earlier, later))).toEqual([]);
  }
});

it('grows to the same root in any steps, and tells of each subtree that it completes', () => {
  const completed = [];
  const onComplete = (subtree, hash) => completed.push([subtree, hash]);
  const first = appendLeaves(EMPTY_FRONTIER, leaves.slice(0, 7), onComplete);
  expect(rootOf(appendLeaves(first, leaves.slice(7), onComplete))).toEqual(rootOfLeaves(leaves));
  expect(completed).toHaveLength(10 + 5 + 2 + 1);
  for (const [subtree, hash] of completed) expect(hash).toEqual(hashOf(subtree));
});

it('takes only the empty tree for one of no leaves', () => {
  expect(provesConsistency([], headAt(0), headAt(5))).toBe(true);
  expect(provesConsistency([], { size: 0, root: other }, headAt(5))).toBe(false);
  expect(provesConsistency([], headAt(0), { size: 0, root: other })).toBe(false);
});

it('refuses a proof whose hashes have other lengths, though they join to the same bytes', () => {
  const [first, second, third] = proofOf(planConsistency(6, 7));
  const moved = [
    Buffer.concat([first, second]).subarray(0, 31),
    Buffer.concat([first, second]).subarray(31),
    third,
  ];
  const earlier = { size: 6, root: hashNode(third, moved[0]) };

  expect(provesConsistency(moved, earlier, headAt(7))).toBe(false);
});
