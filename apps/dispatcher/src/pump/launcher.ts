import { setImmediate as nextLoop } from 'node:timers/promises';
import type { Clock } from '@aviso/clock';
import type { ClaimedDelivery, ClaimResult } from '@aviso/ledger-dispatch';
import { type Courier, putBack } from '../attempts/courier';
import type { Lane } from '../lanes/lane';
import type { Lanes } from '../lanes/lanes';
import { Pace, type HeldStart } from '../lanes/pace';
import type { LaneGrant } from '../lanes/scheduler';
import type { Reservation } from '../lanes/shared-room';
import type { Recorder } from './recorder';

/**
 * Attempts start in groups of this size, and answers are read between the groups. Later attempts can then use the
 * connections and the memory of earlier ones. Reading a quiet tenant's wake from Kafka takes several turns of the event
 * loop, so larger groups would keep it waiting longer.
 */
const START_AT_ONCE = 16;

/** A claimed delivery that counts against its lane and the shared limits until its attempt has finished. */
interface InFlight extends Pick<ClaimResult, 'endpoint'> {
  readonly lane: Lane;
  readonly reservation: Reservation;
  readonly delivery: ClaimedDelivery;
  /** From this time on, it is given back unsent. */
  readonly staleAtMs: number;
}

/** Starts the attempts of claimed deliveries, and hands their outcomes to the recorder. */
export class Launcher {
  /** Resolves once all attempts so far have started, except those that wait for a rate limit. */
  started: Promise<void> = Promise.resolve();

  constructor(
    private readonly lanes: Lanes,
    private readonly courier: Courier,
    private readonly recorder: Recorder,
    private readonly clock: Clock,
  ) {}

  /** Takes in what a claim found for these grants. It does not wait for the attempts to start. */
  launch(grants: readonly LaneGrant[], results: ReadonlyMap<string, ClaimResult>, staleAtMs: number): void {
    const admitted = grants.flatMap((grant) =>
      this.admit(grant, results.get(grant.endpointId) as ClaimResult, staleAtMs),
    );
    this.started = this.startAll(admitted);
  }

  /** Counts a lane's deliveries as in flight, and tells the lane what the claim found. Gives those that may start at once. */
  private admit(grant: LaneGrant, result: ClaimResult, staleAtMs: number): InFlight[] {
    const { lane, speed } = grant;
    const { scheduler } = this.lanes;
    const { endpoint, deliveries } = result;
    const nowMs = this.clock.monotonicMs();
    const admitted = deliveries.map((delivery) => {
      lane.started(delivery.size, nowMs);
      const reservation = scheduler.room.reserve(lane.tenantId, speed, { slots: 1, bytes: delivery.size });
      return { lane, reservation, delivery, endpoint, staleAtMs };
    });
    scheduler.noteFilled(grant, admitted.length);
    if (endpoint?.rate_limit) {
      const starts = admitted.splice(0).map(
        (each): HeldStart =>
          (isWanted) =>
            void this.deliver(each, isWanted && mayStartHeld(lane)),
      );
      (lane.pace ??= new Pace(this.clock)).add(starts, endpoint.rate_limit);
    } else if (lane.isRateLimited) {
      // The limit has just been lifted. This grant counted on it, and may hold more than the cap lets start at once.
      while (lane.isOverCap && admitted.length > 0) void this.deliver(admitted.pop() as InFlight, false);
    }
    this.lanes.claimed(lane, result);
    return admitted;
  }

  /** It empties `admitted` as it goes, so that the list keeps no finished attempt's payload in memory. */
  private async startAll(admitted: InFlight[]): Promise<void> {
    while (admitted.length > 0) {
      for (const each of admitted.splice(0, START_AT_ONCE)) void this.deliver(each);
      if (admitted.length > 0) await nextLoop();
    }
  }

  private async deliver(inFlight: InFlight, isWanted = true): Promise<void> {
    const { lane, reservation, delivery, endpoint, staleAtMs } = inFlight;
    // A template can write a body several times the size of its payload, and the memory budget has to know.
    const reserveBody = (bytes: number): void => {
      if (endpoint?.template_json || endpoint?.chat) reservation.growTo(bytes);
    };
    const startedAtMs = this.clock.monotonicMs();
    const { outcome, signal } =
      isWanted && startedAtMs <= staleAtMs
        ? await this.courier.deliver(delivery, endpoint, reserveBody)
        : putBack(delivery, 0);
    lane.finished({ bytes: delivery.size, startedAtMs }, signal, this.clock.monotonicMs());
    reservation.release();
    this.recorder.add({ outcome, lane, overdueAtMs: staleAtMs + 1000 * (endpoint?.timeout_seconds ?? 0) });
    this.lanes.offer(lane);
  }
}

/**
 * While a delivery waited for the rate limit, its receiver may have slowed down, or its endpoint may have passed to another
 * dispatcher, whose attempts would add to those that are held here.
 */
function mayStartHeld(lane: Lane): boolean {
  return lane.partition !== undefined && !lane.isOverCap;
}
