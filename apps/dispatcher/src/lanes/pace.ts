import type { Clock, Timer } from '@aviso/clock';
import { GROUPS_PER_SECOND } from '@aviso/ledger-dispatch';

const LARGEST_GROUP = 16;
/** Timers fire late. A group that is up to this late does not put off the next one, or the delays would add up. */
const CATCH_UP_MS = 10;
/** The limit is spread over this much time, which leaves room for catching up and a little for the network's jitter. */
const SECOND_MS = 1_000 + CATCH_UP_MS + 5;

/** Starts a claimed delivery's attempt, or with false gives the delivery back. */
export type HeldStart = (isWanted: boolean) => void;

/**
 * Starts the attempts of an endpoint that has a rate limit, in evenly spaced groups. It holds those that have been claimed
 * ahead, so that the endpoint need not stand still while its next claim travels to a distant database.
 *
 * A group is at most a twentieth of the limit. With a limit of 100, that is 5. If each attempt bought 1/100 s of waiting, 99
 * could start in just under a second and then a group of 5, which makes 104 in one second. So each attempt buys 1/96 s: at
 * most 95 start before the last group of any second.
 */
export class Pace {
  private readonly held: HeldStart[] = [];
  private rateLimit = 1;
  private nextGroupAtMs = -Infinity;
  private timer: Timer | undefined;

  constructor(private readonly clock: Clock) {}

  get heldCount(): number {
    return this.held.length;
  }

  /** When an attempt that was added now would start, on the monotonic clock. It may be in the past. */
  get freeAtMs(): number {
    return this.nextGroupAtMs + this.held.length * this.msPerAttempt;
  }

  add(starts: readonly HeldStart[], rateLimit: number): void {
    // What was claimed under a higher limit would take far too long to start under this one.
    if (rateLimit < this.rateLimit) for (const start of this.held.splice(0)) start(false);
    this.rateLimit = rateLimit;
    this.held.push(...starts);
    if (!this.timer) this.startDue();
  }

  private get groupSize(): number {
    return Math.min(LARGEST_GROUP, Math.ceil(this.rateLimit / GROUPS_PER_SECOND));
  }

  private get msPerAttempt(): number {
    return SECOND_MS / (this.rateLimit - this.groupSize + 1);
  }

  private startDue(): void {
    const nowMs = this.clock.monotonicMs();
    while (this.held.length > 0 && nowMs >= this.nextGroupAtMs) {
      const count = Math.min(this.groupSize, this.held.length);
      this.nextGroupAtMs = Math.max(this.nextGroupAtMs, nowMs - CATCH_UP_MS) + count * this.msPerAttempt;
      // Each leaves the list only as it starts, so that `heldCount` tells it how many are running.
      for (let left = count; left > 0; left--) this.held.shift()?.(true);
    }
    this.timer =
      this.held.length > 0
        ? this.clock.after(Math.ceil(this.nextGroupAtMs - nowMs), () => this.startDue())
        : undefined;
  }
}
