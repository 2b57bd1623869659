import { RETRY_TIERS } from '@aviso/contracts';
import { FETCH_WAIT_MS } from '@aviso/kafka';
import fc from 'fast-check';
import { firstHop, nextHop, stayLeftMs } from './tiers';

const DAY_MS = 86_400_000;
const retryAfter = (waitMs) => ({
  endpointId: 'ep',
  tenantId: 'acme',
  deliveryIds: [],
  waitMs,
  dueAtMs: waitMs,
});

/** Follows a retry through the tiers, each of which is `lateMs` slow to let it go. */
function journey(waitMs, lateMs) {
  const topics = [];
  let nowMs = 0;
  for (let wake = firstHop(retryAfter(waitMs)); wake.via; wake = nextHop(wake, nowMs)) {
    const { tier, enteredAtMs } = wake.via;
    topics.push(tier.topic);
    nowMs += stayLeftMs({ enteredAtMs, delayMs: tier.delayMs, dueAtMs: wake.dueAtMs }, nowMs) + lateMs;
  }
  return { topics, leftMs: waitMs - nowMs };
}

it.each(RETRY_TIERS)('a wait of one tier goes through $topic alone', ({ topic, delayMs }) => {
  expect(journey(delayMs, 0).topics).toEqual([topic]);
});

it('a wait shorter than every tier goes straight to the lane', () => {
  expect(journey(1_000, 0)).toEqual({ topics: [], leftMs: 1_000 });
});

it('any wait reaches its lane ahead of time, with under two seconds left to sleep', () => {
  const waits = fc.integer({ min: 1_000, max: DAY_MS });
  fc.assert(
    fc.property(waits, fc.integer({ min: 0, max: FETCH_WAIT_MS }), (waitMs, lateMs) => {
      const { topics, leftMs } = journey(waitMs, lateMs);
      expect(leftMs).toBeGreaterThan(0);
      expect(leftMs).toBeLessThan(2_000);
      expect(topics.length).toBeLessThan(30);
    }),
    { seed: 1, numRuns: 1_000 },
  );
});

it('a record stamped in the future holds up no other', () => {
  expect(stayLeftMs({ enteredAtMs: DAY_MS, delayMs: 2_000, dueAtMs: 2 * DAY_MS }, 0)).toBe(0);
});
