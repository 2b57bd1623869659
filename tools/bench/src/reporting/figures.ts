/** What a measurement found, and whether that meets its target. */
export interface Measured {
  readonly figures: readonly string[];
  readonly target: string;
  readonly isMet: boolean;
}

/** Gives a percentile by the nearest-rank method. Rank 0 gives the least value, and 100 the greatest. */
export function percentile(values: readonly number[], rank: number): number {
  if (values.length === 0) throw new Error('Nothing was measured.');
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.max(0, Math.ceil((rank * sorted.length) / 100) - 1)] as number;
}

export function median(values: readonly number[]): number {
  return percentile(values, 50);
}

export function spread(valuesMs: readonly number[]): string {
  const ranks = Object.entries({ min: 0, p50: 50, p99: 99, max: 100 });
  const parts = ranks.map(([name, rank]) => `${name} ${percentile(valuesMs, rank).toFixed(0)} ms`);
  return `${parts.join(', ')} (of ${count(valuesMs.length)})`;
}

export function count(value: number): string {
  return value.toLocaleString('en');
}

export function whole(value: number | undefined): string {
  return count(Math.round(value ?? NaN));
}

/** Progress goes to stderr, so that stdout holds only findings. */
export function logProgress(line: string): void {
  console.error(`${process.uptime().toFixed(1).padStart(6)} s  ${line}`);
}
