import { HASH_BYTES } from '@aviso/evidence';

/** An attempt as a log holds it: which attempt it is, and the hash of its entry. */
export interface Leaf {
  /** It may be given with hyphens, and is unpacked without them. */
  readonly deliveryUuid: string;
  readonly number: number;
  readonly hash: Buffer;
}

const NUMBER_AT = 16;
const HASH_AT = NUMBER_AT + 4;
export const LEAF_BYTES = HASH_AT + HASH_BYTES;

/**
 * Leaves are stored side by side in one `bytea`, because a row for each would cost more than the leaf does. In SQL a leaf
 * is `uuid_send(delivery_id) || int4send(number) || hash`.
 */
export function packLeaves(leaves: readonly Leaf[]): Buffer {
  const packed = Buffer.alloc(leaves.length * LEAF_BYTES);
  leaves.forEach(({ deliveryUuid, number, hash }, index) => {
    const at = index * LEAF_BYTES;
    packed.write(deliveryUuid.replaceAll('-', ''), at, 'hex');
    packed.writeInt32BE(number, at + NUMBER_AT);
    hash.copy(packed, at + HASH_AT);
  });
  return packed;
}

export function unpackLeaves(packed: Buffer): Leaf[] {
  return Array.from({ length: Math.floor(packed.length / LEAF_BYTES) }, (_, index) => {
    const at = index * LEAF_BYTES;
    return {
      deliveryUuid: packed.toString('hex', at, at + NUMBER_AT),
      number: packed.readInt32BE(at + NUMBER_AT),
      hash: packed.subarray(at + HASH_AT, at + LEAF_BYTES),
    };
  });
}
