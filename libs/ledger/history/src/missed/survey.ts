import { groupBy } from '@aviso/batching';
import { type Interest, readInterests } from '@aviso/directory';
import type { Feed } from '@aviso/ledger-core';
import { type Session, type Transaction, unprepared } from '@aviso/postgres';
import { SurveyAllowance } from './allowance';
import { recordFindings } from './blocks';
import { catchUp, readFeedEnd } from './catch-up';
import { readDoubts, resolveDoubts, type StoredDoubt } from './doubts';
import { examine } from './examine';

const EVENTS_PER_STEP = 2_000;
/** An event can have a delivery at every endpoint, so a step reads fewer events in a realm that has many. */
const DELIVERIES_PER_STEP = 20_000;

/** The events that an endpoint wants, has not got and is not going to get. */
export interface MissedCount {
  readonly endpoint_id: string;
  readonly failed: number;
  readonly unsent: number;
  readonly since: Date | null;
  /** False while some of the feed has yet to be examined. */
  readonly complete: boolean;
}

export interface MissedSurvey extends MissedCount {
  /** No event at or before this position is missed, even if the count is not complete. Null if none is missed at all. */
  readonly clearThrough: number | null;
}

const SURVEYS_KEY = `hashtextextended('ledger.missed', $1)`;
const LOCK_SURVEYS = unprepared(`SELECT pg_advisory_xact_lock(${SURVEYS_KEY})`);

/** An SQL condition that takes the lock of `lockSurveys` on the feed `$1`, and is false if it would have to wait. */
export const NO_SURVEY_IS_RUNNING = `(SELECT pg_try_advisory_xact_lock(${SURVEYS_KEY}))`;

/** The planner cannot tell how short the stretches are, and would scan a table or compile code for a few rows. */
const PREFER_PROBES = unprepared(
  `SELECT set_config(name, 'off', true) FROM unnest(ARRAY['jit', 'enable_seqscan', 'enable_bitmapscan']) name`,
);

const READ_TOTALS = unprepared<
  Omit<MissedCount, 'complete'> & { first: number | null; doubted: number | null }
>(
  `SELECT wanted AS endpoint_id, coalesce(failed, 0)::float8 AS failed, coalesce(unsent, 0)::float8 AS unsent, first::float8,
          (SELECT accepted_at FROM ledger.events WHERE feed_id = $1 AND position >= first ORDER BY position LIMIT 1) AS since,
          (SELECT min(after)::float8 FROM ledger.missed_doubts WHERE feed_id = $1 AND endpoint_id = wanted) AS doubted
   FROM unnest($2::text[]) WITH ORDINALITY AS given (wanted, place), LATERAL (
     SELECT sum(failed) AS failed, sum(unsent) AS unsent, min(first_missed) AS first FROM ledger.missed_blocks
     WHERE feed_id = $1 AND endpoint_id = wanted
   ) total ORDER BY place`,
);

/** Only one transaction at a time may write what is known of a feed's missed events. Take this before `lockHistory`. */
export async function lockSurveys(transaction: Transaction, feedId: number): Promise<void> {
  await transaction.run(LOCK_SURVEYS, [feedId]);
}

/**
 * Counts what a feed's endpoints have missed, or one of them.
 *
 * What has been found is kept in blocks. Doubts name the positions where the blocks may be wrong: new events that may
 * lack a delivery, and deliveries that have failed, been queued again or been purged. Each call resolves as many doubts
 * as its allowance covers, so its cost does not depend on the feed's length, and the next call goes on from there.
 */
export async function surveyMissed(
  transaction: Transaction,
  feed: Feed,
  endpointId?: string,
  allowance = new SurveyAllowance(),
): Promise<MissedSurvey[]> {
  await transaction.run(PREFER_PROBES);
  await lockSurveys(transaction, feed.id);
  // The end is read first. An endpoint that is read later then shows every change that bears on the events up to there.
  const end = await readFeedEnd(transaction, feed.id);
  if (!end) return [];
  const all = await readInterests(transaction, feed);
  const endpoints = all.filter(({ id }) => endpointId === undefined || id === endpointId);
  const caughtUp = await catchUp(transaction, end, endpoints, allowance);
  const limit = Math.min(EVENTS_PER_STEP, Math.ceil(DELIVERIES_PER_STEP / all.length));

  let open = caughtUp;
  while (open.length > 0) {
    open = await step(transaction, feed.id, open, limit, allowance);
    if (allowance.isSpent) break;
  }

  const totals = await transaction.run(READ_TOTALS, [feed.id, endpoints.map(({ id }) => id)]);
  return totals.map(({ first, doubted, ...count }) => {
    const isAmong = (some: Interest[]): boolean => some.some(({ id }) => id === count.endpoint_id);
    const bounds = isAmong(caughtUp) ? [first && first - 1, doubted].filter((bound) => bound !== null) : [0];
    const clearThrough = bounds.length > 0 ? Math.min(...bounds) : null;
    return { ...count, complete: isAmong(caughtUp) && !isAmong(open), clearThrough };
  });
}

/** Resolves some doubts, and gives the endpoints that have more. */
async function step(
  session: Session,
  feedId: number,
  open: readonly Interest[],
  limit: number,
  allowance: SurveyAllowance,
): Promise<Interest[]> {
  const perEndpoint = Math.ceil(EVENTS_PER_STEP / open.length);
  const read = await readDoubts(
    session,
    feedId,
    open.map(({ id }) => id),
    perEndpoint,
  );
  if (read.length === 0) return [];
  const groups = groupBy(read, ({ endpointId }) => endpointId);

  // Endpoints that are nearly done go first, or one with a long way to go would keep the others' counts incomplete.
  const isWhole = (own: readonly StoredDoubt[]): boolean => own.length < perEndpoint;
  const nearlyDone = [...groups.values()].filter((own) => isWhole(own) && lengthOf(own) <= EVENTS_PER_STEP);
  const doubts = nearlyDone.length > 0 ? nearlyDone.flat() : read;

  const findings = await examine(session, feedId, { endpoints: open, doubts, limit }, allowance);
  allowance.spend('block', await recordFindings(session, feedId, doubts, findings));
  await resolveDoubts(session, feedId, doubts, findings.reached);
  allowance.spend('doubt', read.length);
  allowance.spend('statement', 5);

  const resolved = new Set(doubts.filter(({ through }) => through <= findings.reached));
  return open.filter(({ id }) => {
    const own = groups.get(id);
    return own && !(isWhole(own) && own.every((doubt) => resolved.has(doubt)));
  });
}

function lengthOf(doubts: readonly StoredDoubt[]): number {
  return doubts.reduce((sum, { after, through }) => sum + through - after, 0);
}
