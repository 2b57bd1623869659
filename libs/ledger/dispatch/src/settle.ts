import { groupBy } from '@aviso/batching';
import type { Wake } from '@aviso/contracts';
import { lineOf, linesJson, toDeliveryId } from '@aviso/ledger-core';
import { type Database, type Session, statement, type Transaction } from '@aviso/postgres';
import { announceFailures, type Failed } from './announcements';
import type { Outcome } from './outcome';
import { toOutcomeRows } from './outcome-rows';
import { SETTLE, type Undelivered } from './settle.sql';

export interface Retry extends Wake {
  /** The whole wait, which ends at `dueAtMs`. */
  readonly waitMs: number;
}

export interface Settlement {
  /** Deliveries of one endpoint that got the same wait share one of these. */
  readonly retries: Retry[];
  readonly failedCount: number;
}

const LIMIT_LOCK_WAITS = statement('limit-lock-waits', `SELECT set_config('lock_timeout', $1, true)`);

/**
 * Writes a batch of outcomes, and is safe to repeat. If it has to wait longer than `lockWaitMs` for a row, it fails with a
 * lock timeout and writes nothing. With 0 it waits as long as any statement does.
 */
export async function settle(
  database: Database,
  outcomes: readonly Outcome[],
  lockWaitMs = 0,
): Promise<Settlement> {
  if (outcomes.every(isSuccess)) return settleSuccesses(database, outcomes, lockWaitMs);
  return database.transaction((transaction) => settleIn(transaction, outcomes, lockWaitMs));
}

export function isSuccess({ fate }: Outcome): boolean {
  return fate.status === 'delivered';
}

/** As `settle`, for successes alone. They have nothing to announce, so they take one statement and need no transaction. */
export async function settleSuccesses(
  session: Session,
  outcomes: readonly Outcome[],
  lockWaitMs: number,
): Promise<Settlement> {
  return { retries: toRetries(await writeOutcomes(session, outcomes, lockWaitMs)), failedCount: 0 };
}

/** Settles in the caller's transaction. A line whose head is finished here gets its next head in the same commit. */
export async function settleIn(
  transaction: Transaction,
  outcomes: readonly Outcome[],
  lockWaitMs = 0,
): Promise<Settlement> {
  await transaction.write(LIMIT_LOCK_WAITS, [String(lockWaitMs)]);
  const undelivered = await writeOutcomes(transaction, outcomes, lockWaitMs);
  const failed = undelivered.filter((delivery): delivery is Failed => delivery.reason !== null);
  await announceFailures(transaction, failed);
  return {
    retries: toRetries(undelivered.filter(({ reason }) => reason === null)),
    failedCount: failed.length,
  };
}

function writeOutcomes(
  session: Session,
  outcomes: readonly Outcome[],
  lockWaitMs: number,
): Promise<Undelivered[]> {
  const { rows, contexts } = toOutcomeRows(outcomes);
  const lines = outcomes.flatMap(({ claim }) => lineOf(claim));
  return session.call(SETTLE, [lines.length > 0 ? linesJson(lines) : null, rows, contexts, lockWaitMs]);
}

function toRetries(pending: readonly Undelivered[]): Retry[] {
  return [...groupBy(pending, ({ endpointId, waitMs }) => `${endpointId}/${waitMs}`).values()].map(
    (group) => {
      const [{ endpointId, tenantId, waitMs, nowMs }] = group;
      const deliveryIds = group.map(({ deliveryUuid }) => toDeliveryId(deliveryUuid));
      return { endpointId, tenantId, deliveryIds, waitMs, dueAtMs: nowMs + waitMs };
    },
  );
}
