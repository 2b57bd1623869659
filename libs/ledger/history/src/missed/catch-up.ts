import { createHash } from 'node:crypto';
import type { Interest } from '@aviso/directory';
import type { Feed } from '@aviso/ledger-core';
import { onlyRow, type Session, unprepared } from '@aviso/postgres';
import { positionBefore } from '../reading/events';
import type { SurveyAllowance } from './allowance';
import { addDoubts, type Doubt } from './doubts';
import { lapsesOf, type FeedStretch } from './stretches';

/** Up to this many positions are simply examined, since searching them by time would cost about as much. */
const SHORT_STRETCH = 1_000;
/** With more failed deliveries than this, a first survey goes through the whole feed instead of listing them. */
const MOST_LISTED = 5_000;

/** Where a feed ended at some moment, and what the purge had taken from it. */
export interface FeedEnd extends Feed {
  readonly nowMs: number;
  readonly purged: number;
  readonly lastPurge: string;
}

interface Survey {
  readonly endpointId: string;
  readonly position: number;
  readonly surveyedAtMs: number;
  readonly terms: string;
  readonly lastPurge: string;
}

/** The purge writes its row whenever it removes an event, even one before the last, so the row's `xmin` moves each time. */
const READ_END = unprepared<FeedEnd>(
  `SELECT id::float8, tenant_id AS "tenantId", environment, feeds.position::float8,
          date_part('epoch', now()) * 1000 AS "nowMs",
          coalesce(purges.position, 0)::float8 AS purged, coalesce(purges.xmin::text, '') AS "lastPurge"
   FROM ledger.feeds LEFT JOIN ledger.purges ON feed_id = id WHERE id = $1 AND tenant_id IS NOT NULL`,
);

const READ_SURVEYS = unprepared<Survey>(
  `SELECT endpoint_id AS "endpointId", position::float8, date_part('epoch', surveyed_at) * 1000 AS "surveyedAtMs",
          terms, last_purge AS "lastPurge"
   FROM ledger.missed_surveys WHERE feed_id = $1`,
);

const WRITE_SURVEYS = unprepared(
  `INSERT INTO ledger.missed_surveys (feed_id, endpoint_id, terms, position, surveyed_at, last_purge)
   SELECT $1, id, terms, $4, to_timestamp($5::float8 / 1000), $6 FROM unnest($2::text[], $3::text[]) given (id, terms)
   ON CONFLICT (feed_id, endpoint_id) DO UPDATE
   SET terms = excluded.terms, position = excluded.position, surveyed_at = excluded.surveyed_at, last_purge = excluded.last_purge`,
);

const FORGET_BLOCKS = unprepared('DELETE FROM ledger.missed_blocks WHERE feed_id = $1 AND endpoint_id = $2');

const LIST_FAILED = unprepared<{ positions: number[] }>(
  `SELECT ARRAY(
     SELECT position::float8 FROM ledger.routes, LATERAL (
       SELECT position FROM ledger.deliveries WHERE route = routes.id AND reason IS NOT NULL ORDER BY id LIMIT ${MOST_LISTED}
     ) failed WHERE feed_id = $1 AND endpoint_id = $2 LIMIT ${MOST_LISTED}
   ) AS positions`,
);

/** Gives nothing once the feed's tenant has been deleted. */
export async function readFeedEnd(session: Session, feedId: number): Promise<FeedEnd | undefined> {
  return (await session.run(READ_END, [feedId]))[0];
}

/**
 * Raises doubts over what has happened to the feed since each endpoint's last survey. An endpoint whose patterns or
 * filter have changed starts again. Gives the endpoints that the allowance reached.
 */
export async function catchUp(
  session: Session,
  feed: FeedEnd,
  endpoints: readonly Interest[],
  allowance: SurveyAllowance,
): Promise<Interest[]> {
  const surveys = new Map((await session.run(READ_SURVEYS, [feed.id])).map((row) => [row.endpointId, row]));
  const reached: Interest[] = [];
  const moved: Interest[] = [];
  const doubts: Doubt[] = [];
  for (const endpoint of endpoints) {
    const stored = surveys.get(endpoint.id);
    const survey = stored?.terms === termsOf(endpoint) ? stored : undefined;
    if (survey?.position !== feed.position || survey.lastPurge !== feed.lastPurge) {
      if (allowance.isSpent) continue;
      if (stored && !survey) await session.run(FORGET_BLOCKS, [feed.id, endpoint.id]);
      const stretches = survey
        ? await doubtsSince(survey, session, feed, endpoint, allowance)
        : await firstDoubts(session, feed, endpoint, allowance);
      allowance.spend('doubt', stretches.length);
      for (const stretch of stretches) doubts.push({ ...stretch, endpointId: endpoint.id });
      moved.push(endpoint);
    }
    reached.push(endpoint);
  }

  await addDoubts(session, feed.id, doubts);
  if (moved.length > 0) {
    const surveyed = [moved.map(({ id }) => id), moved.map(termsOf)];
    await session.run(WRITE_SURVEYS, [feed.id, ...surveyed, feed.position, feed.nowMs, feed.lastPurge]);
  }
  return reached;
}

function termsOf({ patterns, filter, createdAt }: Interest): string {
  return createHash('sha256')
    .update(JSON.stringify([patterns, filter, createdAt]))
    .digest('base64');
}

/** Failures raise their own doubts, so an endpoint that has had no lapse since its survey needs no new event examined. */
async function doubtsSince(
  survey: Survey,
  session: Session,
  feed: FeedEnd,
  endpoint: Interest,
  allowance: SurveyAllowance,
): Promise<FeedStretch[]> {
  const purged = survey.lastPurge === feed.lastPurge ? [] : [{ after: 0, through: feed.purged }];
  if (lapsesOf(endpoint).every(({ untilMs }) => untilMs < survey.surveyedAtMs)) return purged;
  return [...purged, ...(await lapsesAfter(survey.position, session, feed, endpoint, allowance))];
}

async function firstDoubts(
  session: Session,
  feed: FeedEnd,
  endpoint: Interest,
  allowance: SurveyAllowance,
): Promise<FeedStretch[]> {
  const whole = [{ after: 0, through: feed.position }];
  if (feed.position <= SHORT_STRETCH) return whole;
  const { positions } = onlyRow(await session.run(LIST_FAILED, [feed.id, endpoint.id]));
  allowance.spend('statement');
  allowance.spend('delivery', positions.length);
  if (positions.length === MOST_LISTED) return whole;
  const failed = positions.map((position) => ({ after: position - 1, through: position }));
  return [...failed, ...(await lapsesAfter(0, session, feed, endpoint, allowance))];
}

/** The positions after `start` at which an event that the endpoint wants may have got no delivery. */
async function lapsesAfter(
  start: number,
  session: Session,
  feed: FeedEnd,
  endpoint: Interest,
  allowance: SurveyAllowance,
): Promise<FeedStretch[]> {
  if (feed.position - start <= SHORT_STRETCH) return [{ after: start, through: feed.position }];
  const stretches: FeedStretch[] = [];
  for (const { fromMs, untilMs } of lapsesOf(endpoint)) {
    allowance.spend('statement', 2);
    const through = untilMs === Infinity ? feed.position : await positionBefore(session, feed, untilMs);
    if (through <= start) break;
    stretches.push({ after: Math.max(start, await positionBefore(session, feed, fromMs)), through });
  }
  return stretches;
}
