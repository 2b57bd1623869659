import { type FailureReason, newId } from '@aviso/contracts';
import { onlyRow, type Session, unprepared } from '@aviso/postgres';
import type { Feed } from '@aviso/ledger-core';
import { positionBefore } from '../reading/events';
import { checkOutcomes } from './outcomes';

export const RECOVERY_STATUSES = ['running', 'completed', 'stopped'] as const;
export type StopReason = Extract<FailureReason, 'endpoint_disabled' | 'endpoint_deleted'>;

export interface Recovery {
  readonly id: string;
  readonly endpoint_id: string;
  readonly since: Date;
  readonly until: Date;
  readonly status: (typeof RECOVERY_STATUSES)[number];
  readonly reason: StopReason | null;
  /** Events in the range, of any type, and how many of them have been looked at. */
  readonly total: number;
  readonly scanned: number;
  /** Deliveries made or reopened. */
  readonly queued: number;
  /** What has become of them. Any that are in none of the three have an outcome that is not known. */
  readonly delivered: number;
  readonly pending: number;
  readonly failed: number;
  readonly created_at: Date;
  readonly finished_at: Date | null;
}

/** How many deliveries one read looks up. A larger recovery's counts catch up over several reads. */
const MOST_CHECKED = 5_000;

const COLUMNS = `
  id, endpoint_id, since, until,
  CASE WHEN finished_at IS NULL THEN 'running' WHEN reason IS NULL THEN 'completed' ELSE 'stopped' END AS status, reason,
  (last_position - first_position)::float8 AS total, (position - first_position)::float8 AS scanned, queued::float8,
  delivered::float8, pending::float8, failed::float8, created_at, finished_at`;

const ADD_RECOVERY = unprepared<Recovery>(
  `INSERT INTO ledger.recoveries (id, feed_id, endpoint_id, since, until, first_position, position, last_position, include_pending)
   VALUES ($1, $2, $3, $4, coalesce($5, now()), $6, $6, $7, $8) RETURNING ${COLUMNS}`,
);

const FIND_RECOVERIES = unprepared<Recovery>(
  `SELECT ${COLUMNS} FROM ledger.recoveries WHERE id = ANY ($2) AND feed_id = $1 ORDER BY id DESC`,
);

const LIST_RECOVERIES = unprepared<Recovery>(
  `SELECT ${COLUMNS} FROM ledger.recoveries
   WHERE feed_id = $1 AND ($2::text IS NULL OR endpoint_id = $2) AND (NOT $3 OR finished_at IS NULL OR pending > 0)
     AND ($4::text IS NULL OR id < $4)
   ORDER BY id DESC LIMIT $5`,
);

const COUNT_RUNNING = unprepared<{ count: number }>(
  'SELECT count(*)::integer FROM ledger.recoveries WHERE endpoint_id = $1 AND finished_at IS NULL',
);

export interface RecoveryRequest {
  readonly endpointId: string;
  readonly sinceMs: number;
  readonly untilMs?: number;
  /** Whether deliveries that wait for a retry are sent now too. */
  readonly includePending: boolean;
}

/** Stores a new recovery. Its range of positions is fixed now, because later events reach the endpoint as usual. */
export async function addRecovery(session: Session, feed: Feed, request: RecoveryRequest): Promise<Recovery> {
  const { endpointId, sinceMs, untilMs, includePending } = request;
  const first = await positionBefore(session, feed, sinceMs);
  const last = untilMs === undefined ? feed.position : await positionBefore(session, feed, untilMs);
  const times = [new Date(sinceMs), untilMs === undefined ? null : new Date(untilMs)];
  return onlyRow(
    await session.run(ADD_RECOVERY, [
      newId('rec'),
      feed.id,
      endpointId,
      ...times,
      first,
      last,
      includePending,
    ]),
  );
}

export async function findRecovery(
  session: Session,
  feedId: number,
  id: string,
): Promise<Recovery | undefined> {
  return (await withOutcomes(session, feedId, await session.run(FIND_RECOVERIES, [feedId, [id]])))[0];
}

export interface RecoveryFilter {
  readonly endpointId?: string;
  /** Only those that were running, or had a pending delivery, when they were last checked. */
  readonly isInProgress: boolean;
  readonly beforeId?: string;
}

/** The newest first. */
export async function listRecoveries(
  session: Session,
  feedId: number,
  { endpointId, isInProgress, beforeId }: RecoveryFilter,
  limit: number,
): Promise<Recovery[]> {
  const listed = await session.run(LIST_RECOVERIES, [feedId, endpointId, isInProgress, beforeId, limit]);
  return withOutcomes(session, feedId, listed);
}

async function withOutcomes(session: Session, feedId: number, recoveries: Recovery[]): Promise<Recovery[]> {
  const open = recoveries.filter(({ pending, failed }) => pending + failed > 0);
  if (open.length === 0) return recoveries;
  for (const { id } of open) await checkOutcomes(session, id, Math.ceil(MOST_CHECKED / open.length));
  return session.run(FIND_RECOVERIES, [feedId, recoveries.map(({ id }) => id)]);
}

export async function countRunningRecoveries(session: Session, endpointId: string): Promise<number> {
  return onlyRow(await session.run(COUNT_RUNNING, [endpointId])).count;
}
