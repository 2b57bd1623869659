import { Reminders } from '@aviso/batching';
import { type Database, isLockTimeout, type Session, type Transaction, unprepared } from '@aviso/postgres';
import { Logger } from '@nestjs/common';

export const BACKGROUND_WORK = ['recovery', 'purge', 'archiving', 'erasure', 'sealing'] as const;

/** One tenant's piece of background work. `target` is a recovery's id, or else the feed's. */
export interface Task {
  readonly work: (typeof BACKGROUND_WORK)[number];
  readonly target: string;
  readonly feedId: number;
}

/** A task whose latest step failed. `seconds` is the time from its first failure in a row to its next try. */
export interface Setback extends Task {
  /** Null once the tenant has been deleted. */
  readonly tenantId: string | null;
  readonly error: string;
  readonly seconds: number;
}

/** Tasks of all tenants run one at a time, so a step that waited long for a lock would hold up all the others. */
export const LIMIT_LOCK_WAITS = unprepared(`SET LOCAL lock_timeout = '500ms'`);

/** The wait before the next try is as long as the task has been failing, from a second up to a minute. */
const NOTE_SETBACK = unprepared(
  `INSERT INTO ledger.setbacks AS known VALUES ($1, $2, $3, $4, now(), now() + interval '1 s')
   ON CONFLICT (work, target) DO UPDATE
   SET error = excluded.error, retry_at = now() + least(interval '1 min', greatest(interval '1 s', now() - known.since))`,
);

const FORGET_SETBACK = unprepared('DELETE FROM ledger.setbacks WHERE work = $1 AND target = $2');
const FORGET_OTHERS = unprepared('DELETE FROM ledger.setbacks WHERE work = $1 AND feed_id <> ALL ($2)');

/**
 * Leaves out setbacks that have not been tried for two days. Even the purge runs at least once a day, so such a task no
 * longer has anything to do, and must not keep an alert firing.
 */
const FIND_SETBACKS = unprepared<Setback>(
  `SELECT work, target, feed_id::float8 AS "feedId", tenant_id AS "tenantId", error,
          date_part('epoch', retry_at - since) AS seconds
   FROM ledger.setbacks JOIN ledger.feeds ON feeds.id = feed_id
   WHERE retry_at > now() - interval '2 days' AND (tenant_id IS NOT NULL OR work = 'erasure') ORDER BY since`,
);

const reminders = new Reminders();

/** An SQL condition: the task is not waiting after a failure. */
export function mayBeTried(work: Task['work'], target: string): string {
  return `NOT EXISTS (SELECT FROM ledger.setbacks WHERE work = '${work}' AND target = ${target}::text AND retry_at > now())`;
}

/**
 * Runs one step of a task in a transaction. If it fails, that is noted and logged and the result is undefined, so that
 * the caller goes on to other tenants. It throws only if the failure cannot be noted either.
 */
export async function tryStep<Result>(
  database: Database,
  task: Task,
  step: (transaction: Transaction) => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await database.transaction(async (transaction) => {
      await transaction.write(LIMIT_LOCK_WAITS);
      const result = await step(transaction);
      await transaction.write(FORGET_SETBACK, [task.work, task.target]);
      return result;
    });
  } catch (error) {
    await noteSetback(database, task, error);
    return undefined;
  }
}

/** Records and logs that a task has failed. `tryStep` does so by itself. */
export async function noteSetback(
  database: Database,
  { work, target, feedId }: Task,
  error: unknown,
): Promise<void> {
  await database.planned.run(NOTE_SETBACK, [work, target, feedId, String(error)]);
  const text = `The ${work} ${work === 'recovery' ? target : `of feed ${feedId}`} waits, and others go on: ${String(error)}`;
  // Waiting briefly for a lock is routine. A setback that lasts shows in the metrics, whatever its cause.
  if (!isLockTimeout(error) && reminders.isDue(text)) new Logger('setbacks').warn(text);
}

export async function forgetSetback(session: Session, { work, target }: Task): Promise<void> {
  await session.run(FORGET_SETBACK, [work, target]);
}

/** Forgets the setbacks of one kind of work, for all feeds but these. */
export async function forgetSetbacksExcept(
  session: Session,
  work: Task['work'],
  feedIds: readonly number[],
): Promise<void> {
  await session.run(FORGET_OTHERS, [work, feedIds]);
}

/** The current setbacks, the oldest first. */
export function findSetbacks(session: Session): Promise<Setback[]> {
  return session.run(FIND_SETBACKS);
}
