import { parseExpiry } from './arguments';

test('an expiry is a while from now, the end of a local date, or a time with its offset', () => {
  expect(Math.round((Date.parse(parseExpiry('12h')) - Date.now()) / 3_600_000)).toBe(12);
  expect(parseExpiry(' 2099-10-12')).toBe(new Date(2099, 9, 12, 23, 59, 59, 999).toISOString());
  expect(parseExpiry('2099-10-12T10:15:00-06:00')).toBe('2099-10-12T16:15:00.000Z');
});

test.each(['', '90', '0d', '2020-01-01', '2099-02-30', '12/10/2099', '2099-10-12T10:15'])(
  'the expiry %j is refused with what to write instead',
  (text) => expect(() => parseExpiry(text)).toThrow('It must be in the future: so long from now'),
);
