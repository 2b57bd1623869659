import { type Database, onlyRow, unprepared } from '@aviso/postgres';
import { JOIN_CONTEXT } from '../reading/attempt-facts';
import { COPY_STATES, MAY_GO, OLD_EVENTS, REACHED } from '../retention/old-events.sql';
import { type Purge, purgeStep } from '../retention/purge-step';

/** About how large an attempt is in a line. Its template is stored once in the ledger, but repeated in every line. */
const ATTEMPT_BYTES = `1200 + octet_length(response_excerpt) + coalesce(octet_length(template_json), 0)`;

/** About how large an event's line is, without reading its payload. */
const LINE_BYTES = `size + 300 + (
  SELECT coalesce(sum(200 + (
    SELECT coalesce(sum(${ATTEMPT_BYTES}), 0) FROM ledger.attempts attempt ${JOIN_CONTEXT} WHERE delivery_id = delivery.id
  )), 0) FROM ledger.deliveries delivery WHERE position = old.position AND feed_id = $1
)`;

const FIND_READY = unprepared<{ ready: [position: number, bytes: number][]; reached: number | null }>(
  `SELECT coalesce(json_agg(json_build_array(position, ${LINE_BYTES}) ORDER BY position) FILTER (WHERE ${MAY_GO}), '[]') AS ready,
          ${REACHED} AS reached
   FROM (${OLD_EVENTS}) old`,
);

/** The events for one segment. */
export interface Choice {
  readonly positions: readonly number[];
  /** If it is not full, the feed has no more events that are ready to go. */
  readonly isFull: boolean;
}

/**
 * Chooses the next events after a position that may leave the ledger, until their lines come to `segmentBytes`. It yields
 * after each transaction, and returns undefined if the purge may not go on.
 */
export async function* chooseEvents(
  database: Database,
  purge: Purge,
  start: number,
  segmentBytes: number,
): AsyncGenerator<void, Choice | undefined> {
  const positions: number[] = [];
  let bytes = 0;
  for (let after: number | null = start; after !== null; yield) {
    const values: unknown[] = [purge.feedId, after, purge.cutoff];
    const chunk = await purgeStep(database, purge, async (transaction) => {
      await transaction.run(COPY_STATES, values);
      return onlyRow(await transaction.run(FIND_READY, values));
    });
    if (!chunk) return undefined;
    for (const [position, lineBytes] of chunk.ready) {
      positions.push(position);
      bytes += lineBytes;
      if (bytes >= segmentBytes) return { positions, isFull: true };
    }
    after = chunk.reached;
  }
  return { positions, isFull: false };
}
