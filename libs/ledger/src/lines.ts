import { groupBy } from '@aviso/batching';
import { type Session, statement } from '@aviso/database';
import { sameKey } from './schema/same-key';

/**
 * The deliveries of one subject to one ordered endpoint. Of those pending, only the head has a due time.
 *
 * Whoever adds to a line or finishes one of its deliveries first locks it, and calls `promoteHeads` last. Otherwise
 * a head could finish unseen by the transaction that appends its successor, and leave that one stranded.
 */
export interface Line {
  readonly feedId: number;
  readonly endpointId: string;
  readonly subject: string;
}

const LINES = `json_to_recordset($1) AS given ("feedId" bigint, "endpointId" text, subject text, added integer)`;

const LOCK_LINES = statement<Line & { lastSequence: number }>(
  'lock-lines',
  `INSERT INTO ledger.lines AS line (feed_id, endpoint_id, subject, last_sequence)
   SELECT * FROM ${LINES} ORDER BY 1, 2, 3
   ON CONFLICT (feed_id, endpoint_id, subject) DO UPDATE SET last_sequence = line.last_sequence + excluded.last_sequence
   RETURNING feed_id::float8 AS "feedId", endpoint_id AS "endpointId", subject, last_sequence AS "lastSequence"`,
);

const PROMOTE_HEADS = statement(
  'promote-heads',
  `UPDATE ledger.queue SET due_at = statement_timestamp()
   FROM ${LINES}, LATERAL (
     SELECT feed_id, delivery_id, due_at FROM ledger.queue
     WHERE line = given.subject AND endpoint_id = given."endpointId"
     ORDER BY due_at IS NULL, sequence LIMIT 1
   ) head
   WHERE head.due_at IS NULL AND ${sameKey('queue', 'delivery_id', 'head.feed_id', 'head.delivery_id')}`,
);

function keyOf({ feedId, endpointId, subject }: Line): string {
  return `${feedId}/${endpointId}/${subject}`;
}

/** Each line once, with how often it was named times `addedEach`. */
function distinct(lines: readonly Line[], addedEach: 0 | 1): string {
  const groups = [...groupBy(lines, keyOf).values()];
  return JSON.stringify(groups.map((group) => ({ ...group[0], added: group.length * addedEach })));
}

export async function lockLines(session: Session, lines: readonly Line[]): Promise<void> {
  if (lines.length > 0) await session.write(LOCK_LINES, [distinct(lines, 0)]);
}

/** Locks the lines, and gives the next sequence number for each mention of one, in order. */
export async function extendLines(session: Session, lines: readonly Line[]): Promise<number[]> {
  if (lines.length === 0) return [];
  const rows = await session.run(LOCK_LINES, [distinct(lines, 1)]);
  const last = new Map(rows.map((row) => [keyOf(row), row.lastSequence]));
  const takeLast = (line: Line): number => {
    const sequence = last.get(keyOf(line)) as number;
    last.set(keyOf(line), sequence - 1);
    return sequence;
  };
  return lines.toReversed().map(takeLast).reverse();
}

/** Makes the first delivery of each headless line due now. */
export async function promoteHeads(session: Session, lines: readonly Line[]): Promise<void> {
  if (lines.length > 0) await session.write(PROMOTE_HEADS, [distinct(lines, 0)]);
}

/** The line that a pending delivery is in, as a list of one or none. */
export function lineOf(delivery: { feedId: number; endpointId: string; line: string | null }): Line[] {
  const { feedId, endpointId, line } = delivery;
  return line === null ? [] : [{ feedId, endpointId, subject: line }];
}
