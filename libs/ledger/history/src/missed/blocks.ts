import { type Session, unprepared } from '@aviso/postgres';
import type { Doubt } from './doubts';
import type { Findings } from './examine';
import type { FeedStretch } from './stretches';

/** How many positions a block covers. Stored blocks depend on it, so it must never change. */
const BLOCK_SIZE = 4_096;
const CODES = { failed: 1, unsent: 2 } as const;

interface Block {
  readonly endpointId: string;
  readonly block: number;
  readonly verdicts: Buffer;
}

const READ_BLOCKS = unprepared<Block>(
  `SELECT DISTINCT ON (1, 2) "endpointId", block::float8, verdicts
   FROM (SELECT DISTINCT * FROM json_to_recordset($2) AS given ("endpointId" text, low bigint, high bigint)) given, LATERAL (
     SELECT block, verdicts FROM ledger.missed_blocks
     WHERE feed_id = $1 AND endpoint_id = "endpointId" AND block BETWEEN low AND high OFFSET 0
   ) found`,
);

const WRITE_BLOCKS = unprepared(
  `WITH given AS (
     SELECT * FROM json_to_recordset($2)
       AS given ("endpointId" text, block bigint, first bigint, failed integer, unsent integer, verdicts text)
   ), emptied AS (
     DELETE FROM ledger.missed_blocks WHERE ctid = ANY (ARRAY(
       SELECT (SELECT ctid FROM ledger.missed_blocks WHERE feed_id = $1 AND endpoint_id = "endpointId" AND block = given.block)
       FROM given WHERE first IS NULL
     ))
   )
   INSERT INTO ledger.missed_blocks (feed_id, endpoint_id, block, first_missed, failed, unsent, verdicts)
   SELECT $1, "endpointId", block, first, failed, unsent, decode(verdicts, 'base64') FROM given WHERE first IS NOT NULL
   ON CONFLICT (feed_id, endpoint_id, block) DO UPDATE
   SET first_missed = excluded.first_missed, failed = excluded.failed, unsent = excluded.unsent, verdicts = excluded.verdicts`,
);

const DOUBT_MISSES = unprepared(
  `INSERT INTO ledger.missed_doubts (feed_id, endpoint_id, after, through)
   SELECT feed_id, endpoint_id, $2, $3 FROM ledger.missed_surveys survey WHERE feed_id = $1 AND (
     SELECT true FROM ledger.missed_blocks
     WHERE feed_id = $1 AND endpoint_id = survey.endpoint_id AND block BETWEEN $4 AND $5 LIMIT 1
   )`,
);

const blockOf = (position: number): number => Math.floor(position / BLOCK_SIZE);

/** Has a stretch that has lost events examined again, for the endpoints that may have missed them. Call `lockSurveys` first. */
export async function doubtMissesIn(
  session: Session,
  feedId: number,
  { after, through }: FeedStretch,
): Promise<void> {
  await session.run(DOUBT_MISSES, [feedId, after, through, blockOf(after + 1), blockOf(through)]);
}

/** Replaces what was known of the examined positions with the findings. Gives how many blocks it wrote. */
export async function recordFindings(
  session: Session,
  feedId: number,
  doubts: readonly Doubt[],
  { misses, reached }: Findings,
): Promise<number> {
  const examined = doubts
    .filter(({ after }) => after < reached)
    .map(({ endpointId, after, through }) => ({
      endpointId,
      first: after + 1,
      last: Math.min(through, reached),
    }));
  const wanted = examined.map(({ endpointId, first, last }) => ({
    endpointId,
    low: blockOf(first),
    high: blockOf(last),
  }));
  const stored = await session.run(READ_BLOCKS, [feedId, JSON.stringify(wanted)]);
  const blocks = new Map(stored.map((row) => [`${row.endpointId}/${row.block}`, row]));

  for (const { endpointId, first, last } of examined) {
    for (let block = blockOf(first); block <= blockOf(last); block++) {
      const start = block * BLOCK_SIZE;
      blocks
        .get(`${endpointId}/${block}`)
        ?.verdicts.fill(0, Math.max(0, first - start), Math.min(BLOCK_SIZE, last + 1 - start));
    }
  }
  for (const { endpointId, position, verdict } of misses) {
    const block = blockOf(position);
    const key = `${endpointId}/${block}`;
    const row = blocks.get(key) ?? { endpointId, block, verdicts: Buffer.alloc(BLOCK_SIZE) };
    blocks.set(key, row);
    row.verdicts[position % BLOCK_SIZE] = CODES[verdict];
  }

  if (blocks.size > 0)
    await session.run(WRITE_BLOCKS, [feedId, JSON.stringify([...blocks.values()].map(toRow))]);
  return blocks.size;
}

function toRow({ endpointId, block, verdicts }: Block): object {
  const count = (code: number): number => verdicts.reduce((sum, each) => sum + Number(each === code), 0);
  const offset = verdicts.findIndex((code) => code !== 0);
  return {
    endpointId,
    block,
    first: offset < 0 ? null : block * BLOCK_SIZE + offset,
    failed: count(CODES.failed),
    unsent: count(CODES.unsent),
    verdicts: verdicts.toString('base64'),
  };
}
