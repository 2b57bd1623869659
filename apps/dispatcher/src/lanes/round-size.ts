import type { Load } from './budget';

const SLOTS = { least: 64, first: 128, most: 1_000 };
const BYTES = { least: 64 * 1024, first: 2 ** 20, most: 4 * 2 ** 20 };
/** A quiet tenant's delivery waits for the round in progress and then for its own, so rounds should take no longer. */
const TARGET_ROUND_MS = 150;
const TARGET_CLAIM_MS = 200;
/** A small round counts as at most this long. One that took longer met a stall, which says nothing about the next. */
const STALL_MS = 400;
/** A delivery that is claimed ahead goes out with the URL and the secret of that moment, so it must not wait long. */
const LONGEST_LEAD_MS = 250;

/**
 * How much the pump may claim in one round. Large rounds cost less for each delivery, and short ones keep quiet tenants
 * waiting less. The slots therefore follow how long whole rounds take, which shows the speed of the machine. The bytes
 * follow how long claims take, which shows the speed of the link to PostgreSQL.
 */
export class RoundSize implements Load {
  slots = SLOTS.first;
  bytes = BYTES.first;
  /** What the smallest rounds have taken lately. It is mostly round trips and commits, which no shrinking can save. */
  private smallRoundMs = 0;
  private typicalRoundMs = 0;

  /** How long a lane that asks for a claim should expect to wait for it: for the round in progress, and then for its own. */
  get leadMs(): number {
    return Math.min(LONGEST_LEAD_MS, 2 * this.typicalRoundMs);
  }

  /** Notes how long a claim took, whether or not it succeeded. */
  noteClaim(durationMs: number): void {
    const targetMs = Math.max(TARGET_CLAIM_MS, this.smallRoundMs);
    this.bytes = within(BYTES, this.bytes * Math.min(2, targetMs / durationMs));
  }

  /** Notes how many attempts a round started, and how long it took. */
  noteRound(startedCount: number, durationMs: number): void {
    this.typicalRoundMs = (this.typicalRoundMs + Math.min(durationMs, STALL_MS)) / 2;
    if (startedCount <= SLOTS.least)
      this.smallRoundMs = (this.smallRoundMs + Math.min(durationMs, STALL_MS)) / 2;
    // With a distant database no round meets the target. Shrinking them all would only spend more of the time waiting.
    const targetMs = Math.max(TARGET_ROUND_MS, 2 * this.smallRoundMs);
    // A quick round that was mostly empty does not show that a larger one would be quick.
    if (durationMs < targetMs && startedCount < this.slots / 2) return;
    this.slots = within(SLOTS, this.slots * Math.min(1.5, targetMs / durationMs));
  }
}

function within({ least, most }: { least: number; most: number }, value: number): number {
  return Math.round(Math.max(least, Math.min(most, value)));
}
