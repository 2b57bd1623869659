import type { Hold, IncomingRecord } from '../records';

const FIRST_BACKOFF_MS = 100;
const LONGEST_BACKOFF_MS = 2_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface PartitionReaderOptions {
  readonly handle: (records: IncomingRecord[]) => Promise<Hold | undefined>;
  /** Told that everything before this offset is done. */
  readonly onProgress: (nextOffset: string) => void;
  /** Told that the fetch is done with, and the partition may be fetched again. */
  readonly onFinished: () => void;
}

/**
 * Takes one partition's fetched records through the handler, however many holds and failures that needs.
 * Those that wait stay in memory: a busy retry topic is held many times a second, and would otherwise
 * be fetched and decoded again each time.
 */
export class PartitionReader {
  private timer: NodeJS.Timeout | undefined;
  private attempt: Promise<void> | undefined;
  private failures = 0;
  private stopped = false;

  constructor(private readonly options: PartitionReaderOptions) {}

  /** Resolves after the handler's first answer. `endOffset` also covers trailing transaction markers. */
  read(records: IncomingRecord[], endOffset: string): Promise<void> {
    this.attempt = this.offer(records, endOffset);
    return this.attempt;
  }

  /** Forgets the records that wait, which are uncommitted, and resolves once the handler is not running. */
  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    await this.attempt;
  }

  private async offer(records: IncomingRecord[], endOffset: string): Promise<void> {
    const hold = records.length > 0 ? await this.handleOrBackOff(records) : undefined;
    const rest = hold ? records.slice(hold.handled) : [];
    if (rest.length < records.length || !hold) this.options.onProgress(rest[0]?.offset ?? endOffset);
    if (this.stopped) return;
    if (!hold) return this.options.onFinished();
    const delayMs = Math.min(Math.max(Math.ceil(hold.forMs), 1), LONGEST_TIMER_MS);
    this.timer = setTimeout(() => void this.read(rest, endOffset), delayMs);
  }

  private async handleOrBackOff(records: IncomingRecord[]): Promise<Hold | undefined> {
    try {
      const hold = await this.options.handle([...records]);
      this.failures = 0;
      return hold;
    } catch {
      return { handled: 0, forMs: Math.min(FIRST_BACKOFF_MS * 2 ** this.failures++, LONGEST_BACKOFF_MS) };
    }
  }
}
