import { LIMITS } from '@aviso/contracts';
import type { Feed } from '@aviso/ledger-core';
import type { StoredAttempt } from '../reading/attempt-facts';
import { filteringPauses } from '../reading/filtering';
import { bodySent } from '../records/body-sent';
import type { DeliveryRecord, HistorySource, RecordFilter } from '../records/record';

export interface AttemptName {
  readonly deliveryId: string;
  readonly number: number;
}

/** Where a page of receipts ends: with the event at `position`, or within it, with the attempt `last`. */
export interface ReceiptMark {
  readonly position: number;
  readonly last?: AttemptName;
}

export interface ReceiptQuery extends RecordFilter {
  readonly after: ReceiptMark;
  /** The most attempts that the page may cover, whether they have a receipt or not. */
  readonly limit: number;
}

export interface Gathered {
  readonly found: { readonly attempt: StoredAttempt; readonly body: ReturnType<typeof bodySent> }[];
  /** Attempts that their delivery counts, and that have no row. */
  readonly missing: AttemptName[];
  /** Null on the last page. */
  readonly reached: ReceiptMark | null;
}

/**
 * The attempts of one page of receipts, with their bodies. One event can have thousands of attempts, each with the whole
 * invoice as its body, so a page can end inside an event.
 */
export async function gatherAttempts(
  history: HistorySource,
  feed: Feed,
  { after, ...query }: ReceiptQuery,
): Promise<Gathered> {
  const page = await history.read(feed, { ...query, after: after.position - (after.last ? 1 : 0) });
  const found: Gathered['found'] = [];
  const missing: AttemptName[] = [];
  const pause = filteringPauses();
  let [reached, bytes] = [after, 0];

  for (const { event, deliveries } of page.records) {
    const wanted = deliveries.filter(({ id }) => id === (query.deliveryId ?? id));
    for (const { attempt, ...name } of attemptsAfter(
      wanted,
      event.position === after.position ? after.last : undefined,
    )) {
      if (found.length + missing.length === query.limit || bytes >= LIMITS.pageBytes)
        return { found, missing, reached };
      reached = { position: event.position, last: name };
      if (!attempt) missing.push(name);
      else {
        const body = bodySent(feed, event, attempt);
        found.push({ attempt, body });
        // A template can make a body much smaller than the data that it had to read, or larger.
        bytes += Math.max(event.data.length, body.length);
        await pause();
      }
    }
  }
  return { found, missing, reached: page.reached === null ? null : { position: page.reached } };
}

/** Every attempt that the deliveries count or have a row of, in order, from after `last`. */
function* attemptsAfter(
  deliveries: readonly DeliveryRecord[],
  last: AttemptName | undefined,
): Generator<AttemptName & { attempt: StoredAttempt | undefined }> {
  for (const { id: deliveryId, attemptCount, attempts } of deliveries) {
    if (last && deliveryId < last.deliveryId) continue;
    const given = deliveryId === last?.deliveryId ? last.number : 0;
    const rows = new Map(attempts.map((attempt) => [attempt.number, attempt]));
    for (let number = given + 1; number <= attemptCount; number++)
      yield { deliveryId, number, attempt: rows.get(number) };
    for (const [number, attempt] of rows)
      if (number > Math.max(given, attemptCount)) yield { deliveryId, number, attempt };
  }
}
