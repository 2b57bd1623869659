import { toDeliveryId } from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';
import { newestDeliveries } from '../reading/deliveries.sql';
import type { ExportFilter } from './exported-delivery';

/** The events at the positions above `after`, up to and including `through`. */
export interface PositionRange {
  readonly after: number;
  readonly through: number;
}

export interface ExportSteps {
  /** A range has at most this many events, and about this many deliveries that may be wanted. */
  readonly rowsPerRange: number;
  /** How many deliveries one statement looks at, to find the ranges. */
  readonly rowsPerScan: number;
}

interface BlockCount {
  readonly block: number;
  readonly count: number;
  readonly oldest: string;
}

/**
 * Finds the ranges of a feed in which the ledger has deliveries that may meet the filter, in order. It walks the indexes
 * that serve the list of deliveries, so that an export of one day or of the failures does not go through every event.
 * A period cannot simply be turned into positions, because a recovery makes new deliveries of old events.
 *
 * It yields an empty page after each statement, so that the caller can let others in or stop.
 */
export async function* findRanges(
  session: Session,
  feedId: number,
  filter: ExportFilter,
  { rowsPerRange, rowsPerScan }: ExportSteps,
): AsyncGenerator<[], PositionRange[]> {
  const counts = new Map<number, number>();
  for (let beforeId: string | undefined, seen = rowsPerScan; seen === rowsPerScan; yield []) {
    // No index serves this status, so one statement could pass over any number of deliveries to find enough.
    const status = filter.status === 'delivered' ? undefined : filter.status;
    const [deliveries, values] = newestDeliveries(feedId, { ...filter, status, beforeId }, rowsPerScan);
    const found = await session.run(
      unprepared<BlockCount>(
        `SELECT ((position - 1) / ${rowsPerRange})::float8 AS block, count(*)::float8, min(id::text COLLATE "C") AS oldest
         FROM (${deliveries}) page GROUP BY 1 ORDER BY min(id::text COLLATE "C")`,
      ),
      values,
    );
    for (const { block, count } of found) counts.set(block, (counts.get(block) ?? 0) + count);
    seen = found.reduce((sum, { count }) => sum + count, 0);
    beforeId = found[0] && toDeliveryId(found[0].oldest);
  }
  return [...counts]
    .sort(([one], [other]) => one - other)
    .flatMap(([block, count]) => split(block * rowsPerRange, rowsPerRange, Math.ceil(count / rowsPerRange)));
}

/** An event can have a hundred deliveries, so a block that has many is read in several parts. */
function split(after: number, length: number, parts: number): PositionRange[] {
  const boundary = (part: number): number => after + Math.ceil((length * part) / parts);
  return Array.from({ length: parts }, (_, part) => ({ after: boundary(part), through: boundary(part + 1) }));
}
