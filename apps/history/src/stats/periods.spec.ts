import { zoneNamed } from '@aviso/contracts';
import { intervalBounds } from './periods';

const HOUR_MS = 3_600_000;
const days = (zone, until, since?) =>
  intervalBounds({ interval: 'day', zone, untilMs: Date.parse(until), sinceMs: since && Date.parse(since) });

test.each([
  ['America/El_Salvador', '2026-10-13T05:59:00Z', '2026-10-12T06:00:00Z', 24],
  ['Europe/Madrid', '2026-03-29T12:00:00Z', '2026-03-28T23:00:00Z', 23],
  ['Europe/Madrid', '2026-10-25T22:30:00Z', '2026-10-24T22:00:00Z', 25],
  ['America/Santiago', '2026-09-06T12:00:00Z', '2026-09-06T04:00:00Z', 23],
  ['America/Havana', '2026-11-01T12:00:00Z', '2026-11-01T04:00:00Z', 25],
  ['Asia/Kathmandu', '2026-10-12T18:16:00Z', '2026-10-12T18:15:00Z', 24],
  ['Australia/Lord_Howe', '2026-10-04T05:00:00Z', '2026-10-03T13:30:00Z', 23.5],
])('in %s at %s, the last of 30 days begins at %s and has %d hours', (zone, now, start, hours) => {
  const bounds = days(zone, now);
  expect(bounds).toHaveLength(31);
  expect(bounds.slice(-2)).toEqual([Date.parse(start), Date.parse(start) + hours * HOUR_MS]);
});

test('since and until are rounded outwards to whole days, and an until at midnight adds none', () => {
  expect(days('Europe/Madrid', '2026-07-03T00:00:00+02:00', '2026-07-01T15:00:00+02:00')).toEqual(
    ['01', '02', '03'].map((day) => Date.parse(`2026-07-${day}T00:00:00+02:00`)),
  );
});

test('days that run backwards or are too many are refused', () => {
  expect(() => days('UTC', '2026-01-01', '2026-02-01')).toThrow('before until');
  expect(() => days('UTC', '2026-01-01', '2020-01-01')).toThrow('at most 744 days');
});

test('a zone is found as people write it', () => {
  expect(zoneNamed('europe/madrid')).toBe('Europe/Madrid');
  expect(zoneNamed('Etc/GMT 6')).toBe('Etc/GMT+6');
  expect(['Mars/Olympus', '+05:15', '', ['UTC']].map(zoneNamed)).toEqual(Array(4).fill(undefined));
});
