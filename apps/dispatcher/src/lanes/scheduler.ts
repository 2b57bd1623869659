import type { Clock } from '@aviso/clock';
import type { Grant } from '@aviso/ledger-dispatch';
import type { Load, Speed } from './budget';
import type { Lane } from './lane';
import { RoundSize } from './round-size';
import { type Caps, type Reservation, SharedRoom } from './shared-room';

/** A round is divided evenly between tenants, and then between their lanes, but into no smaller shares than this. */
const LEAST_SHARE = 16;
/**
 * How many slots slow lanes get in one round, between them. Thousands of slow attempts often end together, and starting
 * all of their successors in one round would keep quick lanes waiting. Slow lanes also get as many slots as the other
 * lanes filled in the last round, so that a busy dispatcher does not starve them.
 */
const SLOW_SLOTS = 32;
/** When no other lane has had work for `ALONE_AFTER_MS`, nobody is kept waiting, and larger rounds cost less. */
const SLOW_SLOTS_ALONE = 256;
const ALONE_AFTER_MS = 5_000;

/** A grant reserves its room until the claim has shown how much of it is needed. */
export interface LaneGrant extends Grant, Pick<Reservation, 'release'> {
  readonly lane: Lane;
  readonly speed: Speed;
  readonly dueFromMs: number;
}

/** Decides which lanes may claim in the next round, and how much. Tenants take turns, and so do the lanes of each. */
export class Scheduler {
  readonly room: SharedRoom;
  readonly roundSize = new RoundSize();
  /** The lanes that wait for a grant, by tenant. Maps and sets keep the order of insertion, so both serve as queues. */
  private readonly waiting = new Map<string, Set<Lane>>();
  private slowSlotsLeft = 0;
  /** How many slots the quick and new lanes have filled in the current round. */
  private filledByOthers = 0;
  private othersServedAtMs = 0;
  private readonly waits = { lanes: 0, totalMs: 0, countedToMs: 0 };

  constructor(
    private readonly clock: Clock,
    caps?: Caps,
  ) {
    this.room = new SharedRoom(caps);
  }

  /** Queues a lane that has work. A lane at its own limits is left out, and joins again when an attempt finishes. */
  join(lane: Lane): void {
    if (!lane.hasRoom) return;
    const lanes = this.waiting.get(lane.tenantId);
    if (lanes?.has(lane)) return;
    this.countWaits(1);
    if (lanes) lanes.add(lane);
    else this.waiting.set(lane.tenantId, new Set([lane]));
  }

  leave(lane: Lane): void {
    const lanes = this.waiting.get(lane.tenantId);
    if (lanes?.delete(lane)) this.countWaits(-1);
    if (lanes?.size === 0) this.waiting.delete(lane.tenantId);
  }

  /** Takes one lane from each tenant's queue, again and again, until the round is full or no lane can be served. */
  nextRound(nowMs: number): LaneGrant[] {
    this.allotSlowSlots(nowMs);
    const grants: LaneGrant[] = [];
    const left = { slots: this.roundSize.slots, bytes: this.roundSize.bytes };
    const isOpen = (): boolean => left.slots > 0 && left.bytes > 0;
    const tenants = new Map(
      [...this.waiting].map(([tenantId, lanes]) => [
        tenantId,
        { lanes: lanes.values(), share: this.shareOf(lanes) },
      ]),
    );

    while (tenants.size > 0 && isOpen()) {
      for (const [tenantId, { lanes, share }] of tenants) {
        const most = { slots: Math.min(share.slots, left.slots), bytes: share.bytes };
        const grant = isOpen() ? this.grantFirst(lanes, most, nowMs) : undefined;
        if (!grant) {
          tenants.delete(tenantId);
          continue;
        }
        grants.push(grant);
        left.slots -= grant.slots;
        left.bytes -= grant.bytes;
      }
    }
    return grants;
  }

  /** Notes how many of a grant's slots its claim filled. */
  noteFilled({ lane, speed }: LaneGrant, slots: number): void {
    lane.lastClaimed = slots;
    if (speed !== 'slow') this.filledByOthers += slots;
  }

  /** The sum of the time that lanes have waited for a grant, since the last call. */
  takeWaitedMs(): number {
    this.countWaits(0);
    const { totalMs } = this.waits;
    this.waits.totalMs = 0;
    return totalMs;
  }

  private allotSlowSlots(nowMs: number): void {
    if (this.filledByOthers > 0) this.othersServedAtMs = nowMs;
    const isAlone = nowMs - this.othersServedAtMs > ALONE_AFTER_MS;
    this.slowSlotsLeft = isAlone ? SLOW_SLOTS_ALONE : SLOW_SLOTS + this.filledByOthers;
    this.filledByOthers = 0;
  }

  /** The part of the round that each of one tenant's waiting lanes may have. */
  private shareOf(lanes: ReadonlySet<Lane>): Load {
    const round = this.roundSize;
    const slots = Math.max(LEAST_SHARE, Math.floor(round.slots / this.waiting.size / lanes.size));
    return { slots, bytes: Math.floor((round.bytes * slots) / round.slots) };
  }

  /** Serves the first of these lanes that there is room for. The lanes before it keep their places in the queue. */
  private grantFirst(lanes: Iterator<Lane>, most: Load, nowMs: number): LaneGrant | undefined {
    for (let next = lanes.next(); !next.done; next = lanes.next()) {
      const lane = next.value;
      if (!lane.hasRoom) {
        this.leave(lane);
        continue;
      }
      const speed = lane.speed(nowMs);
      const load = this.loadFor(lane, speed, most);
      if (!load) continue;
      if (speed === 'slow') this.slowSlotsLeft -= load.slots;
      this.dequeue(lane);
      const { endpointId, tenantId, dueFromMs } = lane;
      return { endpointId, lane, speed, dueFromMs, ...load, ...this.room.reserve(tenantId, speed, load) };
    }
    return undefined;
  }

  /** What a lane may claim now, or nothing if even its next delivery would not fit. */
  private loadFor(lane: Lane, speed: Speed, most: Load): Load | undefined {
    // Slow lanes have few slots between them, so each gets only about twice what it filled last time.
    const slowSlots = speed === 'slow' ? Math.min(this.slowSlotsLeft, 2 * lane.lastClaimed + 1) : Infinity;
    if (slowSlots < 1) return undefined;

    const { announced } = lane;
    const room = Math.min(lane.freeSlots, this.room.roomFor(lane, speed, 'slots'));
    const slots = Math.min(most.slots, slowSlots, room, announced?.slots ?? Infinity);
    // Unless wakes have told, only the next payload's size is known. Those behind it are guessed to be at most twice as large.
    const expected = announced?.slots === slots ? announced.bytes : 2 * slots * lane.nextBytes;
    const wanted = Math.max(lane.nextBytes, Math.min(most.bytes, expected));
    const bytes = Math.min(wanted, lane.freeBytes, this.room.roomFor(lane, speed, 'bytes'));
    return slots >= 1 && bytes >= lane.nextBytes ? { slots, bytes } : undefined;
  }

  /**
   * Takes a served lane out of the queue, and sends its tenant to the back. A tenant whose first lane was passed over
   * keeps its place, or its quick lanes would use up every turn that it gets and starve its slow ones.
   */
  private dequeue(lane: Lane): void {
    const lanes = this.waiting.get(lane.tenantId) as Set<Lane>;
    const [first] = lanes;
    this.leave(lane);
    if (lane === first && this.waiting.delete(lane.tenantId)) this.waiting.set(lane.tenantId, lanes);
  }

  private countWaits(joined: number): void {
    const { waits } = this;
    const nowMs = this.clock.monotonicMs();
    waits.totalMs += waits.lanes * (nowMs - waits.countedToMs);
    waits.countedToMs = nowMs;
    waits.lanes += joined;
  }
}
