import { BUILT_IN_PROFILES, waitsMsOf } from '@aviso/profiles';
import { useDispatcher } from '../../test/use-dispatcher';

const { endpoint, pass, bytesInUse } = useDispatcher();

/** Checks that the next attempt comes after exactly this wait, even if a wake comes a millisecond sooner. */
async function expectNextAfter(receiver, waitMs) {
  const countBefore = receiver.attempts.length;
  await pass(waitMs - 1);
  receiver.wakeEarly();
  await pass(0);
  expect(receiver.attempts).toHaveLength(countBefore);
  await pass(1);
  expect(receiver.attempts).toHaveLength(countBefore + 1);
}

it.each(BUILT_IN_PROFILES)('keeps the whole schedule of $name, and then gives up', async (profile) => {
  const receiver = await endpoint({ profile: profile.name }, 'failed');
  await receiver.publish('doc');

  for (const waitMs of waitsMsOf(profile.retry_schedule)) await expectNextAfter(receiver, waitMs);
  await pass(30 * 86_400_000);

  const attempt_count = profile.retry_schedule.length + 1;
  expect(receiver.attempts).toHaveLength(attempt_count);
  expect(new Set(receiver.attempts.map(({ body }) => body.toString())).size).toBe(1);
  expect(await receiver.deliveries()).toEqual([{ status: 'failed', reason: 'exhausted', attempt_count }]);
  expect(await receiver.outbox('deliveries.dlt')).toMatchObject([{ reason: 'exhausted', attempt_count }]);
  expect(await receiver.outbox('events')).toMatchObject([{ type: 'aviso.delivery.exhausted' }]);
});

it.each([
  [120_000, 120_000],
  [1_000, 60_000],
  [1e14, 86_400_000],
])('a receiver that asks for %d ms turns a wait of a minute into %d ms', async (askedWaitMs, waitMs) => {
  const receiver = await endpoint({ retry_schedule: ['1m'] }, { kind: 'overloaded', askedWaitMs });
  await receiver.publish('doc');

  await expectNextAfter(receiver, waitMs);
});

it.each([
  ['a fault of its own', { kind: 'local_fault', error: 'Out of sockets' }],
  ['a timeout that it slept through', { kind: 'overloaded', error: 'Timed out', durationMs: 60_000 }],
  [
    "a token server's endless Retry-After that it slept through",
    {
      kind: 'overloaded',
      error: 'The OAuth2 token server answered 429',
      askedWaitMs: 1e14,
      durationMs: 60_000,
    },
  ],
])('spends no attempt on %s', async (_, answer) => {
  const receiver = await endpoint({ retry_schedule: [] }, answer);
  await receiver.publish('doc');
  await expectNextAfter(receiver, 2_000);

  receiver.answer = 'accepted';
  await expectNextAfter(receiver, 2_000);

  expect(await receiver.deliveries()).toEqual([{ status: 'delivered', reason: null, attempt_count: 1 }]);
});

it('sends a rate-limited line in order and evenly, and holds it behind a head that waits for a day', async () => {
  const answers = ['accepted', 'failed'];
  const receiver = await endpoint(
    { ordered: true, rate_limit: 2, retry_schedule: ['24h'] },
    () => answers.shift() ?? 'accepted',
  );
  await receiver.publish('doc', 'doc', 'doc', 'doc');

  // Two a second are 507.5 ms apart, and the first after a pause counts as 10 ms late.
  for (const waitMs of [498, 86_400_000, 498, 507]) await expectNextAfter(receiver, waitMs);

  expect(receiver.attempts.map(({ headers }) => headers['Aviso-Sequence'])).toEqual([
    '1',
    '2',
    '2',
    '3',
    '4',
  ]);
});

it("counts a template's body in the memory budget while it is sent", async () => {
  const inUse = [];
  const answer = () => (inUse.push(bytesInUse()), 'accepted');
  const receiver = await endpoint({ template_json: JSON.stringify(['x'.repeat(10_000)]) }, answer);

  await receiver.publish('doc');

  expect([...inUse, bytesInUse()]).toEqual([receiver.attempts[0].body.length, 0]);
  expect(inUse[0]).toBeGreaterThan(10_000);
});
