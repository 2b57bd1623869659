import { AdaptiveCap, DEFAULT_CEILING } from './adaptive-cap';

let cap, nowMs;
beforeEach(() => {
  cap = new AdaptiveCap();
  nowMs = 0;
});

/** Fills the cap, ends every attempt the same way, and gives the cap after that. */
function round(ending, ceiling = DEFAULT_CEILING) {
  const startedAtMs = nowMs;
  nowMs += 100;
  for (let left = cap.slots; left > 0; left--) {
    if (ending === 'success') cap.grow(ceiling);
    else cap.halve(ceiling, startedAtMs, nowMs);
  }
  return cap.slots;
}

const rounds = (length, ending, ceiling?) => Array.from({ length }, () => round(ending, ceiling));

it('starts at 16, and doubles with each round of successes up to its ceiling', () => {
  expect([cap.slots, ...rounds(5, 'success')]).toEqual([16, 32, 64, 128, 256, 256]);
});

it('grows as far as a higher ceiling', () => {
  expect(rounds(7, 'success', 1000).slice(-3)).toEqual([512, 1000, 1000]);
});

it('halves once for each round of strain, and never closes', () => {
  expect(rounds(6, 'strain')).toEqual([8, 4, 2, 1, 1, 1]);
});

it('halves from a ceiling that is below it, so that the first cut is felt', () => {
  expect(round('strain', 6)).toBe(3);
});

it('is not cut again by a straggler from before the last cut', () => {
  round('strain');

  cap.halve(DEFAULT_CEILING, 0, 15_000);

  expect(cap.slots).toBe(8);
});

it('grows by about one a round once the endpoint has struggled', () => {
  round('strain');

  expect(rounds(5, 'success')).toEqual([8, 9, 10, 11, 12]);
});

it('finds its way back from a single attempt at a time', () => {
  rounds(10, 'strain');

  expect(rounds(300, 'success').at(-1)).toBe(DEFAULT_CEILING);
});
