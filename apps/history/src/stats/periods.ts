import { Refusal } from '@aviso/contracts';
import { DateTime } from 'luxon';

export const INTERVALS_MS = { hour: 3_600_000, day: 86_400_000 } as const;
export type Interval = keyof typeof INTERVALS_MS;

const HOUR_MS = INTERVALS_MS.hour;
const DEFAULT_POINTS: Record<Interval, number> = { hour: 24, day: 30 };
/** 31 days by the hour, and one more point for a range that is rounded outwards. */
const MOST_POINTS = 745;

export interface Period {
  readonly interval: Interval;
  readonly sinceMs?: number;
  readonly untilMs: number;
  /** A name that `zoneNamed` gave. */
  readonly zone?: string;
}

/** The start of each interval of a period, and then the end of the last. */
export function intervalBounds(period: Period): number[] {
  return period.interval === 'day' && period.zone ? calendarDays(period, period.zone) : evenSpans(period);
}

function evenSpans({ interval, ...wanted }: Period): number[] {
  const spanMs = INTERVALS_MS[interval];
  // No delivery is older than 1970, so earlier times need no row of zeros.
  const untilMs = Math.max(1, Math.ceil(wanted.untilMs / HOUR_MS)) * HOUR_MS;
  const wantedMs = wanted.sinceMs ?? untilMs - DEFAULT_POINTS[interval] * spanMs;
  const sinceMs = Math.max(0, Math.floor(wantedMs / HOUR_MS)) * HOUR_MS;
  const count = demandFit(Math.ceil((untilMs - sinceMs) / spanMs), interval);
  return Array.from({ length: count + 1 }, (_, index) => Math.min(untilMs, sinceMs + index * spanMs));
}

/** Dates are counted in UTC, where every day is as long as the next, and only then placed in the zone. */
function calendarDays({ sinceMs, untilMs }: Period, zone: string): number[] {
  const dateAt = (timeMs: number): DateTime =>
    DateTime.fromMillis(Math.max(0, timeMs), { zone }).setZone('utc', { keepLocalTime: true }).startOf('day');
  const end = dateAt(untilMs - 1).plus({ days: 1 });
  const first = sinceMs === undefined ? end.minus({ days: DEFAULT_POINTS.day }) : dateAt(sinceMs);
  const count = demandFit(end.diff(first, 'days').days, 'day');
  return Array.from({ length: count + 1 }, (_, days) => {
    // Where clocks go back at one in the morning, midnight comes twice, and the day begins with the first.
    const midnights = first.plus({ days }).setZone(zone, { keepLocalTime: true }).getPossibleOffsets();
    return Math.min(...midnights.map((midnight) => midnight.toMillis()));
  });
}

function demandFit(count: number, interval: Interval): number {
  if (count <= 0) throw Refusal.invalid([{ field: 'since', message: 'must be before until' }]);
  if (count > MOST_POINTS) {
    const advice = interval === 'hour' ? '; use interval=day for more' : '';
    throw Refusal.invalid([
      { field: 'since', message: `must be at most ${MOST_POINTS - 1} ${interval}s before until${advice}` },
    ]);
  }
  return count;
}
