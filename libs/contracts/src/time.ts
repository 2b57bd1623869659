import { DateTime } from 'luxon';

const RFC_3339 =
  /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d):(\d\d(?:\.\d{1,30})?)(Z|[+-](?:[01]\d|2[0-3]):?[0-5]\d)$/i;
const EARLIEST_MS = Date.parse('0001-01-02T00:00:00Z');
const LATEST_MS = Date.parse('9999-12-31T00:00:00Z');

/** An RFC 3339 time to the millisecond, within the years that every envelope can write. */
export function parseTimeMs(text: string): number | undefined {
  const [, date, minute, second = '', offset = ''] = RFC_3339.exec(text.trim()) ?? [];
  if (date === undefined) return undefined;
  const withoutLeap = second.startsWith('60') ? '59.999' : second.slice(0, 6);
  const timeMs = DateTime.fromISO(`${date}T${minute}:${withoutLeap}${offset.toUpperCase()}`, {
    zone: 'utc',
  }).toMillis();
  return timeMs >= EARLIEST_MS && timeMs <= LATEST_MS ? timeMs : undefined;
}
