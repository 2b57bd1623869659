import { hash } from 'node:crypto';

/** The hashes of a Merkle tree, as RFC 6962 defines them in its section 2.1. */

export const HASH_BYTES = 32;

const LEAF_PREFIX = Buffer.of(0);
const NODE_PREFIX = Buffer.of(1);

/** Every attempt is hashed twice. Node gives a digest as text at a third of the cost of a `Hash` object and its buffer. */
export function sha256(content: Uint8Array | string): Buffer {
  return Buffer.from(hash('sha256', content, 'binary'), 'binary');
}

/** Text stands for its bytes in UTF-8. */
export function hashLeaf(entry: Uint8Array | string): Buffer {
  return sha256(typeof entry === 'string' ? `\0${entry}` : Buffer.concat([LEAF_PREFIX, entry]));
}

export function hashNode(left: Uint8Array, right: Uint8Array): Buffer {
  return sha256(Buffer.concat([NODE_PREFIX, left, right]));
}

/** The root over complete subtrees that lie side by side, given from the largest, on the left, to the smallest. */
export function joinSubtrees(hashes: readonly Buffer[]): Buffer {
  if (hashes.length === 0) return sha256(Buffer.alloc(0));
  return hashes.reduceRight((right, left) => hashNode(left, right));
}
