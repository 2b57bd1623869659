import type { Timer } from '@aviso/clock';
import { LIMITS } from '@aviso/contracts';
import { AdaptiveCap, DEFAULT_CEILING } from './adaptive-cap';
import type { Load, Speed } from './budget';
import type { Pace } from './pace';

/** A receiver that takes longer than this to answer is slow. */
const SLOW_MS = 1_000;
/** The most payload bytes that one lane may have in flight. */
const LANE_BYTES = 8 * 2 ** 20;
const FIRST_GUESS_BYTES = 4_096;

/** What a finished attempt says about its receiver. It is `none` if nothing was sent, or if the fault was Aviso's. */
export type Signal = 'success' | 'overloaded' | 'failure' | 'none';

/**
 * What this dispatcher knows of one endpoint. Its backlog waits in the ledger, and so takes no
 * memory. Times are on the monotonic clock unless they say otherwise.
 */
export class Lane {
  /**
   * The partition of the deliveries topic that this endpoint's wakes come on. It is undefined before the first wake, and
   * while another dispatcher owns that partition.
   */
  partition: number | undefined;
  /** Whether the ledger may hold a delivery that is due. Only a claim can tell for sure. */
  hasWork = false;
  /**
   * How much work it has, if all of that came by wakes that say so. Its grant is then no larger, and so one round can serve
   * hundreds of lanes that have a delivery or two each.
   */
  announced: Load | undefined;
  /** The timer that will set `hasWork`, when a delivery falls due or the rate limit allows the next claim. */
  alarm: { readonly timer: Timer; readonly atMs: number } | undefined;
  /** The endpoint's rate limit allows no claim before this time. */
  notBeforeMs = 0;
  /** A lane gets this when it first claims under a rate limit. */
  pace: Pace | undefined;
  /** The endpoint's own limit on attempts in flight, as the last claim read it. */
  maxConcurrency: number | null = null;
  /** Whether the endpoint had a rate limit at the last claim. */
  isRateLimited = false;
  /** How many deliveries its last claim gave. */
  lastClaimed = 0;
  /** The size of its next payload if the last claim saw one, and otherwise a guess. */
  nextBytes = FIRST_GUESS_BYTES;
  /** The next claim looks for deliveries that are due from this time on, by PostgreSQL's clock. At 0 it looks at all. */
  dueFromMs = 0;
  /** Set while another session's lock keeps its outcomes from being written. Nothing is claimed for it meanwhile. */
  isPaused = false;
  inFlight = 0;
  bytesInFlight = 0;
  /** When an attempt last finished, or when one started on a lane that had none in flight. */
  activeAtMs = 0;

  private readonly cap = new AdaptiveCap();
  private typicalMs: number | undefined;

  constructor(
    readonly endpointId: string,
    readonly tenantId: string,
  ) {}

  /** Attempts that wait for the rate limit put no load on the receiver, and are left out of the cap while it keeps up. */
  get freeSlots(): number {
    const isKeepingUp = 2 * this.running < this.cap.slots;
    const underCap = isKeepingUp ? this.claimable - this.running : this.cap.slots - this.inFlight;
    return Math.min(underCap, (this.maxConcurrency ?? Infinity) - this.inFlight);
  }

  /** Whether the attempt that the rate limit has just let go is one more than the cap allows. */
  get isOverCap(): boolean {
    return this.running > this.cap.slots;
  }

  /** With a distant database, one cap's worth of deliveries is too few to keep a high rate limit busy until the next claim. */
  private get claimable(): number {
    const { slots } = this.cap;
    return this.isRateLimited && slots >= DEFAULT_CEILING ? 2 * slots : slots;
  }

  private get running(): number {
    return this.inFlight - (this.pace?.heldCount ?? 0);
  }

  get freeBytes(): number {
    return LANE_BYTES - this.bytesInFlight;
  }

  /** Whether its own limits let it start another attempt. */
  get hasRoom(): boolean {
    return !this.isPaused && this.freeSlots > 0 && this.freeBytes >= this.nextBytes;
  }

  /** A quick lane counts as slow as soon as its attempts stop finishing, without waiting for them to time out. */
  speed(nowMs: number): Speed {
    if (this.inFlight > 0 && nowMs - this.activeAtMs > SLOW_MS) return 'slow';
    if (this.typicalMs === undefined) return 'new';
    return this.typicalMs > SLOW_MS ? 'slow' : 'quick';
  }

  /** Work of an unknown amount makes the whole of the lane's work unknown. */
  addWork(load: Load | undefined): void {
    const before = this.hasWork ? this.announced : { slots: 0, bytes: 0 };
    // A lone payload's size is known exactly, so even a large one fits in the first grant.
    if (!this.hasWork && load)
      this.nextBytes = Math.min(LIMITS.dataBytes, Math.ceil(load.bytes / load.slots));
    this.announced = before && load && { slots: before.slots + load.slots, bytes: before.bytes + load.bytes };
    this.hasWork = true;
  }

  started(bytes: number, nowMs: number): void {
    if (this.inFlight === 0) this.activeAtMs = nowMs;
    this.inFlight += 1;
    this.bytesInFlight += bytes;
  }

  finished(
    { bytes, startedAtMs }: { bytes: number; startedAtMs: number },
    signal: Signal,
    nowMs: number,
  ): void {
    // A success with only a few attempts in flight does not show that the receiver could take more than the cap.
    const usedItsCap = 2 * this.inFlight >= this.cap.slots;
    const ceiling = this.maxConcurrency ?? DEFAULT_CEILING;
    if (signal === 'success' && usedItsCap) this.cap.grow(ceiling);
    if (signal === 'overloaded') this.cap.halve(ceiling, startedAtMs, nowMs);
    if (signal !== 'none') {
      const durationMs = nowMs - startedAtMs;
      this.typicalMs = 0.75 * (this.typicalMs ?? durationMs) + 0.25 * durationMs;
    }
    this.inFlight -= 1;
    this.bytesInFlight -= bytes;
    this.activeAtMs = nowMs;
  }
}
