import { parseTimeMs } from '@aviso/contracts';
import { DateTime } from 'luxon';
import { CellFault } from '../rows';

export const DATE_ORDERS = ['dmy', 'mdy'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

const TIME_OF_DAY = /(?:(?:T|,?\s+)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,3})\d*)?)?\s*(?:([ap])\.?\s*m\.?)?)?/;
const YEAR_FIRST = new RegExp(`^(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)${TIME_OF_DAY.source}$`, 'i');
const YEAR_LAST = new RegExp(`^(\\d\\d?)[-/.](\\d\\d?)[-/.](\\d{4})${TIME_OF_DAY.source}$`, 'i');

/** Reads one file's times, also as spreadsheets and databases write them: with no offset, and perhaps the day first. */
export class TimeReader {
  /** Whether a time has been read that depends on the zone. */
  hasUsedZone = false;
  private readonly order: DateOrder | undefined;

  /** Unless it is given, the order of day and month is the only one that fits all of the `texts`. */
  constructor(
    private readonly zone: string,
    order: DateOrder | undefined,
    texts: readonly string[],
  ) {
    const dates = texts.map((text) => YEAR_LAST.exec(text)).filter((date) => date !== null);
    const fitting = DATE_ORDERS.filter((each) =>
      dates.every((date) => Number(date[each === 'dmy' ? 2 : 1]) <= 12),
    );
    this.order = order ?? (fitting.length === 1 ? fitting[0] : undefined);
  }

  /** Gives the time in RFC 3339. */
  read(text: string): string {
    const timeMs = parseTimeMs(text) ?? this.localTimeMs(text);
    if (Number.isFinite(timeMs)) return new Date(timeMs).toISOString();
    throw new CellFault(
      'must be a time with a year of four digits, such as 2026-10-31T16:15:04Z, 2026-10-31 or 31/10/2026 16:15',
    );
  }

  private localTimeMs(text: string): number {
    const yearFirst = YEAR_FIRST.exec(text);
    const parts = yearFirst ?? YEAR_LAST.exec(text);
    if (!parts) return NaN;
    const [, first, second, third, hours = '0', minutes = '0', seconds = '0', fraction = '', half] = parts;
    if (!yearFirst && !this.order && Number(first) !== Number(second))
      throw new CellFault('may have the day or the month first: give --date-order dmy or --date-order mdy');
    const [year, month, day] = yearFirst
      ? [first, second, third]
      : this.order === 'mdy'
        ? [third, first, second]
        : [third, second, first];
    this.hasUsedZone = true;
    return DateTime.fromObject(
      {
        year: Number(year),
        month: Number(month),
        day: Number(day),
        hour: half ? (Number(hours) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hours),
        minute: Number(minutes),
        second: Number(seconds),
        millisecond: Number(fraction.padEnd(3, '0')),
      },
      { zone: this.zone },
    ).toMillis();
  }
}
