import { LIMITS } from '@aviso/contracts';
import type { Feed } from '@aviso/ledger-core';
import { type ObjectStore, StoreError } from '@aviso/object-store';
import type { Database } from '@aviso/postgres';
import { LRUCache } from 'lru-cache';
import { ROW_BYTES } from '../records/ledger-records';
import type { HistoryRecord, HistorySource, RecordPage, RecordQuery } from '../records/record';
import { demandStore, fetchSegment, type SegmentObject, unpackSegment } from './segment';
import { findCandidates, isIndexed } from './segment-index';

/** One read opens at most this many segments, so that a search that matches little still answers soon. */
const SEGMENTS_PER_READ = 4;
/** A segment has many pages, so it is kept open for the reads that follow. The size is that of its lines. */
const OPEN_SEGMENTS = { maxSize: 32 * 2 ** 20, ttl: 30_000, ttlAutopurge: true };

type OpenSegment = Awaited<ReturnType<typeof unpackSegment>>;

/** Reads the history that the purge has moved out of the ledger. It touches the store only if the index has a match. */
export class Archive implements HistorySource {
  private readonly open = new LRUCache<string, OpenSegment, SegmentObject>({
    ...OPEN_SEGMENTS,
    sizeCalculation: ({ size }) => size,
    // A segment that others push out while it is being fetched is still wanted by whoever asked for it.
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context }) =>
      unpackSegment(await fetchSegment(demandStore(this.store), context)),
  });

  constructor(
    private readonly database: Database,
    protected readonly store: ObjectStore | undefined,
  ) {}

  /** @throws StoreError if a segment cannot be read or has been altered. A page never leaves one out in silence. */
  async read(feed: Feed, query: RecordQuery): Promise<RecordPage> {
    const candidates = await findCandidates(this.database.planned, feed.id, query, SEGMENTS_PER_READ + 1);
    let found: HistoryRecord[] = [];
    let complete = Infinity;
    // Segments interleave, because an event that stayed pending goes to a later one than its neighbours did.
    for (const [index, candidate] of candidates.entries()) {
      if (candidate.nextPosition > complete) break;
      if (index === SEGMENTS_PER_READ) {
        complete = candidate.nextPosition - 1;
        break;
      }
      const segment = await this.openIfIndexed(feed, candidate);
      if (!segment) return this.read(feed, query);
      found = [...found, ...segment.records.filter((record) => matches(record, query))];
      found.sort((one, other) => one.event.position - other.event.position);
      complete = endOfPage(found, query.limit);
    }
    return {
      records: found.filter(({ event }) => event.position <= complete),
      reached: complete === Infinity ? null : complete,
    };
  }

  /** Undefined if the segment expired, or an erasure replaced it, between the read of the index and that of the store. */
  private async openIfIndexed(feed: Feed, segment: SegmentObject): Promise<OpenSegment | undefined> {
    try {
      return await this.open.forceFetch(segment.key, { context: segment });
    } catch (error) {
      if (error instanceof StoreError && !(await isIndexed(this.database.planned, feed.id, segment)))
        return undefined;
      throw error;
    }
  }
}

/** The position of the record that fills a page, or infinity if these do not. */
function endOfPage(records: readonly HistoryRecord[], limit: number): number {
  let bytes = 0;
  for (const [index, { event, deliveries }] of records.entries()) {
    bytes += deliveries.reduce(
      (sum, { attempts }) => sum + ROW_BYTES * (1 + attempts.length),
      event.data.length,
    );
    if (bytes >= LIMITS.pageBytes || index + 1 === limit) return event.position;
  }
  return Infinity;
}

function matches({ event, deliveries }: HistoryRecord, query: RecordQuery): boolean {
  const {
    after,
    subject,
    originTenantId,
    eventId,
    deliveryId,
    sinceMs = -Infinity,
    untilMs = Infinity,
  } = query;
  const acceptedAtMs = event.acceptedAt.getTime();
  return (
    event.position > after &&
    acceptedAtMs >= sinceMs &&
    acceptedAtMs < untilMs &&
    (subject === undefined || event.subject === subject) &&
    (originTenantId === undefined || event.originTenantId === originTenantId) &&
    (eventId === undefined || event.id === eventId) &&
    (deliveryId === undefined || deliveries.some(({ id }) => id === deliveryId))
  );
}
