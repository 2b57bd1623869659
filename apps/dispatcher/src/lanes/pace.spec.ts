import { LIMITS } from '@aviso/contracts';
import fc from 'fast-check';
import { Pace } from './pace';

const rates = fc.oneof(fc.integer({ min: 1, max: 200 }), fc.integer({ min: 1, max: LIMITS.endpointRate }));

/** When each attempt starts, if they are added in these claims and each timer fires late by the next of `latesMs`. */
function startsMs(rate, claims, latesMs) {
  const starts = [];
  let [nowMs, fired, ring] = [0, 0, undefined];
  const after = (delayMs, callback) => {
    ring = () => ((nowMs += delayMs + latesMs[fired++ % latesMs.length]), (ring = undefined), callback());
    return {};
  };
  const pace = new Pace({ monotonicMs: () => nowMs, after });
  for (const count of claims) {
    pace.add(
      Array(count).fill(() => starts.push(nowMs)),
      rate,
    );
    while (ring) ring();
  }
  return starts;
}

it('lets no second hold more than the limit, however full each claim is and however late the timers are', () => {
  const shares = fc.array(fc.integer({ min: 1, max: 25 }), { minLength: 30, maxLength: 30 });
  const lates = fc.array(fc.oneof(fc.constant(0), fc.nat(60)), { minLength: 1, maxLength: 20 });
  const property = fc.property(rates, shares, lates, (rate, percents, latesMs) => {
    const claims = percents.map((percent) => Math.ceil((rate * percent) / 100));
    const starts = startsMs(rate, claims, latesMs);

    expect(starts).toHaveLength(claims.reduce((sum, count) => sum + count));
    expect(starts.findIndex((atMs, index) => starts[index + rate] - atMs < 1_000)).toBe(-1);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

it('keeps over nine tenths of the rate when every timer is a few milliseconds late', () => {
  const property = fc.property(rates, (rate) => {
    const starts = startsMs(rate, [5 * rate + 1], [4]);

    expect(starts.at(-1)).toBeLessThan(5_000 / 0.92);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
