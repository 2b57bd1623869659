import { type Session, unprepared } from '@aviso/postgres';
import type { FeedStretch } from './stretches';

/** Positions that must be examined, for the first time or again, before an endpoint's count is exact. */
export interface Doubt extends FeedStretch {
  readonly endpointId: string;
}

export interface StoredDoubt extends Doubt {
  readonly id: number;
}

const ADD_DOUBTS = unprepared(
  `INSERT INTO ledger.missed_doubts (feed_id, endpoint_id, after, through)
   SELECT $1, * FROM json_to_recordset($2) AS given ("endpointId" text, after bigint, through bigint) WHERE after < through`,
);

const READ_DOUBTS = unprepared<StoredDoubt>(
  `SELECT wanted AS "endpointId", id::float8, after::float8, through::float8 FROM unnest($2::text[]) wanted, LATERAL (
     SELECT id, after, through FROM ledger.missed_doubts WHERE feed_id = $1 AND endpoint_id = wanted ORDER BY after LIMIT $3
   ) first`,
);

const RESOLVE_DOUBTS = unprepared(
  `WITH own AS MATERIALIZED (
     SELECT found.* FROM json_to_recordset($2) AS given ("endpointId" text, after bigint, id bigint), LATERAL (
       SELECT ctid, through FROM ledger.missed_doubts
       WHERE feed_id = $1 AND endpoint_id = given."endpointId" AND after = given.after AND id = given.id LIMIT 1
     ) found
   ), shortened AS (
     UPDATE ledger.missed_doubts SET after = $3 WHERE ctid = ANY (ARRAY(SELECT ctid FROM own WHERE through > $3))
   )
   DELETE FROM ledger.missed_doubts WHERE ctid = ANY (ARRAY(SELECT ctid FROM own WHERE through <= $3))`,
);

export async function addDoubts(session: Session, feedId: number, doubts: readonly Doubt[]): Promise<void> {
  if (doubts.length > 0) await session.run(ADD_DOUBTS, [feedId, JSON.stringify(doubts)]);
}

/** The first `limit` doubts of each of these endpoints. */
export function readDoubts(
  session: Session,
  feedId: number,
  endpointIds: readonly string[],
  limit: number,
): Promise<StoredDoubt[]> {
  return session.run(READ_DOUBTS, [feedId, endpointIds, limit]);
}

/**
 * Takes the positions up to `reached` out of these doubts. They must have been read before their positions were
 * examined. A doubt that was raised since then is left alone, because the examination may not have seen its cause.
 */
export async function resolveDoubts(
  session: Session,
  feedId: number,
  doubts: readonly StoredDoubt[],
  reached: number,
): Promise<void> {
  const begun = doubts.filter(({ after }) => after < reached);
  await session.run(RESOLVE_DOUBTS, [feedId, JSON.stringify(begun), reached]);
}
