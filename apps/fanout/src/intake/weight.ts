import { groupBy } from '@aviso/batching';
import type { NewEvent, MatchedCopy, MatchedSubmission, Submission } from '@aviso/ledger-intake';

/**
 * Weight stands for the time that the ledger takes to store something, in units of one byte of data. A row costs about
 * as much as 3 kB of data, and a delivery in a line also writes that line.
 */
const EVENT_WEIGHT = 3_072;
const DELIVERY_WEIGHT = 3_072;
const ORDERED_DELIVERY_WEIGHT = 5_120;

/** The most that a transaction holds, unless one submission is heavier. It takes the ledger about a tenth of a second. */
export const TRANSACTION_WEIGHT = 6 * 2 ** 20;
/** How much of a partition or a stream is read before it is stored. */
export const RUN_WEIGHT = TRANSACTION_WEIGHT / 4;
/** How much of one tenant's run is stored at a time, once its deliveries are known. It leaves room for others. */
const PIECE_WEIGHT = (TRANSACTION_WEIGHT * 2) / 3;

/** A submission's weight without its deliveries and copies, which are not known until it has been matched. */
export function weightOf(submission: Submission): number {
  return submission.reduce((sum, event) => sum + eventWeight(event), 0);
}

export function matchedWeightOf(submission: MatchedSubmission): number {
  return submission.reduce(
    (sum, own) => sum + storedWeight(own) + (own.copy ? storedWeight(own.copy) : 0),
    0,
  );
}

function storedWeight(matched: MatchedCopy): number {
  return eventWeight(matched.event) + deliveriesWeight(matched);
}

function eventWeight({ data }: NewEvent): number {
  return EVENT_WEIGHT + data.length;
}

function deliveriesWeight({ event, endpoints }: MatchedCopy): number {
  const inLine = event.subject === undefined ? 0 : endpoints.filter(({ ordered }) => ordered).length;
  return inLine * ORDERED_DELIVERY_WEIGHT + (endpoints.length - inLine) * DELIVERY_WEIGHT;
}

/**
 * The tenant with the largest share of a submission. A batch that names several tenants waits in that tenant's turn.
 */
export function heaviestTenantOf(submission: Submission): string {
  if (submission.length === 1) return (submission[0] as NewEvent).tenantId;
  const shares = [...groupBy(submission, ({ tenantId }) => tenantId)].map(([tenantId, own]) => ({
    tenantId,
    weight: weightOf(own),
  }));
  return shares.reduce((heaviest, share) => (share.weight > heaviest.weight ? share : heaviest)).tenantId;
}

/** Cuts a run wherever the deliveries that it makes would crowd other tenants out of a transaction. */
export function* inPieces(run: readonly MatchedSubmission[]): Generator<MatchedSubmission[]> {
  let piece: MatchedSubmission[] = [];
  let pieceWeight = 0;
  for (const submission of run) {
    const weight = matchedWeightOf(submission);
    if (piece.length > 0 && pieceWeight + weight > PIECE_WEIGHT) {
      yield piece;
      [piece, pieceWeight] = [[], 0];
    }
    piece.push(submission);
    pieceWeight += weight;
  }
  yield piece;
}
