import { type Feed, toDeliveryUuid } from '@aviso/ledger-core';
import type { Database } from '@aviso/postgres';
import type { HistorySource, RecordPage } from '../records/record';
import { type ExportedDelivery, type ExportFilter, rowsOfRecord } from './exported-delivery';
import { readLedgerRows } from './ledger-rows';
import { type ExportSteps, findRanges, type PositionRange } from './ranges';

const STEPS: ExportSteps = { rowsPerRange: 1_000, rowsPerScan: 10_000 };

/**
 * Every delivery of a feed that meets the filter, from the ledger and the archive, with older events first. Each page
 * costs one short read and may be empty. Nothing is held in PostgreSQL between two pages, so a row is as it was when its
 * page was read.
 *
 * The purge may move a record at any moment, and always from the ledger to the archive. So each range is read from the
 * ledger first, and then the archive is read up to the same position: a record that the first read misses, the second
 * finds. One that both find is given once.
 */
export async function* exportDeliveries(
  database: Database,
  archive: HistorySource,
  feed: Feed,
  filter: ExportFilter,
  steps = STEPS,
): AsyncGenerator<readonly ExportedDelivery[], void> {
  if (filter.id !== undefined && toDeliveryUuid(filter.id) === undefined) return;

  async function* readArchived({ after, through }: PositionRange): AsyncGenerator<ExportedDelivery[]> {
    // A delivery is made when its event is accepted or later, so `until` bounds the events too.
    const { subject, originTenantId, id: deliveryId, sinceMs: deliveriesSinceMs, untilMs } = filter;
    // With an origin, an event's id may be that of the original, which the index of segments does not have.
    const eventId = originTenantId ? undefined : filter.eventId;
    const wanted = {
      subject,
      originTenantId,
      eventId,
      deliveryId,
      deliveriesSinceMs,
      untilMs,
      limit: steps.rowsPerRange,
    };
    while (after < through) {
      const { records, reached }: RecordPage = await archive.read(feed, { ...wanted, after });
      yield records.flatMap((record) =>
        record.event.position <= through ? rowsOfRecord(record, filter) : [],
      );
      after = reached ?? Infinity;
    }
  }

  let after = 0;
  for (const range of yield* findRanges(database.planned, feed.id, filter, steps)) {
    const recent = await readLedgerRows(database, feed.id, range, filter);
    const ids = new Set(recent.map(({ delivery_id }) => delivery_id));
    for await (const rows of readArchived({ after, through: range.through }))
      yield rows.filter(({ delivery_id }) => !ids.has(delivery_id));
    yield recent;
    after = range.through;
  }
  yield* readArchived({ after, through: feed.position });
}
