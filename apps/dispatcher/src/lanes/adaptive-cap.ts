const INITIAL = 16;
/** How far the cap grows at an endpoint that sets no `max_concurrency`. */
export const DEFAULT_CEILING = 256;

/**
 * How many attempts an endpoint may have in flight. It rises quickly until the endpoint first struggles, and from then
 * on by one per round. An endpoint that never answers ends up with a single attempt at a time.
 */
export class AdaptiveCap {
  private value = INITIAL;
  private carefulFrom = Infinity;
  private cutAtMs = -Infinity;

  get slots(): number {
    return Math.floor(this.value);
  }

  grow(ceiling: number): void {
    const step = this.value < this.carefulFrom ? 1 : 1 / this.value;
    this.value = Math.min(ceiling, this.value + step);
  }

  /** Attempts that were in flight together tell of the same trouble, and halve the cap once. */
  halve(ceiling: number, startedAtMs: number, nowMs: number): void {
    if (startedAtMs < this.cutAtMs) return;
    this.cutAtMs = nowMs;
    this.value = this.carefulFrom = Math.max(1, Math.min(ceiling, this.value) / 2);
  }
}
