import { type Session, statement, type Transaction, unprepared } from '@aviso/postgres';
import { hasArrived } from './arrival';
import { sameKey } from './schema/same-key';

/**
 * The deliveries of one subject to one ordered endpoint. Only the first pending one, the head, has a due time. A claim
 * finds nothing without one, and that is all that keeps a line in order.
 *
 * A transaction that adds to a line, or finishes one of its deliveries, must lock the line first and leave it with a head.
 * Without the lock, one transaction could finish the head and see no successor, while another adds a successor and still
 * sees the head. The successor would never get a due time.
 */
export interface Line {
  readonly feedId: number;
  readonly endpointId: string;
  /** The `documentKey` of its events. */
  readonly subject: string;
}

/** How many of a line's pending deliveries are compared to find the earliest event, where their numbers do not tell. */
export const LONGEST_SORTED_LINE = 1_000;

const LINES = `json_to_recordset($1) AS given ("feedId" bigint, "endpointId" text, subject text)`;

/**
 * SQL for the first pending delivery of a line, if it has any: its head, or else the one with the lowest number. With
 * `count`, the next ones follow by number.
 *
 * It asks for the first row from this line onwards, and then whether that is in the line. Asked plainly, the planner may
 * go through all of the endpoint's rows by another index, which looks as cheap while the queue is empty. The feed is
 * compared because a deleted tenant's endpoint id can be used again while its deliveries are still queued.
 */
export function firstInLine(feedId: string, endpointId: string, subject: string, count = '1'): string {
  const isInLine = `line = ${subject} AND endpoint_id = ${endpointId}`;
  return `
    SELECT feed_id, delivery_id, due_at, position, sequence FROM (
      SELECT feed_id, delivery_id, due_at, position, sequence, ${isInLine} AS is_in_line FROM ledger.queue
      WHERE (line, endpoint_id) >= (${subject}, ${endpointId}) AND line <= ${subject}
        AND CASE WHEN ${isInLine} THEN feed_id = ${feedId} ELSE true END
      ORDER BY line, endpoint_id, due_at IS NULL, sequence LIMIT ${count}
    ) first WHERE is_in_line`;
}

/** SQL for the lines whose deliveries all wait for a head that is not there, and how many wait in each. */
export const HEADLESS_LINES = `(
  SELECT feed_id, endpoint_id, line, count(*) AS waiting FROM ledger.queue WHERE line IS NOT NULL
  GROUP BY feed_id, endpoint_id, line HAVING count(due_at) = 0)`;

const FIND_HEADLESS = unprepared<Line>(
  `SELECT feed_id::float8 AS "feedId", endpoint_id AS "endpointId", line AS subject
   FROM ${HEADLESS_LINES} headless JOIN ledger.feeds ON feeds.id = feed_id WHERE tenant_id IS NOT NULL LIMIT 1000`,
);

const GIVEN_LINE = `
  ledger.lines WHERE feed_id = given."feedId" AND endpoint_id = given."endpointId" AND subject = given.subject`;

/** Lines are always locked in sorted order, so two transactions that want the same ones cannot deadlock. */
const LOCK_LINES = statement(
  'lock-lines',
  `SELECT count(*) FROM (SELECT * FROM ${LINES} ORDER BY 1, 2, 3) given, LATERAL (SELECT FROM ${GIVEN_LINE} FOR UPDATE) line`,
);

const LOCK_FREE_LINES = statement<{ place: number }>(
  'lock-free-lines',
  `SELECT place::integer - 1 AS place
   FROM ROWS FROM (json_to_recordset($1) AS ("feedId" bigint, "endpointId" text, subject text))
     WITH ORDINALITY AS given ("feedId", "endpointId", subject, place)
   WHERE CASE WHEN (SELECT true FROM ${GIVEN_LINE} FOR UPDATE SKIP LOCKED) THEN false
              ELSE (SELECT true FROM ${GIVEN_LINE}) END`,
);

const GIVEN_KEY = ['given."feedId"', 'given."endpointId"', 'given.subject'] as const;

/** SQL conditions on `front`, the given line's first row. Numbers follow the order of events unless a recovery shuffled them. */
const IS_SHUFFLED = `front.sequence <= (SELECT shuffled_through FROM ${GIVEN_LINE})`;
const HAS_LOWER_NUMBER_BEHIND = `front.sequence > (SELECT min(sequence) FROM (${firstInLine(...GIVEN_KEY, '2')}) pair)`;

/** SQL for the deliveries that may hold the given line's earliest pending event: only `front`, unless `isInDoubt`. */
function candidates(isInDoubt: string): string {
  return firstInLine(...GIVEN_KEY, `CASE WHEN ${isInDoubt} THEN ${LONGEST_SORTED_LINE} ELSE 1 END`);
}

const PROMOTE_HEADS = statement(
  'promote-heads',
  `UPDATE ledger.queue SET due_at = statement_timestamp()
   FROM ${LINES}, LATERAL (${firstInLine(...GIVEN_KEY)}) front,
     LATERAL (SELECT * FROM (${candidates(IS_SHUFFLED)}) candidate ORDER BY position LIMIT 1) head
   WHERE front.due_at IS NULL AND ${sameKey('queue', 'delivery_id', 'head.feed_id', 'head.delivery_id')}`,
);

/** A claim does not lock the line, so `claim` is tested on the row that is updated, which waits for a claim in progress. */
const DEMOTE_HEADS = statement(
  'demote-heads',
  `UPDATE ledger.queue SET due_at = NULL
   FROM ${LINES}, LATERAL (${firstInLine(...GIVEN_KEY)}) front, LATERAL (
     SELECT FROM (${candidates(`${IS_SHUFFLED} OR ${HAS_LOWER_NUMBER_BEHIND}`)}) candidate
     WHERE candidate.position < front.position AND NOT ${hasArrived('candidate.delivery_id')} LIMIT 1
   ) earlier
   WHERE front.due_at IS NOT NULL AND claim IS NULL
     AND ${sameKey('queue', 'delivery_id', 'front.feed_id', 'front.delivery_id')}`,
);

const MARK_SHUFFLED = statement(
  'mark-shuffled',
  `UPDATE ledger.lines SET shuffled_through = last_sequence
   WHERE ctid = ANY (ARRAY(SELECT (SELECT ctid FROM ${GIVEN_LINE}) FROM ${LINES}))`,
);

/** The SQL of `lockLines`, `demoteLateHeads` and `promoteHeads`, for a routine whose first parameter is `linesJson`. */
export const LINE_STEPS = { lock: LOCK_LINES.text, demote: DEMOTE_HEADS.text, promote: PROMOTE_HEADS.text };

export function linesJson(lines: readonly Line[]): string {
  return JSON.stringify(distinct(lines));
}

function keyOf({ feedId, endpointId, subject }: Line): string {
  return `${feedId}/${endpointId}/${subject}`;
}

function distinct(lines: readonly Line[]): Line[] {
  return [...new Map(lines.map((line) => [keyOf(line), line])).values()];
}

/** Locks the lines that exist. It makes none, since that would bring back a subject that was erased with its tenant. */
export async function lockLines(transaction: Transaction, lines: readonly Line[]): Promise<void> {
  if (lines.length > 0) await transaction.write(LOCK_LINES, [linesJson(lines)]);
}

/** Locks the lines that nobody else holds, without waiting. The function that it returns says whether a line was skipped. */
export async function lockFreeLines(
  transaction: Transaction,
  lines: readonly Line[],
): Promise<(line: Line) => boolean> {
  const wanted = distinct(lines);
  const left = wanted.length > 0 ? await transaction.run(LOCK_FREE_LINES, [JSON.stringify(wanted)]) : [];
  const heldElsewhere = new Set(left.map(({ place }) => keyOf(wanted[place] as Line)));
  return (line) => heldElsewhere.has(keyOf(line));
}

/**
 * Sends a head back to wait if an earlier event that has never arrived has joined its line. Follow it with `promoteHeads`.
 * A head that is in flight keeps its place, and gives way when its attempt has failed.
 */
export async function demoteLateHeads(transaction: Transaction, lines: readonly Line[]): Promise<void> {
  if (lines.length > 0) await transaction.write(DEMOTE_HEADS, [linesJson(lines)]);
}

/** Notes that these lines' latest numbers went to old events, which must still go before newer ones. */
export async function markShuffled(transaction: Transaction, lines: readonly Line[]): Promise<void> {
  if (lines.length > 0) await transaction.write(MARK_SHUFFLED, [linesJson(lines)]);
}

/** Makes the earliest event of each headless line due now. */
export async function promoteHeads(transaction: Transaction, lines: readonly Line[]): Promise<void> {
  if (lines.length > 0) await transaction.write(PROMOTE_HEADS, [linesJson(lines)]);
}

/** This reads the whole queue, so run it on `Database.planned`, where the planner may choose a scan. */
export function findHeadless(session: Session): Promise<Line[]> {
  return session.run(FIND_HEADLESS);
}

/** The line that a pending delivery is in, as a list of one or none. */
export function lineOf(delivery: { feedId: number; endpointId: string; line: string | null }): Line[] {
  const { feedId, endpointId, line } = delivery;
  return line === null ? [] : [{ feedId, endpointId, subject: line }];
}
