import { Chore, groupBy } from '@aviso/batching';
import { Clock } from '@aviso/clock';
import { isSuccess, type Outcome, settle, settleSuccesses } from '@aviso/ledger-dispatch';
import { Database, isLockTimeout, isOutage, type Session } from '@aviso/postgres';
import { Waker } from '@aviso/wakes';
import { Injectable, Logger, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import type { Lane } from '../lanes/lane';
import { Lanes } from '../lanes/lanes';
import { firstHop } from '../retries/tiers';
import { OutboxRelay } from '../upkeep/outbox-relay';
import { QueueVacuum } from '../upkeep/queue-vacuum';

const BATCH = 1_000;
/** A larger write takes longer than the round trip that it could save by going with a claim. */
const SMALL_BATCH = 128;
/** Every lane waits while the pump writes, so the pump waits only this long for a row that somebody else has locked. */
const LOCK_WAIT_MS = 200;
/** A batch is set aside only for a lock that has lasted, so the search for the locked lane hardly waits at each try. */
const ASIDE_LOCK_WAIT_MS = 20;
const ASIDE_RETRY_MS = 250;
/** A lock that is released sooner than this is routine, and is not logged. */
const WARN_AFTER_MS = 2_000;

interface Entry {
  readonly outcome: Outcome;
  readonly lane: Lane;
  /** From this time on, its claim may lapse before a round is over. */
  readonly overdueAtMs: number;
}

/**
 * Keeps outcomes in memory until they are written to the ledger. If another session has locked some of a batch's rows, the
 * batch is set aside and its lanes pause, so that the pump can go on with the other lanes.
 *
 * Outcomes cannot pile up, because nothing is claimed after a write has failed until one succeeds, nor for a lane that is paused.
 */
@Injectable()
export class Recorder implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly logger = new Logger('recorder');
  private readonly waiting: Entry[] = [];
  private readonly setAside = new Map<Lane, Entry[]>();
  private setAsideAtMs = 0;
  private hasFailed = false;
  private readonly chore = new Chore({
    name: 'locked outcomes',
    everyMs: 60_000,
    retryMs: ASIDE_RETRY_MS,
    run: () => this.writeSetAside(),
    onError: (error) => this.logger.warn(String(error)),
  });

  constructor(
    private readonly database: Database,
    private readonly lanes: Lanes,
    private readonly waker: Waker,
    private readonly relay: OutboxRelay,
    private readonly vacuum: QueueVacuum,
    private readonly clock: Clock,
  ) {}

  get isEmpty(): boolean {
    return this.waiting.length === 0 && this.setAside.size === 0;
  }

  /**
   * Whether the pump must see the outcomes written, or their lanes paused, before it chooses lanes to claim for. After a
   * failure they would otherwise pile up. After a stall, a claim could take again a delivery that has been sent. And a lane
   * that gets work during a long write should join the claim that follows it, and not wait for another round.
   */
  get isBehind(): boolean {
    const nowMs = this.clock.monotonicMs();
    const { hasFailed, waiting } = this;
    return (
      hasFailed || waiting.length > SMALL_BATCH || waiting.some(({ overdueAtMs }) => nowMs > overdueAtMs)
    );
  }

  onApplicationBootstrap(): void {
    this.chore.start();
  }

  onApplicationShutdown(): Promise<void> {
    return this.chore.stop();
  }

  add(entry: Entry): void {
    const { outcome, lane } = entry;
    (this.setAside.get(lane) ?? this.waiting).push(entry);
    // Settling the head of a line makes the next delivery in it due, and no wake is sent for that one. The lane can ask for
    // its claim now, because such an outcome is always written before the next claim.
    if (outcome.claim.line !== null && lane.partition !== undefined) this.lanes.expectWork(lane, 0);
  }

  /** Every outcome that was added before this call is written or set aside by the time that it resolves. */
  async flush(): Promise<void> {
    for (let left = this.waiting.length; left > 0; left -= BATCH) await this.writeBatch();
  }

  /**
   * Runs a claim, after a flush if an outcome holds up its lane: by heading a line, or by filling a limit on concurrency.
   *
   * Where the outcomes are all successes, the two share a round trip. The claim then runs even if the write fails, and its
   * result is given. The recorder is then behind.
   */
  async unblockAndClaim<Result>(next: (session: Session) => Promise<Result>): Promise<Result> {
    const { waiting } = this;
    if (!waiting.some(({ outcome, lane }) => outcome.claim.line !== null || lane.maxConcurrency !== null))
      return next(this.database);
    const isOneStatement = waiting.length <= BATCH && waiting.every(({ outcome }) => isSuccess(outcome));
    if (!isOneStatement) return this.flush().then(() => next(this.database));
    // Outcomes that come while a connection is being taken may be failures, and wait for the next round.
    const count = waiting.length;
    return this.database.inOrder(async (session) => {
      const written = this.writeBatch(count, session).catch((error: unknown) => {
        if (!isOutage(error)) this.logger.warn(`Outcomes will be written again: ${String(error)}`);
      });
      const both = [written, next(session)] as const;
      await Promise.allSettled(both);
      return both[1];
    });
  }

  /** `session` is only for a batch of successes. */
  private async writeBatch(count = BATCH, session?: Session): Promise<void> {
    const batch = this.waiting.slice(0, count);
    const isRepeat = this.hasFailed;
    this.hasFailed = true;
    const isWritten = await this.write(batch, LOCK_WAIT_MS, session);
    this.hasFailed = false;
    this.waiting.splice(0, batch.length);
    if (isWritten) this.wakeLines(batch, isRepeat);
    else this.putAside(batch);
  }

  /** The claim that `add` asked for has come too soon if the first try at the write failed, or if it is another dispatcher's. */
  private wakeLines(written: readonly Entry[], isRepeat: boolean): void {
    const early = written.filter(
      ({ outcome, lane }) => outcome.claim.line !== null && (isRepeat || lane.partition === undefined),
    );
    for (const lane of new Set(early.map((entry) => entry.lane))) this.lanes.expectWork(lane, 0);
  }

  private putAside(batch: readonly Entry[]): void {
    if (this.setAside.size === 0) this.setAsideAtMs = this.clock.monotonicMs();
    for (const [lane, entries] of groupBy(batch, ({ lane }) => lane)) {
      this.setAside.set(lane, [...(this.setAside.get(lane) ?? []), ...entries]);
      lane.isPaused = true;
    }
    this.chore.poke();
  }

  private async writeSetAside(): Promise<boolean> {
    const locked = await this.writeUnlocked([...this.setAside.keys()]);
    if (locked.length === 0) return this.setAside.size > 0;
    if (this.clock.monotonicMs() - this.setAsideAtMs < WARN_AFTER_MS) {
      await this.clock.sleep(ASIDE_RETRY_MS);
      return true;
    }
    const endpointIds = locked.slice(0, 3).map(({ endpointId }) => endpointId);
    throw new Error(
      `Deliveries wait for rows that another session has locked, at ${endpointIds.join(', ')}.`,
    );
  }

  /**
   * Writes the outcomes of all of these lanes that it can, and returns the lanes whose rows are still locked. PostgreSQL
   * does not say which row it waited for, so a group that fails is halved and tried again.
   */
  private async writeUnlocked(lanes: readonly Lane[]): Promise<readonly Lane[]> {
    if (lanes.length === 0) return [];
    const batch = lanes.flatMap((lane) => this.setAside.get(lane) ?? []);
    if (await this.write(batch, ASIDE_LOCK_WAIT_MS)) {
      for (const [lane, written] of groupBy(batch, ({ lane }) => lane)) this.resume(lane, written.length);
      return [];
    }
    if (lanes.length === 1) return lanes;
    const half = Math.ceil(lanes.length / 2);
    const locked = await this.writeUnlocked(lanes.slice(0, half));
    return [...locked, ...(await this.writeUnlocked(lanes.slice(half)))];
  }

  /** Lets a lane claim again. Outcomes that it gained during the write are left for the pump's next round. */
  private resume(lane: Lane, writtenCount: number): void {
    this.waiting.push(...(this.setAside.get(lane) ?? []).slice(writtenCount));
    this.setAside.delete(lane);
    lane.isPaused = false;
    // A claim that shared its round trip with the write that failed did not see what that write would have made due.
    this.lanes.expectWork(lane, 0);
  }

  /** Returns false, having written nothing, if a row stayed locked for `lockWaitMs`. */
  private async write(batch: readonly Entry[], lockWaitMs: number, session?: Session): Promise<boolean> {
    try {
      const outcomes = batch.map(({ outcome }) => outcome);
      const { retries, failedCount } = await (session
        ? settleSuccesses(session, outcomes, lockWaitMs)
        : settle(this.database, outcomes, lockWaitMs));
      this.waker.wake(retries.map(firstHop));
      if (failedCount > 0) this.relay.poke();
      this.vacuum.noteSettled(batch.length);
    } catch (error) {
      if (isLockTimeout(error)) return false;
      throw error;
    }
    return true;
  }
}
