import { fateOf, signalOf } from './judge';

const terms = { waitsMs: [2_000, 4_000], step: 0, disablesWhenGone: true };
const heard = (statusCode, more = {}) => ({ statusCode, retryAfter: undefined, timedOut: false, ...more });

it.each([200, 204, 299])('%i delivers', (status) => {
  expect(fateOf(heard(status), terms, 0)).toEqual({ status: 'delivered' });
});

it.each([301, 404, 500, null])(
  '%p waits for the next step of the schedule, until there is none',
  (status) => {
    expect([0, 1, 2].map((step) => fateOf(heard(status), { ...terms, step }, 0))).toEqual([
      { status: 'pending', waitMs: 2_000 },
      { status: 'pending', waitMs: 4_000 },
      { status: 'failed', reason: 'exhausted' },
    ]);
  },
);

it('410 is final only where the profile says so', () => {
  expect(fateOf(heard(410), terms, 0)).toEqual({ status: 'failed', reason: 'gone' });
  expect(fateOf(heard(410), { ...terms, disablesWhenGone: false }, 0).status).toBe('pending');
});

it.each([
  ['success', heard(200)],
  ['strained', heard(429)],
  ['strained', heard(503, { retryAfter: '20' })],
  ['strained', heard(null, { timedOut: true })],
  ['failure', heard(503)],
  ['failure', heard(null)],
])('the lane hears %s of %j', (signal, answer) => {
  expect(signalOf(answer)).toBe(signal);
});
