/** What each kind of work costs, in units of about the time that examining one event takes. */
export const COSTS = {
  event: 1,
  delivery: 0.4,
  verdict: 0.1,
  doubt: 2,
  block: 10,
  statement: 50,
  parsedByte: 1 / 600,
  filteredByte: 1 / 20_000,
} as const;

/** The work that one request may still do. It is counted and not timed, so a busy server gives the same answers. */
export class SurveyAllowance {
  constructor(private left = 40_000) {}

  get isSpent(): boolean {
    return this.left <= 0;
  }

  spend(kind: keyof typeof COSTS, count = 1): void {
    this.left -= COSTS[kind] * count;
  }
}
