import { Client } from 'pg';
import { useDispatcher } from '../../test/use-dispatcher';
import { AdaptiveCap } from '../lanes/adaptive-cap';

const { endpoint, pass, ledger, lanes, runRound } = useDispatcher();
const docs = (count) => Array(count).fill('doc');
const sequencesOf = ({ attempts }) => attempts.map(({ headers }) => Number(headers['Aviso-Sequence']));

afterEach(() => jest.restoreAllMocks());

/** Counts the times that a statement is sent while no other is under way. */
function countRoundTrips() {
  const counted = { roundTrips: 0 };
  const { query } = Client.prototype;
  let underWay = 0;
  jest.spyOn(Client.prototype, 'query').mockImplementation(function (...args) {
    if (underWay++ === 0) counted.roundTrips += 1;
    return query.apply(this, args).finally(() => underWay--);
  });
  return counted;
}

it.each([{ ordered: true }, { max_concurrency: 1 }])(
  'an endpoint with %j waits for one round trip between two attempts',
  async (options) => {
    const counted = countRoundTrips();
    const seen = [];
    const receiver = await endpoint(options, () => (seen.push(counted.roundTrips), 'accepted'));

    await receiver.publish(...docs(6));

    expect(seen.map((count) => count - seen[0])).toEqual([0, 1, 2, 3, 4, 5]);
  },
);

it('a line goes on after a write that failed beside its claim, and nothing is sent twice', async () => {
  const { orm } = ledger.database;
  const receiver = await endpoint({ ordered: true });
  // A sequence is not rolled back, so only the first write fails.
  await orm.query(`
    CREATE SEQUENCE writes;
    ALTER TABLE ledger.attempts ADD CONSTRAINT fails_once CHECK (nextval('writes') > 1) NOT VALID`);

  await receiver.publish(...docs(3));

  const [{ writes }] = await orm.query('SELECT last_value::integer AS writes FROM writes');
  await orm.query('ALTER TABLE ledger.attempts DROP CONSTRAINT fails_once');
  expect([writes, sequencesOf(receiver)]).toEqual([4, [1, 2, 3]]);
});

it('a lock that keeps a late outcome from being written does not get its delivery sent again', async () => {
  let answer;
  const receiver = await endpoint({}, () => new Promise((resolve) => (answer = resolve)));
  await receiver.publish('doc');
  answer('accepted');
  await ledger.advance(90_000);

  await ledger.database.unitOfWork(async ({ manager }) => {
    await manager.query('SELECT FROM ledger.deliveries WHERE endpoint_id = $1 FOR UPDATE', [receiver.id]);
    receiver.wakeEarly();
    await runRound();
  });

  expect(receiver.attempts).toHaveLength(1);
});

it.each([
  ['damaged', Buffer.from([1, 0, 0, 0])],
  ['missing', null],
])('a %s payload holds up no other delivery of its claim, and is never sent', async (_, packed) => {
  const receiver = await endpoint({ rate_limit: 1 });
  await receiver.publish('first', 'damaged', 'third');
  const { orm } = ledger.database;
  await orm.query(`UPDATE ledger.events SET data = NULL, packed_data = $1 WHERE subject = 'damaged'`, [
    packed,
  ]);
  await orm.query('UPDATE subscriptions.endpoints SET rate_limit = NULL');

  await pass(1_100);

  expect(receiver.attempts.map(({ key }) => key)).toEqual(['first', 'third']);
  expect((await receiver.deliveries())[1]).toEqual({ status: 'pending', reason: null, attempt_count: 0 });
});

describe('with slow rounds, the deliveries that are claimed ahead of a rate limit', () => {
  beforeEach(() => jest.spyOn(lanes().scheduler.roundSize, 'leadMs', 'get').mockReturnValue(250));
  const claimedCount = async () =>
    (await ledger.database.orm.query('SELECT FROM ledger.queue WHERE claim IS NOT NULL')).length;

  it('still start evenly', async () => {
    const receiver = await endpoint({ rate_limit: 20 });

    await receiver.publish(...docs(12));
    expect(receiver.attempts).toHaveLength(1);
    expect(await claimedCount()).toBeGreaterThanOrEqual(4);

    for (let count = 2; count <= 12; count++) {
      await pass(51);
      expect(receiver.attempts).toHaveLength(count);
    }
  });

  it('do not hold up a limit that has been lowered', async () => {
    const receiver = await endpoint({ rate_limit: 100 });
    await receiver.publish(...docs(80));
    await ledger.database.orm.query('UPDATE subscriptions.endpoints SET rate_limit = 1');
    for (let step = 0; step < 10; step++) await pass(50);
    const countBefore = receiver.attempts.length;

    for (let step = 0; step < 8; step++) await pass(1_015);

    expect(receiver.attempts.length - countBefore).toBe(8);
  });

  it('are given back unsent once the endpoint has passed to another dispatcher', async () => {
    const receiver = await endpoint({ rate_limit: 20 });
    await receiver.publish(...docs(5));
    jest.spyOn(lanes(), 'wake').mockReturnValue();

    lanes().keepOnly([]);
    for (let step = 0; step < 10; step++) await pass(50);

    expect([receiver.attempts.length, await claimedCount()]).toEqual([1, 0]);
  });

  describe('at a cap that has grown to its full 256', () => {
    beforeEach(() => jest.spyOn(AdaptiveCap.prototype, 'slots', 'get').mockReturnValue(256));

    it.each([
      ['stays', 3_000],
      ['has just been lifted', null],
    ])('may be twice as many, and start within the cap if the limit %s', async (_name, rateLimit) => {
      // The lane learns of the limit with its first delivery.
      const receiver = await endpoint({ rate_limit: 3_000 });
      await receiver.publish('doc');
      await ledger.database.orm.query('UPDATE subscriptions.endpoints SET rate_limit = $1', [rateLimit]);
      Object.assign(lanes().scheduler.roundSize, { slots: 1_000, bytes: 2 ** 22 });
      const filled = jest.spyOn(lanes().scheduler, 'noteFilled');
      let answerAll;
      const answer = new Promise((resolve) => (answerAll = resolve));
      receiver.answer = () => answer;

      await receiver.publish(...docs(600));
      for (let step = 0; step < 10; step++) await pass(50);

      expect(filled.mock.calls[0][1]).toBe(512);
      expect(receiver.attempts).toHaveLength(1 + 256);

      answerAll('accepted');
      for (let step = 0; step < 100; step++) await pass(10);

      expect(await receiver.deliveries()).toEqual(
        Array(601).fill({ status: 'delivered', reason: null, attempt_count: 1 }),
      );
    });
  });

  it("never pass the lane's cap at a receiver that stops answering", async () => {
    const receiver = await endpoint({ rate_limit: 100 }, () => new Promise(() => undefined));
    await receiver.publish(...docs(60));

    for (let step = 0; step < 20; step++) await pass(50);

    expect([receiver.attempts.length, await claimedCount()]).toEqual([16, 16]);
  });
});
