import { verdictOf } from './verdict';

test.each([
  [{ delivered: 3 }, 'arrived'],
  [{ delivered: 3, status: 'running' }, 'running'],
  [{ delivered: 3, status: 'stopped' }, 'stopped'],
  [{ delivered: 2, pending: 1 }, 'waiting'],
  [{ delivered: 1, pending: 1, failed: 1 }, 'failed'],
  [{ delivered: 2 }, 'untracked'],
  [{ queued: 0 }, 'empty'],
] as const)('a recovery of three with %j is %s', (counts, verdict) => {
  expect(verdictOf({ status: 'completed', queued: 3, delivered: 0, pending: 0, failed: 0, ...counts })).toBe(
    verdict,
  );
});
