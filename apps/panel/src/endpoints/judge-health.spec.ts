import { arrivedShare, judgeHealth, judgeRate } from './judge-health';

const NOTHING = { failed: 0, unsent: 0, complete: true };
const COUNTING = { ...NOTHING, complete: false };
const UNSENT = { ...NOTHING, unsent: 4 };
const WORKING = { failing_since: null, recent_statuses: [], untried: false };
const failingWith = (...recent_statuses) => ({
  ...WORKING,
  failing_since: '2026-10-12T16:00:00Z',
  recent_statuses,
});
const TEN_DELIVERED = Array(10).fill('delivered');

test.each([
  ['all is read and well', {}, 'healthy'],
  ['it is disabled, whatever else is unknown', { status: 'disabled', stats: undefined }, 'disabled'],
  ['the stats are not read', { stats: undefined }, 'unknown'],
  ['what it missed is not read', { missed: undefined }, 'unknown'],
  ['what it missed is still being counted', { missed: COUNTING }, 'unknown'],
  ['it had no deliveries', { stats: null }, 'idle'],
  ['it had no deliveries, but may have missed some', { stats: null, missed: undefined }, 'unknown'],
  ['events were never sent to it', { missed: UNSENT }, 'missing'],
  [
    'a delivery failed, and the stats are not read',
    { stats: undefined, missed: { ...COUNTING, failed: 1 } },
    'missing',
  ],
  ['its URL is new', { stats: { ...WORKING, untried: true } }, 'untried'],
  ['it took 10 of its last 11', { stats: failingWith('pending', ...TEN_DELIVERED) }, 'faltering'],
  ['the resend of an old event failed', { stats: failingWith(...TEN_DELIVERED, 'failed') }, 'faltering'],
  [
    'its last three did not arrive',
    { stats: failingWith('pending', 'pending', 'failed', ...TEN_DELIVERED) },
    'failing',
  ],
  ['its only event failed', { stats: failingWith('failed'), missed: undefined }, 'failing'],
])('when %s', (_, changed, health) => {
  expect(judgeHealth({ status: 'enabled', stats: WORKING, missed: NOTHING, ...changed })).toBe(health);
});

test.each([
  [1, [NOTHING], 'shown'],
  [1, [NOTHING, UNSENT], 'missing'],
  [1, [NOTHING, COUNTING], 'unknown'],
  [1, undefined, 'unknown'],
  [0.9, undefined, 'shown'],
])('a rate of %d beside %j is %s', (rate, missed, verdict) => expect(judgeRate(rate, missed)).toBe(verdict));

test.each([
  [{ delivered: 1, pending: 4 }, 0.2],
  [{ delivered: 3, failed: 1 }, 0.75],
  [{ delivered: 3 }, 1],
  [{ pending: 4 }, null],
])('of %j, the share that arrived is %s', (counts, share) => {
  expect(arrivedShare({ delivered: 0, pending: 0, failed: 0, ...counts })).toBe(share);
});
