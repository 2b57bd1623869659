import { encodeEntry, hashLeaf, provesInclusion } from '@aviso/evidence';
import type { Feed } from '@aviso/ledger-core';
import type { Session } from '@aviso/postgres';
import { proveInclusions } from '../log/proofs';
import { placeRecorded } from '../records/place-recorded';
import type { HistorySource } from '../records/record';
import { type AttemptName, gatherAttempts, type ReceiptMark, type ReceiptQuery } from './gather';

export interface IssuedReceipt {
  readonly entry: Buffer;
  /** Null unless it has the hash that the entry gives. */
  readonly body: Buffer | null;
  readonly index: number;
  readonly proof: readonly Buffer[];
  readonly checkpoint: string;
}

/** The attempt's row is not what was sealed, or is gone, or its event no longer gives the body that it sent. */
export const ALTERATIONS = ['changed', 'removed', 'body'] as const;
export type Alteration = (typeof ALTERATIONS)[number];

export interface IssuedReceipts {
  readonly receipts: readonly IssuedReceipt[];
  /** How many of the page's attempts are still on their way to the log. */
  readonly unsealed: number;
  readonly altered: readonly (AttemptName & { readonly problem: Alteration })[];
  readonly reached: ReceiptMark | null;
}

/**
 * A page of receipts, each checked against its checkpoint. One that fails is named as altered and is given all the same,
 * so that whoever verifies it also sees it fail.
 */
export async function issueReceipts(
  session: Session,
  history: HistorySource,
  feed: Feed,
  query: ReceiptQuery,
): Promise<IssuedReceipts> {
  const { found, missing, reached } = await gatherAttempts(history, feed, query);
  const { log, placed } = await placeRecorded(session, feed.id, found);
  const indexes = placed.flatMap(({ place }) => (typeof place === 'string' ? [] : [place.index]));
  const proofs = log ? await proveInclusions(session, log, indexes) : [];

  const receipts: IssuedReceipt[] = [];
  const altered: IssuedReceipts['altered'][number][] = missing.map((name) => ({
    ...name,
    problem: 'removed',
  }));
  let unsealed = 0;
  for (const { attempt, body, place } of placed) {
    const { deliveryId, number } = attempt;
    if (place === 'waiting') unsealed++;
    else if (place === 'absent' || !log) altered.push({ deliveryId, number, problem: 'changed' });
    else {
      const [entry, proof, { index }] = [encodeEntry(attempt), proofs[receipts.length] as Buffer[], place];
      receipts.push({
        entry,
        body: typeof body === 'string' ? null : body,
        index,
        proof,
        checkpoint: log.checkpoint,
      });
      if (!provesInclusion(proof, { index, hash: hashLeaf(entry) }, log))
        altered.push({ deliveryId, number, problem: 'changed' });
      else if (body === 'altered') altered.push({ deliveryId, number, problem: 'body' });
    }
  }
  return { receipts, unsealed, altered, reached };
}
