import type { Environment, Wake } from '@aviso/contracts';
import { readEndpointForSending, readEndpointsForMatching } from '@aviso/directory';
import { type Feed, lockHistory } from '@aviso/ledger-core';
import { type Database, onlyRow, type Session, type Transaction, unprepared } from '@aviso/postgres';
import { addDoubts } from '../missed/doubts';
import { readSlice } from '../reading/events';
import { mayBeTried, type Task, tryStep } from '../setbacks';
import { checkOutcomes, trackOutcomes } from './outcomes';
import { passingFilter } from './passing-filter';
import type { StopReason } from './recoveries';
import { findMissed, requeue } from './requeue';
import { nextStepSize } from './step-size';
import { withWholeSubjects } from './whole-subjects';

/** How long an endpoint is given to take what a step has queued. */
export const RECOVERY_STEP_MS = 100;
/** How many matching events a step looks at, however few of them it may queue. */
const SCAN = 1_000;

interface Running {
  readonly id: string;
  readonly feedId: number;
  readonly tenantId: string;
  readonly environment: Environment;
  readonly endpointId: string;
  readonly position: number;
  readonly lastPosition: number;
  readonly includePending: boolean;
  readonly stepSize: number;
  readonly nowMs: number;
}

interface Progress {
  readonly position: number;
  readonly queued: number;
  readonly stepSize: number;
  readonly restMs: number;
  readonly reason?: StopReason;
}

/** Finds the recovery that has waited longest for a step, and skips any that another replica is stepping. */
const FIND_NEXT = unprepared<Task>(
  `SELECT 'recovery' AS work, recovery.id AS target, feed_id::float8 AS "feedId"
   FROM ledger.recoveries recovery JOIN ledger.feeds ON feeds.id = feed_id
   WHERE finished_at IS NULL AND next_step_at <= now() AND tenant_id IS NOT NULL AND ${mayBeTried('recovery', 'recovery.id')}
   ORDER BY next_step_at LIMIT 1 FOR UPDATE OF recovery SKIP LOCKED`,
);

const TAKE = unprepared<Running>(
  `SELECT recovery.id, feed_id::float8 AS "feedId", tenant_id AS "tenantId", environment, endpoint_id AS "endpointId",
          recovery.position::float8, last_position::float8 AS "lastPosition", pace AS "stepSize",
          include_pending AS "includePending",
          floor(date_part('epoch', now()) * 1000) AS "nowMs"
   FROM ledger.recoveries recovery JOIN ledger.feeds ON feeds.id = feed_id
   WHERE recovery.id = $1 AND finished_at IS NULL AND next_step_at <= now() AND tenant_id IS NOT NULL
   FOR UPDATE OF recovery SKIP LOCKED`,
);

const COUNT_WAITING = unprepared<{ count: number }>(
  `SELECT count(*)::integer FROM (SELECT FROM ledger.queue WHERE endpoint_id = $1 AND due_at <= now() LIMIT ${SCAN}) due`,
);

const NOTE_PROGRESS = unprepared(
  `UPDATE ledger.recoveries
   SET position = $2, queued = queued + $3, pace = $4, next_step_at = clock_timestamp() + $5 * interval '1 ms', reason = $6,
       finished_at = CASE WHEN $2 = last_position OR $6::text IS NOT NULL THEN now() END
   WHERE id = $1`,
);

const ANY_RUNNING = unprepared('SELECT FROM ledger.recoveries WHERE finished_at IS NULL LIMIT 1');

export async function hasRunningRecovery(session: Session): Promise<boolean> {
  return (await session.run(ANY_RUNNING)).length > 0;
}

/**
 * Takes one recovery one step on, in one transaction, so that its progress commits with its deliveries.
 * Gives the wakes to send, or nothing if no recovery is ready for a step.
 */
export async function stepRecovery(database: Database): Promise<Wake[] | undefined> {
  const [task] = await database.run(FIND_NEXT);
  return task && ((await tryStep(database, task, (session) => step(session, task.target))) ?? []);
}

async function step(transaction: Transaction, id: string): Promise<Wake[]> {
  const [recovery] = await transaction.run(TAKE, [id]);
  if (!recovery) return [];
  const { position, queued, stepSize, restMs, reason } = await advance(transaction, recovery);
  await transaction.run(NOTE_PROGRESS, [recovery.id, position, queued, stepSize, restMs, reason]);
  const { endpointId, tenantId, nowMs } = recovery;
  return queued > 0 ? [{ endpointId, tenantId, deliveryIds: [], dueAtMs: nowMs }] : [];
}

async function advance(transaction: Transaction, recovery: Running): Promise<Progress> {
  const { endpointId, position, lastPosition } = recovery;
  const feed: Feed = { ...recovery, id: recovery.feedId };
  const waiting = onlyRow(await transaction.run(COUNT_WAITING, [endpointId])).count;
  const { stepSize, mayQueue } = nextStepSize(recovery.stepSize, waiting);
  const standstill = { position, queued: 0, stepSize, restMs: RECOVERY_STEP_MS };
  if (!mayQueue) return standstill;

  await lockHistory(transaction, feed.id);
  const endpoint = (await readEndpointsForMatching(transaction, feed)).find(({ id }) => id === endpointId);
  if (!endpoint) {
    const exists = await readEndpointForSending(transaction, feed, endpointId);
    return { ...standstill, reason: exists ? 'endpoint_disabled' : 'endpoint_deleted' };
  }

  const query = { after: position, through: lastPosition, patterns: endpoint.patterns, limit: SCAN };
  const { events, reached } = await readSlice(transaction, feed.id, query);
  const outlines = (await passingFilter(endpoint, events)).map((event) => ({
    ...event,
    size: event.data.length,
  }));
  const missed = await findMissed(transaction, recovery, outlines);
  if (missed.length === 0) return { position: reached, queued: 0, stepSize: recovery.stepSize, restMs: 0 };

  const taken = missed.slice(0, stepSize);
  const { kept, ahead } = endpoint.ordered
    ? await withWholeSubjects(transaction, recovery, endpoint, taken)
    : { kept: taken, ahead: [] };
  const queued = [...kept, ...ahead];
  await requeue(transaction, feed, endpoint, queued);
  // Checking as it goes keeps the counts close to the truth, even if nobody reads a long recovery until its end.
  await checkOutcomes(transaction, recovery.id, 2 * Math.max(stepSize, queued.length));
  await trackOutcomes(transaction, recovery.id, queued);
  // The ledger itself doubts the positions that this step goes through, but knows nothing of those further on.
  const doubts = ahead.map(({ event }) => ({
    endpointId,
    after: event.position - 1,
    through: event.position,
  }));
  await addDoubts(transaction, feed.id, doubts);

  const firstLeft = missed[kept.length]?.event.position;
  return { ...standstill, position: firstLeft ? firstLeft - 1 : reached, queued: queued.length };
}
