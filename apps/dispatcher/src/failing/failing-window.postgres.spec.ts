import { failUnreachable, markUptime } from '@aviso/ledger-dispatch';
import { useDispatcher } from '../../test/use-dispatcher';
import { FailingWindow } from './failing-window';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const TWICE_A_DAY = { retry_schedule: Array(30).fill('12h') };
/** Each step of a test lets this endpoint have one attempt, so that most of a burst becomes overdue. */
const TRICKLE = { rate_limit: 1, retry_schedule: Array(30).fill('24h') };

const { clock, ledger, profiles, waker, endpoint, pass } = useDispatcher();
const subjects = (count) => Array.from({ length: count }, (_, index) => `doc_${index}`);
const disableRequests = (receiver) => receiver.outbox('subscriptions.commands');
const unreachable = async (receiver) =>
  (await receiver.deliveries()).filter(({ reason }) => reason === 'unreachable');

/** Aviso runs for this many days, in steps of half a day. */
async function run(days) {
  const settings = { failingWindowMs: 5 * DAY_MS, reportFailingAfterMs: 60_000 };
  const window = new FailingWindow(ledger.database, profiles, waker, { poke() {} }, settings);
  await markUptime(ledger.database, 13 * HOUR_MS);
  for (let half = 0; half < 2 * days; half++) {
    await pass(12 * HOUR_MS);
    await markUptime(ledger.database, 13 * HOUR_MS);
    while (await window.enforce());
  }
}

it('asks to disable a standard endpoint after five days of failures, and no sooner', async () => {
  const receiver = await endpoint({ ...TWICE_A_DAY, epoch: 3 }, 'failed');
  await receiver.publish('doc');

  await run(4.5);
  expect(await disableRequests(receiver)).toEqual([]);
  await run(0.5);

  expect(await disableRequests(receiver)).toMatchObject([{ reason: 'failing', epoch: 3 }]);
});

it.each(['dte', 'sudte', 'bilteo'])('leaves a %s endpoint enabled', async (profile) => {
  const receiver = await endpoint({ ...TWICE_A_DAY, profile }, 'failed');
  await receiver.publish('doc');

  await run(7);

  expect(receiver.attempts).toHaveLength(15);
  expect(await disableRequests(receiver)).toEqual([]);
});

it('fails what has been due for five days as unreachable, and leaves what has been tried', async () => {
  const receiver = await endpoint({ ...TRICKLE, profile: 'dte' }, 'failed');
  await receiver.publish(...subjects(60));

  await run(5.5);

  const untried = 60 - receiver.attempts.length;
  expect(untried).toBeGreaterThan(40);
  expect(await unreachable(receiver)).toHaveLength(untried);
  expect(await receiver.outbox('deliveries.dlt')).toMatchObject(
    Array(untried).fill({ reason: 'unreachable', attempt_count: 0 }),
  );
});

it('lets a line go on when its head fails as unreachable', async () => {
  const receiver = await endpoint({ ...TRICKLE, profile: 'dte', ordered: true }, 'failed');
  await receiver.publish(...subjects(30));
  await pass(1);
  await receiver.publish('late', 'late');
  await pass(1);
  await run(5.5);

  receiver.answer = 'accepted';
  await run(8);

  expect((await receiver.deliveries()).slice(-2)).toMatchObject([
    { reason: 'unreachable' },
    { status: 'delivered' },
  ]);
});

it('spares a new delivery that was put ahead of an old backlog, as a test is', async () => {
  const receiver = await endpoint(TRICKLE, 'failed');
  await receiver.publish(...subjects(60));
  await run(4.5);
  await receiver.publish('test');
  const cutoff = new Date(clock.nowMs() - DAY_MS);
  await ledger.database.orm.query(`UPDATE ledger.queue SET due_at = '2000-01-01Z' WHERE endpoint_id = $1`, [
    receiver.id,
  ]);

  await failUnreachable(ledger.database, receiver.id, cutoff);

  expect((await receiver.deliveries()).slice(-2)).toMatchObject([
    { reason: 'unreachable' },
    { status: 'pending' },
  ]);
});

it('starts the five days again at each success', async () => {
  const receiver = await endpoint(TRICKLE, () =>
    receiver.attempts.length % 8 === 0 ? 'accepted' : 'failed',
  );
  await receiver.publish(...subjects(60));

  await run(12);

  expect([await disableRequests(receiver), await unreachable(receiver)]).toEqual([[], []]);
});

it('does not take one bad day and five quiet ones for five days of failures', async () => {
  const receiver = await endpoint({ retry_schedule: ['24h'] }, 'failed');
  await receiver.publish('doc');

  await run(6);

  expect(receiver.attempts).toHaveLength(2);
  expect(await disableRequests(receiver)).toEqual([]);
});

it("does not count Aviso's own downtime", async () => {
  const receiver = await endpoint(TRICKLE, 'failed');
  await receiver.publish(...subjects(60));
  await run(1);

  await ledger.advance(10 * DAY_MS);
  await run(3.5);
  expect([await disableRequests(receiver), await unreachable(receiver)]).toEqual([[], []]);

  await run(1);
  expect(await disableRequests(receiver)).not.toEqual([]);
  expect(await unreachable(receiver)).not.toEqual([]);
});
