import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { toDeliveryUuid } from '@aviso/ledger-core';
import { claim, settle } from '@aviso/ledger-dispatch';
import { DELIVERED, FAILED, RETRY_IN_AN_HOUR, TestRealm } from '../../test/test-realm';
import { surveyMissed } from '../missed/survey';
import { checkOutcomes } from './outcomes';
import { addRecovery, findRecovery, listRecoveries } from './recoveries';
import { resend } from './resend';
import { RECOVERY_STEP_MS, stepRecovery } from './step';

const clock = new ManualClock();
const ledger = useLedger({ clock });
const eventIdsOf = (deliveries) => deliveries.map(({ eventId }) => eventId).sort();
let realm;

beforeEach(() => (realm = new TestRealm(ledger)));

/** Gives a function that reads the recovery's progress. */
async function start(endpoint, request = {}) {
  const feed = await realm.feed();
  const { id } = await addRecovery(ledger.database, feed, {
    endpointId: endpoint.id,
    sinceMs: 0,
    includePending: false,
    ...request,
  });
  return () => findRecovery(ledger.database, feed.id, id);
}

/** Lets the time between steps pass, and has two replicas take every step that is then due. */
async function step() {
  await ledger.advance(RECOVERY_STEP_MS);
  const replica = async () => {
    while (await stepRecovery(ledger.database));
  };
  await Promise.all([replica(), replica()]);
}

describe('a recovery', () => {
  test('looks into arrays and compares decimals, as fan-out does', async () => {
    const endpoint = await realm.addEndpoint({ filter: { 'items.price': { gt: '1000' } } });
    const priced = (price) => ({ data: { items: [{ price: 1 }, { price }], pad: 'x'.repeat(300_000) } });
    const ids = await realm.publish(priced('1000.00'), priced(999), priced('1000.0000000000000001'));

    await start(endpoint);
    await step();

    expect(eventIdsOf(await realm.attempt(endpoint, DELIVERED))).toEqual([ids[2]]);
  });

  test('queues what failed and what has no delivery, but nothing delivered, pending or unwanted', async () => {
    const endpoint = await realm.addEndpoint({ events: ['invoice.*'], filter: { total: '168.00' } });
    const wanted = { data: { total: '168.00' } };
    const ids = [];
    for (const fate of [DELIVERED, FAILED, RETRY_IN_AN_HOUR]) {
      ids.push(...(await realm.publish({ ...wanted, to: [endpoint] })));
      await realm.attempt(endpoint, fate);
    }
    const [, failedId, waitingId] = ids;
    const [missedId] = await realm.publish(
      wanted,
      { ...wanted, type: 'other' },
      { data: { total: '1' } },
      { ...wanted, kind: 'silent' },
    );

    const first = await start(endpoint);
    await step();
    expect(await first()).toMatchObject({ status: 'completed', total: 7, scanned: 7, queued: 2 });
    expect(eventIdsOf(await realm.attempt(endpoint, DELIVERED))).toEqual([failedId, missedId].sort());

    const second = await start(endpoint);
    await step();
    expect(await second()).toMatchObject({ status: 'completed', queued: 0 });

    await start(endpoint, { includePending: true });
    await step();
    expect(eventIdsOf(await realm.attempt(endpoint, DELIVERED))).toEqual([waitingId]);
  });

  test('keeps to its range of acceptance times', async () => {
    const endpoint = await realm.addEndpoint();
    const events = [];
    while (events.length < 3) {
      await ledger.advance(1);
      events.push({ atMs: clock.nowMs(), ids: await realm.publish({}) });
    }

    await start(endpoint, { sinceMs: events[1].atMs, untilMs: events[2].atMs });
    await step();

    expect(eventIdsOf(await realm.attempt(endpoint, DELIVERED))).toEqual(events[1].ids);
  });

  test('at an ordered endpoint, keeps the number of a failed delivery and gives a missed event the next', async () => {
    const endpoint = await realm.addEndpoint({ ordered: true });
    const [failedId] = await realm.publish({ subject: 'inv_57', to: [endpoint] });
    await realm.attempt(endpoint, FAILED);
    const [missedId] = await realm.publish({ subject: 'inv_57' }, { subject: 'inv_57', to: [endpoint] });
    await realm.attempt(endpoint, DELIVERED);

    await start(endpoint);
    await step();

    expect(await realm.attempt(endpoint, DELIVERED)).toMatchObject([{ eventId: failedId, sequence: 1 }]);
    expect(await realm.attempt(endpoint, DELIVERED)).toMatchObject([{ eventId: missedId, sequence: 3 }]);
  });

  test("at a partner's ordered endpoint, puts each copy back in its own taxpayer's line", async () => {
    const endpoint = await realm.addEndpoint({ ordered: true });
    const [ana, beto] = ['ana', 'beto'].map((name) => `${name}.${realm.tenantId}`);
    const publish = (from, to = [endpoint]) => realm.publishFrom(from, { subject: 'F-1', to });
    const failed = [await publish(ana), await publish(beto)];
    await realm.attempt(endpoint, FAILED);
    const unsent = [await publish(ana, []), await publish(beto, [])];
    const pending = [await publish(ana), await publish(beto)];
    const feed = await realm.feed();
    const missed = () => ledger.database.transaction((session) => surveyMissed(session, feed));
    expect(await missed()).toMatchObject([{ failed: 2, unsent: 2 }]);

    await start(endpoint);
    await step();

    for (const ids of [failed, unsent, pending])
      expect(eventIdsOf(await realm.attempt(endpoint, DELIVERED))).toEqual(ids.sort());
  });

  test('keeps few deliveries waiting at a slow endpoint, and stops when that is disabled', async () => {
    const endpoint = await realm.addEndpoint();
    await realm.publish(...Array(300).fill({}));
    const progress = await start(endpoint);

    for (let steps = 0; steps < 12; steps++) {
      await step();
      expect((await realm.deliveries({ status: 'pending' })).length).toBeLessThan(10);
      await realm.attempt(endpoint, DELIVERED, { slots: 2 });
    }
    await realm.disable(endpoint);
    await realm.attempt(endpoint, DELIVERED);
    await step();

    const stopped = await progress();
    expect(stopped).toMatchObject({ status: 'stopped', reason: 'endpoint_disabled' });
    expect(stopped.queued).toBeGreaterThanOrEqual(24);
    expect(stopped.scanned).toBeLessThan(300);
  });

  test('doubles its steps while the endpoint takes all that is queued', async () => {
    const endpoint = await realm.addEndpoint();
    await realm.publish(...Array(50).fill({}));
    await start(endpoint);

    const sizes = [];
    while (sizes.length < 5) {
      await step();
      sizes.push((await realm.attempt(endpoint, DELIVERED)).length);
    }

    expect(sizes).toEqual([4, 8, 16, 22, 0]);
  });
});

describe("a recovery's outcomes", () => {
  test('follow its own deliveries after it has queued them all, and a later resend', async () => {
    const endpoint = await realm.addEndpoint();
    await realm.publish({ to: [endpoint] }, {}, {}, {});
    await realm.attempt(endpoint, DELIVERED);
    const progress = await start(endpoint);
    const { id: feedId } = await realm.feed();
    const inProgress = () => listRecoveries(ledger.database, feedId, { isInProgress: true }, 10);
    await step();
    expect(await progress()).toMatchObject({ status: 'completed', delivered: 0, pending: 3, failed: 0 });

    for (const fate of [DELIVERED, FAILED, RETRY_IN_AN_HOUR])
      await realm.attempt(endpoint, fate, { slots: 1 });
    await Promise.all([progress(), progress(), progress()]);
    expect(await inProgress()).toMatchObject([{ delivered: 1, pending: 1, failed: 1 }]);

    await start(endpoint, { includePending: true });
    await step();
    expect(await progress()).toMatchObject({ delivered: 1, pending: 2, failed: 0 });
    await realm.attempt(endpoint, DELIVERED);
    expect(await inProgress()).toMatchObject([{ delivered: 2 }, { delivered: 3, pending: 0, failed: 0 }]);
    expect(await inProgress()).toEqual([]);
  });

  test('are checked a part at a time, past deliveries that stay pending', async () => {
    const endpoint = await realm.addEndpoint();
    await realm.publish({}, {}, {}, {});
    const { id } = await (await start(endpoint))();
    await step();
    await realm.attempt(endpoint, RETRY_IN_AN_HOUR, { slots: 2 });
    await realm.attempt(endpoint, DELIVERED);

    const delivered = [];
    while (delivered.length < 4) {
      await checkOutcomes(ledger.database, id, 1);
      const [row] = await ledger.server.query(
        'SELECT delivered::integer FROM ledger.recoveries WHERE id = $1',
        [id],
      );
      delivered.push(row.delivered);
    }
    expect(delivered).toEqual([0, 0, 1, 2]);
  });
});

describe('at an ordered endpoint', () => {
  let endpoint;
  beforeEach(async () => (endpoint = await realm.addEndpoint({ ordered: true, filter: { wanted: true } })));

  const event = (fields = {}) => ({ subject: 'doc', data: { wanted: true }, ...fields });

  /** Publishes one event of the document for each word, and leaves it in that state. */
  async function history(...states: ('failed' | 'unsent' | 'retry' | 'pending')[]) {
    const ids = [];
    for (const state of states) {
      ids.push(...(await realm.publish(event({ to: state === 'unsent' ? [] : [endpoint] }))));
      if (state === 'failed') await realm.attempt(endpoint, FAILED);
      if (state === 'retry') await realm.attempt(endpoint, RETRY_IN_AN_HOUR);
    }
    return ids;
  }

  /** Takes all that is due before each further step, as a quick endpoint does. Gives the document's events as they came. */
  async function drain(fate = DELIVERED) {
    const arrived = [];
    for (let idle = 0; idle < 2;) {
      const deliveries = await realm.attempt(endpoint, fate);
      arrived.push(...deliveries.filter(({ line }) => line === 'doc').map(({ eventId }) => eventId));
      idle = deliveries.length > 0 ? 0 : idle + 1;
      if (idle > 0) await step();
    }
    return arrived;
  }

  test.each([
    [['failed', 'failed', 'failed', 'retry', 'pending', 'pending'], true],
    [['failed', 'failed', 'failed', 'retry', 'pending', 'pending'], false],
    [['unsent', 'failed', 'unsent', 'retry', 'unsent', 'pending'], true],
    [['unsent', 'unsent', 'failed', 'unsent', 'failed', 'failed', 'pending', 'pending'], true],
  ] as const)('%j arrive in order (with pending ones: %s)', async (states, includePending) => {
    const ids = await history(...states);
    await start(endpoint, { includePending });
    await step();
    expect(await drain()).toEqual(ids);
  });

  test('a document stays in order when its events lie several steps apart, and each is queued once', async () => {
    const ids = await history('failed');
    await realm.publish(...Array.from({ length: 20 }, (_, at) => event({ subject: `other_${at}` })));
    await realm.publish(event({ data: {} }), event({ kind: 'silent' }));
    ids.push(...(await history('unsent', 'failed', 'retry', 'pending')));
    const feed = await realm.feed();
    const missed = () => ledger.database.transaction((session) => surveyMissed(session, feed));
    expect(await missed()).toMatchObject([{ failed: 2, unsent: 21 }]);

    const progress = await start(endpoint, { includePending: true });
    await step();

    expect(await missed()).toMatchObject([{ failed: 0, unsent: 17 }]);
    // The last one was pending, and so is queued only when the recovery comes to it and finds that it has failed.
    expect(await drain(FAILED)).toEqual([...ids, ids.at(-1)]);
    expect(await progress()).toMatchObject({ status: 'completed', queued: 25, failed: 25, pending: 0 });
  });

  test.each([
    ['fails, it gives way', RETRY_IN_AN_HOUR, [0, 1, 2, 3, 4, 5]],
    ['succeeds, the others follow in order', DELIVERED, [0, 1, 2, 4, 5]],
  ])('nothing is sent beside an attempt in flight, and if that %s', async (_, fate, order) => {
    const ids = await history('failed', 'unsent', 'failed', 'pending', 'pending', 'pending');
    const loads = await claim(ledger.database, [{ endpointId: endpoint.id, slots: 1, bytes: 2 ** 20 }]);
    await start(endpoint, { includePending: true });
    await step();
    expect(await realm.attempt(endpoint, DELIVERED)).toEqual([]);

    await settle(ledger.database, [{ claim: loads.get(endpoint.id).deliveries[0], fate }]);

    expect(await drain()).toEqual(order.map((at) => ids[at]));
  });

  test('a resent event goes before a later one that awaits a retry, and then waits out its own', async () => {
    const ids = await history('failed', 'retry', 'pending');
    const [[{ id }], feed] = [await realm.deliveries({ status: 'failed' }), await realm.feed()];
    await ledger.database.transaction((session) => resend(session, feed, [toDeliveryUuid(id)]));

    expect(await drain(RETRY_IN_AN_HOUR)).toEqual([ids[0]]);
    await ledger.advance(3_600_000);
    expect(await drain()).toEqual(ids);
  });

  test('a failed event goes before a later one even while an earlier one that has arrived is being resent', async () => {
    const ids = await history('pending');
    await realm.attempt(endpoint, DELIVERED);
    ids.push(...(await history('failed', 'retry')));
    const [[{ id }], feed] = [await realm.deliveries({ status: 'delivered' }), await realm.feed()];
    await ledger.database.transaction((session) => resend(session, feed, [toDeliveryUuid(id)]));

    await start(endpoint, { includePending: true });
    await step();

    expect(await drain()).toEqual(ids);
  });

  test('long documents that do not fit in one step are all recovered', async () => {
    const subjects = ['a', 'b', 'c', 'd'];
    await realm.publish(...Array.from({ length: 3_200 }, (_, at) => event({ subject: subjects[at % 4] })));
    const progress = await start(endpoint);

    await step();
    expect(await progress()).toMatchObject({ queued: 2_400, scanned: 3 });
    await realm.attempt(endpoint, RETRY_IN_AN_HOUR);
    await step();
    await step();
    expect(await progress()).toMatchObject({ status: 'completed', queued: 3_200 });
  });
});

describe('a resend', () => {
  async function resendOnly() {
    const [{ id }] = await realm.deliveries();
    const feed = await realm.feed();
    await ledger.database.transaction((session) => resend(session, feed, [toDeliveryUuid(id)]));
  }

  test('restarts the schedule, while attempt numbers go on', async () => {
    const endpoint = await realm.addEndpoint();
    await realm.publish({ to: [endpoint] });
    await realm.attempt(endpoint, RETRY_IN_AN_HOUR);
    await ledger.advance(3_600_000);
    expect(await realm.attempt(endpoint, FAILED)).toMatchObject([{ attemptNumber: 2, waitsUsed: 1 }]);

    await resendOnly();

    expect(await realm.attempt(endpoint, DELIVERED)).toMatchObject([{ attemptNumber: 3, waitsUsed: 0 }]);
  });

  test('replaces a waiting retry', async () => {
    const endpoint = await realm.addEndpoint();
    await realm.publish({ to: [endpoint] });
    await realm.attempt(endpoint, RETRY_IN_AN_HOUR);

    await resendOnly();

    expect(await realm.attempt(endpoint, DELIVERED)).toMatchObject([{ attemptNumber: 2, waitsUsed: 0 }]);
    await ledger.advance(2 * 3_600_000);
    expect(await realm.attempt(endpoint, DELIVERED)).toEqual([]);
  });
});
