import type { Feed } from '@aviso/ledger-core';
import type { HistoryRecord, HistorySource, RecordFilter, RecordPage, RecordQuery } from './record';

const RECORDS_PER_READ = 250;

/** The ledger and the archive as one source, in which each record comes once, also while the purge moves it. */
export class WholeHistory implements HistorySource {
  constructor(
    private readonly ledger: HistorySource,
    private readonly archive?: HistorySource,
  ) {}

  /**
   * The ledger is read first. The purge deletes only what the archive already has, so a record that this read misses
   * is found by the next. A record that both have is taken from the ledger, where it may have been resent since.
   */
  async read(feed: Feed, query: RecordQuery): Promise<RecordPage> {
    const recent = await this.ledger.read(feed, query);
    if (!this.archive) return recent;
    const archived = await this.archive.read(feed, query);

    const complete = Math.min(recent.reached ?? Infinity, archived.reached ?? Infinity);
    const byPosition = new Map([...archived.records, ...recent.records].map((one) => [positionOf(one), one]));
    const records = [...byPosition.values()]
      .filter((record) => positionOf(record) <= complete)
      .sort((one, other) => positionOf(one) - positionOf(other));
    const firstLeftOut = records[query.limit];
    const reached = firstLeftOut ? positionOf(firstLeftOut) - 1 : complete;
    return { records: records.slice(0, query.limit), reached: reached === Infinity ? null : reached };
  }
}

/** All of a source's matching records, a page at a time. Nothing is held open between two pages. */
export async function* readRecords(
  source: HistorySource,
  feed: Feed,
  filter: RecordFilter,
): AsyncGenerator<readonly HistoryRecord[]> {
  for (let after: number | null = 0; after !== null;) {
    const page: RecordPage = await source.read(feed, { ...filter, after, limit: RECORDS_PER_READ });
    if (page.records.length > 0) yield page.records;
    after = page.reached;
  }
}

function positionOf({ event }: HistoryRecord): number {
  return event.position;
}
