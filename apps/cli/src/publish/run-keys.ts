import { createHash } from 'node:crypto';

/**
 * Idempotency keys that come out the same when a run is repeated. They follow an event's text, not its line, so that
 * mending or removing another line changes none. Identical events are told apart by their count.
 */
export class RunKeys {
  private readonly counts = new Map<string, number>();

  constructor(private readonly run: string) {}

  next(eventText: string): string {
    const hash = createHash('shake128', { outputLength: 15 }).update(eventText).digest('base64url');
    const count = (this.counts.get(hash) ?? 0) + 1;
    this.counts.set(hash, count);
    return `${this.run}:${hash}:${count}`;
  }
}
