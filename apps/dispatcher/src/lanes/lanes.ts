import { Clock } from '@aviso/clock';
import type { Wake } from '@aviso/contracts';
import type { ClaimResult } from '@aviso/ledger-dispatch';
import { Waker } from '@aviso/wakes';
import { Injectable } from '@nestjs/common';
import type { Load } from './budget';
import { Lane } from './lane';
import { type LaneGrant, Scheduler } from './scheduler';

/** How soon to claim again when deliveries are due, but the endpoint's limit is filled by another dispatcher's claims. */
const POLL_MS = 200;
/**
 * A delivery gets its due time before its transaction commits. It can therefore appear with a due time that an earlier
 * claim has already passed, and each claim looks this much further back to find it.
 */
const COMMIT_MARGIN_MS = 2_000;
const FORGET_AFTER_MS = 10 * 60_000;

/** Keeps a lane for each endpoint on this dispatcher's partitions, and decides when each lane next asks for a grant. */
@Injectable()
export class Lanes {
  readonly scheduler: Scheduler;
  /** The pump sets this, to hear whenever another round may find something to do. */
  onReady = (): void => undefined;
  private readonly lanes = new Map<string, Lane>();

  constructor(
    private readonly waker: Waker,
    private readonly clock: Clock,
  ) {
    this.scheduler = new Scheduler(clock);
  }

  /** Counts the lanes that have work, but are held back by their own cap or rate limit. */
  countThrottled(): number {
    const nowMs = this.clock.monotonicMs();
    return [...this.lanes.values()].filter((lane) =>
      lane.hasWork ? !lane.hasRoom : lane.alarm && lane.notBeforeMs > nowMs,
    ).length;
  }

  /** Only the claim decides what is due, so a wake that is early, stale or repeated costs no more than an empty claim. */
  wake({ endpointId, tenantId, deliveryIds, bytes, dueAtMs }: Wake, partition: number): void {
    const lane = this.lanes.get(endpointId) ?? new Lane(endpointId, tenantId);
    this.lanes.set(endpointId, lane);
    // A lane with no partition is new, or was another dispatcher's. Its deliveries may then have any due time.
    this.lookBackTo(lane, lane.partition === undefined ? 0 : dueAtMs - COMMIT_MARGIN_MS);
    lane.partition = partition;
    this.expectWork(
      lane,
      0,
      bytes && deliveryIds.length > 0 ? { slots: deliveryIds.length, bytes } : undefined,
    );
  }

  /** Takes a wake that has not come through Kafka, if its endpoint is known to be this dispatcher's. Says whether it did. */
  wakeIfOwned(wake: Wake): boolean {
    const partition = this.lanes.get(wake.endpointId)?.partition;
    if (partition !== undefined) this.wake(wake, partition);
    return partition !== undefined;
  }

  /**
   * Has the lane claim in `inMs`, or later if its rate limit demands that. If the endpoint has passed to another
   * dispatcher, that one is woken instead. `load` is the amount of the new work, where that is known.
   */
  expectWork(lane: Lane, inMs: number, load?: Load): void {
    if (lane.partition === undefined) {
      const { endpointId, tenantId } = lane;
      return this.waker.wake([{ endpointId, tenantId, deliveryIds: [], dueAtMs: this.clock.nowMs() + inMs }]);
    }
    const nowMs = this.clock.monotonicMs();
    const atMs = Math.max(nowMs + inMs, lane.notBeforeMs);
    if (atMs > nowMs) return this.setAlarm(lane, atMs, nowMs);
    lane.addWork(load);
    this.offer(lane);
  }

  /** Queues the lane for a grant if it has work, and asks the pump for a round in any case. */
  offer(lane: Lane): void {
    if (lane.hasWork) this.scheduler.join(lane);
    this.onReady();
  }

  nextGrants(): LaneGrant[] {
    const grants = this.scheduler.nextRound(this.clock.monotonicMs());
    // These are reset before the claim. Resetting them after it would wipe out a wake that came in the meantime.
    for (const { lane } of grants) {
      lane.hasWork = false;
      lane.dueFromMs = Infinity;
    }
    return grants;
  }

  /** Queues a lane again as it was before its grant. */
  claimFailed({ lane, dueFromMs }: LaneGrant): void {
    this.lookBackTo(lane, dueFromMs);
    this.expectWork(lane, 0);
  }

  /** Takes in what a claim found: the endpoint's current limits, and when the lane should claim next. */
  claimed(lane: Lane, { endpoint, deliveries, nextDueInMs, nextBytes, earliestMs }: ClaimResult): void {
    // If the next payload is larger than the lane guessed, the grant may have had too few bytes to claim it.
    const wasUnderestimated = (nextBytes ?? 0) > lane.nextBytes;
    lane.nextBytes = nextBytes ?? deliveries.at(-1)?.size ?? lane.nextBytes;
    this.lookBackTo(lane, earliestMs - COMMIT_MARGIN_MS);
    lane.maxConcurrency = endpoint?.max_concurrency ?? null;
    lane.isRateLimited = Boolean(endpoint?.rate_limit);
    if (lane.isRateLimited && lane.pace && deliveries.length > 0) this.holdUntil(lane, lane.pace.freeAtMs);

    if (nextDueInMs === null) return;
    if (nextDueInMs > 0 || deliveries.length > 0 || wasUnderestimated)
      return this.expectWork(lane, Math.max(0, nextDueInMs));
    // Something is due, yet the claim got nothing, so other claims fill the endpoint's limit. One of those may be an attempt
    // of this lane that has just finished and is about to be recorded. So the wait starts at 0, and grows with each try.
    const sinceActiveMs = this.clock.monotonicMs() - lane.activeAtMs;
    this.expectWork(lane, Math.min(POLL_MS, sinceActiveMs));
  }

  /** Hands the lanes of every other partition to their new owners. Their attempts in flight finish and are recorded. */
  keepOnly(partitions: readonly number[]): void {
    for (const lane of this.lanes.values()) {
      if (lane.partition === undefined || partitions.includes(lane.partition)) continue;
      const wasWaiting = this.withdraw(lane) || lane.alarm !== undefined;
      lane.alarm?.timer.cancel();
      lane.alarm = lane.partition = undefined;
      if (wasWaiting) this.expectWork(lane, 0);
    }
  }

  /** Call this only between rounds. A lane whose claim is under way looks idle, and would be forgotten. */
  forgetIdle(): void {
    const cutoffMs = this.clock.monotonicMs() - FORGET_AFTER_MS;
    for (const lane of this.lanes.values()) {
      const isIdle = !lane.hasWork && !lane.alarm && lane.inFlight === 0;
      if (isIdle && lane.activeAtMs < cutoffMs) this.lanes.delete(lane.endpointId);
    }
  }

  /** The next claim sets out early enough to be back when the rate limit allows the next attempt. */
  private holdUntil(lane: Lane, nextAttemptAtMs: number): void {
    lane.notBeforeMs = nextAttemptAtMs - this.scheduler.roundSize.leadMs;
    // A wake that came during the claim has queued the lane already. It must wait for the rate limit as well.
    if (this.withdraw(lane)) this.expectWork(lane, 0);
  }

  private lookBackTo(lane: Lane, atMs: number): void {
    lane.dueFromMs = Math.max(0, Math.min(lane.dueFromMs, atMs));
  }

  /** Takes a lane out of the scheduler's queue, and says whether it had work. */
  private withdraw(lane: Lane): boolean {
    const { hasWork } = lane;
    lane.hasWork = false;
    this.scheduler.leave(lane);
    return hasWork;
  }

  /** A lane keeps only its earliest alarm. The claim that follows it reports the next due time anyway. */
  private setAlarm(lane: Lane, atMs: number, nowMs: number): void {
    if (lane.alarm && lane.alarm.atMs <= atMs) return;
    lane.alarm?.timer.cancel();
    const ring = (): void => {
      lane.alarm = undefined;
      this.expectWork(lane, 0);
    };
    lane.alarm = { atMs, timer: this.clock.after(Math.ceil(atMs - nowMs), ring) };
  }
}
