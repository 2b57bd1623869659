import { ManualClock } from '@aviso/harness/clock';
import { Lanes } from './lanes';
import { Pace } from './pace';

const WAKE = { endpointId: 'endpoint', tenantId: 'tenant', deliveryIds: [], dueAtMs: 0 };
const PARTITION = 3;

let clock, lanes, lane, passedOn;
beforeEach(() => {
  clock = new ManualClock(-60_000);
  clock.advance(60_000);
  passedOn = [];
  lanes = new Lanes({ wake: (wakes) => passedOn.push(...wakes) }, clock);
  lanes.wake(WAKE, PARTITION);
  [{ lane }] = takeGrants();
});

function takeGrants() {
  const grants = lanes.nextGrants();
  grants.forEach(({ release }) => release());
  return grants;
}

function claimed({ count = 0, nextDueInMs = null, nextBytes = null, earliestMs = 0, ...endpoint }) {
  if (endpoint.rate_limit)
    (lane.pace = new Pace(clock)).add(Array(count).fill(jest.fn()), endpoint.rate_limit);
  lanes.claimed(lane, {
    endpoint,
    deliveries: Array(count).fill({ size: 2 }),
    nextDueInMs,
    nextBytes,
    earliestMs,
  });
}

/** How long the lane's next grant takes to come, if it does within five seconds. */
function waitMs() {
  for (let waitedMs = 0; waitedMs < 5_000; waitedMs++) {
    if (takeGrants().length > 0) return waitedMs;
    clock.advance(1);
  }
  return 'never';
}

it.each([
  ['nothing is left', { count: 5 }, 'never'],
  ['more is due', { count: 5, nextDueInMs: -40 }, 0],
  ['a retry is near', { nextDueInMs: 1_200 }, 1_200],
  ['a rate_limit spaces what is due', { count: 1, nextDueInMs: -40, rate_limit: 4 }, 244],
  ['the next payload was larger than the grant', { nextDueInMs: -40, nextBytes: 200_000 }, 0],
  ["another dispatcher's claims fill max_concurrency", { nextDueInMs: -40, max_concurrency: 1 }, 200],
])('times the next grant when %s', (_, load, expected) => {
  claimed(load);

  expect(waitMs()).toBe(expected);
});

it('claims ahead of a rate limit by twice the time that rounds have been taking', () => {
  for (let round = 0; round < 20; round++) lanes.scheduler.roundSize.noteRound(1, 50);

  claimed({ count: 1, nextDueInMs: -40, rate_limit: 4 });

  expect(waitMs()).toBe(144);
});

describe('the size of a grant', () => {
  const wake = (count, bytes) =>
    lanes.wake({ ...WAKE, deliveryIds: Array(count).fill('dlv_1'), bytes }, PARTITION);

  it('is what the wakes have announced, even for one payload far larger than the last', () => {
    wake(1, 200_000);
    expect(takeGrants()).toMatchObject([{ slots: 1, bytes: 200_000 }]);

    wake(2, 1_000);
    wake(1, 90_000);
    expect(takeGrants()).toMatchObject([{ slots: 3, bytes: 91_000 }]);
  });

  it.each([
    ['a wake of an earlier release', () => wake(1, undefined)],
    ['a claim that left a backlog', () => claimed({ count: 1, nextDueInMs: -40 })],
  ])('is the whole cap after %s', (_, addUnknown) => {
    wake(1, 500);
    addUnknown();
    wake(1, 500);

    expect(takeGrants()).toMatchObject([{ slots: 16 }]);
  });

  it('lets one round serve a hundred tenants that have an invoice each', () => {
    for (let index = 0; index < 100; index++) {
      const names = { endpointId: `endpoint_${index}`, tenantId: `tenant_${index}` };
      lanes.wake({ ...WAKE, ...names, deliveryIds: ['dlv_1'], bytes: 5_000 }, PARTITION);
    }

    expect(takeGrants()).toHaveLength(100);
  });
});

it('takes a wake from its own process only for an endpoint that it is known to own', () => {
  expect(lanes.wakeIfOwned({ ...WAKE, endpointId: 'unknown' })).toBe(false);
  expect(lanes.wakeIfOwned(WAKE)).toBe(true);
  expect(takeGrants()).toMatchObject([{ endpointId: 'endpoint' }]);

  lanes.keepOnly([]);

  expect(lanes.wakeIfOwned(WAKE)).toBe(false);
});

it('asks again at once when what fills max_concurrency is an attempt that has just finished', () => {
  const attempt = { bytes: 1, startedAtMs: clock.monotonicMs() };
  lane.started(attempt.bytes, attempt.startedAtMs);
  lane.finished(attempt, 'success', clock.monotonicMs());

  claimed({ nextDueInMs: -40, max_concurrency: 1 });

  expect(waitMs()).toBe(0);
});

it.each([
  [{}, 0],
  [{ rate_limit: 4 }, 244],
])('keeps a wake that comes during a claim, with the limits %j', (limits, expected) => {
  lanes.wake(WAKE, PARTITION);
  claimed({ count: 1, ...limits });

  expect(waitMs()).toBe(expected);
});

it("passes on what a lane slept on when its partition becomes another dispatcher's", () => {
  claimed({ nextDueInMs: 1_200 });
  lanes.keepOnly([PARTITION]);
  expect(passedOn).toEqual([]);

  lanes.keepOnly([PARTITION + 1]);

  expect(passedOn).toEqual([WAKE]);
  expect(waitMs()).toBe('never');
});

describe('how far back a claim looks', () => {
  const nextLook = (dueAtMs) => {
    lanes.wake({ ...WAKE, dueAtMs }, PARTITION);
    return takeGrants()[0].dueFromMs;
  };

  it('is to a little before what the last claim saw', () => {
    claimed({ earliestMs: 50_000 });

    expect(nextLook(90_000)).toBe(48_000);
  });

  it('is to a wake for something older, even one that came during the claim', () => {
    lanes.wake({ ...WAKE, dueAtMs: 10_000 }, PARTITION);
    claimed({ earliestMs: 50_000 });

    expect(nextLook(90_000)).toBe(8_000);
  });

  it('is as far as before, when a claim has failed', () => {
    claimed({ earliestMs: 50_000 });
    lanes.wake({ ...WAKE, dueAtMs: 90_000 }, PARTITION);
    lanes.claimFailed(takeGrants()[0]);

    expect(nextLook(95_000)).toBe(48_000);
  });

  it("is all the way, when the lane has been another dispatcher's", () => {
    claimed({ earliestMs: 50_000 });
    lanes.keepOnly([]);

    expect(nextLook(90_000)).toBe(0);
  });
});
