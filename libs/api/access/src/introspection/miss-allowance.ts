import type { Clock } from '@aviso/clock';

const MISSES_PER_SECOND = 10;
const MISS_BURST = 100;

/**
 * Limits the questions about unknown keys that one process puts to the provider in vain. A question is paid for before
 * it is asked, and refunded if its key proves good, so a process that has just started can learn thousands of good keys.
 */
export class MissAllowance {
  private left = MISS_BURST;
  private countedAtMs: number;

  constructor(private readonly clock: Clock) {
    this.countedAtMs = clock.monotonicMs();
  }

  /** Pays for one question, if there is enough left. */
  take(): boolean {
    const nowMs = this.clock.monotonicMs();
    this.left = Math.min(MISS_BURST, this.left + ((nowMs - this.countedAtMs) / 1000) * MISSES_PER_SECOND);
    this.countedAtMs = nowMs;
    if (this.left < 1) return false;
    this.left -= 1;
    return true;
  }

  refund(): void {
    this.left += 1;
  }
}
