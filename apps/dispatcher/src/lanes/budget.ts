/** `new` has had no answer yet. */
export type Pace = 'quick' | 'new' | 'slow';

export interface Load {
  readonly slots: number;
  readonly bytes: number;
}

/**
 * How much of a shared cap the lanes that are not known to be quick may hold between them. Slow ones stop short of
 * the new ones' share, so that they never keep a newcomer from showing that it is quick.
 */
const SHARES: Record<Pace, number> = { quick: 1, new: 0.8, slow: 0.7 };

/** A cap, in attempts and in payload bytes, that several lanes draw on. */
export class Budget {
  private readonly used = { slots: 0, bytes: 0 };
  private readonly doubtful = { slots: 0, bytes: 0 };

  constructor(private readonly cap: Load) {}

  get inUse(): Load {
    return this.used;
  }

  room(pace: Pace, of: keyof Load): number {
    return Math.min(
      this.cap[of] - this.used[of],
      Math.floor(this.cap[of] * SHARES[pace]) - this.doubtful[of],
    );
  }

  /** With `sign` -1, gives the load back. */
  take(pace: Pace, { slots, bytes }: Load, sign: 1 | -1 = 1): void {
    for (const account of pace === 'quick' ? [this.used] : [this.used, this.doubtful]) {
      account.slots += sign * slots;
      account.bytes += sign * bytes;
    }
  }
}
