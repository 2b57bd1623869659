import { randomBytes } from 'node:crypto';
import type { Realm } from '@aviso/contracts';
import {
  EMPTY_FRONTIER,
  formatCheckpoint,
  type Frontier,
  HASH_BYTES,
  isSignedBy,
  rootOf,
  signNote,
} from '@aviso/evidence';
import { LEAF_BYTES } from '@aviso/ledger-core';
import { type Transaction, unprepared } from '@aviso/postgres';
import type { Keyring } from '../log/keys';
import { DamagedLog, originStem, parseLog } from '../log/log';

/** What the sealer needs to go on with a log. */
export interface Head {
  readonly feedId: number;
  readonly origin: string;
  readonly frontier: Frontier;
  /** Undefined if the log has no checkpoint yet. */
  readonly keyId?: number;
}

export interface StoredHead extends Realm {
  readonly feedId: number;
  readonly keyId: number | null;
  readonly checkpoint: string | null;
  readonly frontier: Buffer | null;
  /** Where the stored leaves end. */
  readonly leafCount: number;
}

/**
 * The row's lock keeps an erasure from emptying the log under a sealer that is only signing it anew. A sealer that appends
 * also holds rows of the queue, which the erasure takes first.
 */
const READ_HEADS = unprepared<StoredHead>(
  `SELECT id::float8 AS "feedId", tenant_id AS "tenantId", environment, key_id AS "keyId", checkpoint, frontier,
          coalesce((SELECT first_index + length(leaves) / ${LEAF_BYTES} FROM ledger.log_bundles
                    WHERE feed_id = feeds.id ORDER BY first_index DESC LIMIT 1), 0)::float8 AS "leafCount"
   FROM ledger.feeds LEFT JOIN LATERAL (SELECT * FROM ledger.logs WHERE feed_id = feeds.id FOR UPDATE) log ON true
   WHERE id = ANY ($1::bigint[]) AND tenant_id IS NOT NULL`,
);

const WRITE_HEADS = unprepared(
  `INSERT INTO ledger.logs (feed_id, checkpoint, frontier, key_id)
   SELECT *, $4 FROM unnest($1::bigint[], $2::text[], $3::bytea[])
   ON CONFLICT (feed_id) DO UPDATE SET key_id = excluded.key_id, checkpoint = excluded.checkpoint, frontier = excluded.frontier`,
);

/** Leaves out the feeds of deleted tenants. */
export function readHeads(transaction: Transaction, feedIds: readonly number[]): Promise<StoredHead[]> {
  return transaction.run(READ_HEADS, [feedIds]);
}

/**
 * Holds what is stored against the last signature. Without this, whoever could write to the database could rewrite a log,
 * and have the sealer sign the result with its next attempt.
 */
export function checkHead(stored: StoredHead, { signer, verifiers }: Keyring): Head {
  const { feedId, keyId, checkpoint, leafCount } = stored;
  const stem = originStem(signer.name, stored);
  if (checkpoint === null) {
    if (leafCount > 0) throw new DamagedLog(feedId, 'it has leaves but no checkpoint');
    // The random end tells this log from that of an earlier tenant with the same id.
    return { feedId, origin: stem + randomBytes(8).toString('hex'), frontier: EMPTY_FRONTIER };
  }
  const { log, note } = parseLog(feedId, checkpoint);
  const frontier = { size: log.size, hashes: splitHashes(stored.frontier as Buffer) };
  if (!verifiers.some((verifier) => isSignedBy(note, verifier)))
    throw new DamagedLog(feedId, 'no key of this installation signed its checkpoint');
  if (!log.origin.startsWith(stem)) throw new DamagedLog(feedId, "its checkpoint is another log's");
  if (frontier.hashes.length !== countOnes(log.size) || !rootOf(frontier).equals(log.root))
    throw new DamagedLog(feedId, 'its tree is not the one that was signed');
  if (leafCount !== log.size)
    throw new DamagedLog(
      feedId,
      `its checkpoint has ${log.size} leaves, and those stored end at ${leafCount}`,
    );
  return { feedId, origin: log.origin, frontier, keyId: keyId as number };
}

export async function signHeads(
  transaction: Transaction,
  heads: readonly Head[],
  { signer, signerId }: Keyring,
): Promise<void> {
  const sign = ({ origin, frontier }: Head): string =>
    signNote(formatCheckpoint({ origin, size: frontier.size, root: rootOf(frontier) }), [signer]);
  await transaction.run(WRITE_HEADS, [
    heads.map(({ feedId }) => feedId),
    heads.map(sign),
    heads.map(({ frontier }) => Buffer.concat(frontier.hashes)),
    signerId,
  ]);
}

function splitHashes(joined: Buffer): Buffer[] {
  return Array.from({ length: Math.ceil(joined.length / HASH_BYTES) }, (_, index) =>
    joined.subarray(index * HASH_BYTES, (index + 1) * HASH_BYTES),
  );
}

/** A frontier has a hash for each one in its size's binary digits. The root alone would pass for any tree's frontier. */
function countOnes(size: number): number {
  return size.toString(2).replaceAll('0', '').length;
}
