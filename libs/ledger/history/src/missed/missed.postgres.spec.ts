import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { detachFeeds, toDeliveryUuid } from '@aviso/ledger-core';
import { DELIVERED, FAILED, RETRY_IN_AN_HOUR, TestRealm } from '../../test/test-realm';
import { defaultStartMs } from '../recovering/default-start';
import { addRecovery } from '../recovering/recoveries';
import { resend } from '../recovering/resend';
import { RECOVERY_STEP_MS, stepRecovery } from '../recovering/step';
import { eraseSome } from '../retention/erase';
import { purgeFeed } from '../retention/purge';
import { SurveyAllowance } from './allowance';
import { surveyMissed } from './survey';

const DAY_MS = 86_400_000;
const clock = new ManualClock();
const ledger = useLedger({ clock });
const now = () => new Date(clock.nowMs());
const many = (count, event = {}) => Array(count).fill(event);
let realm;

beforeEach(() => (realm = new TestRealm(ledger)));

/** Records a change as the subscriptions service does, in the endpoint's stream and in its row. */
async function change({ id }, type, data = {}) {
  await ledger.server.query(
    `WITH recorded AS (
       INSERT INTO subscriptions.events
       SELECT $1, count(*) + 1, '', $2, 1, $3, '', $4 FROM subscriptions.events WHERE stream_id = $1
     )
     UPDATE subscriptions.endpoints SET events = coalesce($5, events),
       disabled_reason = CASE $2 WHEN 'disabled' THEN 'manual' WHEN 'edited' THEN disabled_reason END WHERE id = $1`,
    [id, type, JSON.stringify(data), now(), data['events']],
  );
}

async function addEndpoint(columns = {}) {
  const endpoint = await realm.addEndpoint({ created_at: now(), ...columns });
  await change(endpoint, 'created');
  return endpoint;
}

async function survey(endpoint?, units?) {
  const feed = await realm.feed();
  return ledger.measure(
    (unit) => surveyMissed(unit as never, feed, endpoint?.id, new SurveyAllowance(units)),
    'unitOfWork',
  );
}

const missedAt = async (endpoint, units?) => (await survey(endpoint, units)).result[0];

async function resendNewest() {
  const [[{ id }], feed] = [await realm.deliveries(), await realm.feed()];
  await ledger.database.transaction((session) => resend(session, feed, [toDeliveryUuid(id)]));
}

async function purgeBefore(cutoff) {
  await realm.seal();
  const steps = purgeFeed(ledger.database, { feedId: (await realm.feed()).id, cutoff });
  while (!(await steps.next()).done);
}

test('counts what failed or has no delivery, of what the endpoint wants since it was made', async () => {
  const wanted = { data: { total: '168.00' } };
  await realm.publish(wanted);
  await ledger.advance(1);
  const endpoint = await addEndpoint({
    id: 'constructor',
    events: ['Invoice.*'],
    filter: { total: '168.00' },
  });
  const other = await addEndpoint({ events: ['other'] });
  await realm.publish({ ...wanted, kind: 'test', to: [endpoint] }, { data: {}, to: [endpoint] });
  await realm.attempt(endpoint, FAILED);
  await ledger.advance(1);
  const since = now();
  for (const fate of [FAILED, DELIVERED, RETRY_IN_AN_HOUR]) {
    await realm.publish({ ...wanted, to: [endpoint] });
    await realm.attempt(endpoint, fate);
    await ledger.advance(1);
  }
  await realm.publish(
    wanted,
    { ...wanted, to: [other] },
    { data: { total: 1 } },
    { ...wanted, kind: 'silent' },
  );
  await realm.publish({ ...wanted, type: 'other', to: [other] });

  expect((await survey()).result).toMatchObject([
    { endpoint_id: endpoint.id, failed: 1, unsent: 2, since, complete: true },
    { endpoint_id: other.id, failed: 0, unsent: 0, since: null, complete: true },
  ]);
});

test('follows a delivery as it fails and is resent, and never counts one that has arrived', async () => {
  const endpoint = await addEndpoint();
  await ledger.advance(DAY_MS);
  await realm.publish({ to: [endpoint] });
  const counts = [];
  const fail = () => realm.attempt(endpoint, FAILED);
  const deliver = () => realm.attempt(endpoint, DELIVERED);
  for (const act of [() => undefined, fail, resendNewest, fail, resendNewest, deliver, resendNewest, fail]) {
    await act();
    counts.push((await missedAt(endpoint)).failed);
  }
  expect(counts).toEqual([0, 1, 0, 1, 0, 0, 0, 0]);
});

test('an event from before the endpoint existed is missed once its recovery has failed', async () => {
  await realm.publish({});
  await ledger.advance(DAY_MS);
  const since = now();
  await realm.publish({});
  await ledger.advance(DAY_MS);
  const endpoint = await addEndpoint();
  expect(await missedAt(endpoint)).toMatchObject({ failed: 0, unsent: 0 });

  const feed = await realm.feed();
  const options = { endpointId: endpoint.id, includePending: false };
  await addRecovery(ledger.database, feed, { ...options, sinceMs: since.getTime(), untilMs: clock.nowMs() });
  await stepRecovery(ledger.database);
  await realm.attempt(endpoint, FAILED);

  expect(await missedAt(endpoint)).toMatchObject({ failed: 1, unsent: 0, since });
  const startMs = await ledger.database.transaction((session) => defaultStartMs(session, feed, options));
  expect(startMs).toBe(since.getTime());
});

test('counts anew when the patterns are widened or narrowed', async () => {
  const endpoint = await addEndpoint({ events: ['invoice.*'] });
  await ledger.advance(DAY_MS);
  await realm.publish({ to: [endpoint] }, ...many(1_100, { type: 'note.issued' }));
  await realm.attempt(endpoint, FAILED);
  expect(await missedAt(endpoint)).toMatchObject({ failed: 1, unsent: 0 });

  await change(endpoint, 'edited', { events: [] });
  expect(await missedAt(endpoint)).toMatchObject({ failed: 1, unsent: 1_100 });
  await change(endpoint, 'edited', { events: ['other'] });
  expect(await missedAt(endpoint)).toMatchObject({ failed: 0, unsent: 0, since: null, complete: true });
});

test('a disable of several days is counted, and falls with the purge and with a recovery', async () => {
  const endpoint = await addEndpoint();
  await ledger.advance(DAY_MS);
  await realm.publish({ to: [endpoint] });
  expect(await missedAt(endpoint)).toMatchObject({ unsent: 0 });
  await change(endpoint, 'disabled');
  await realm.attempt(endpoint, FAILED);
  const days = [];
  while (days.length < 5) {
    await ledger.advance(DAY_MS);
    days.push(now());
    await realm.publish(...many(300));
  }
  await change(endpoint, 'enabled');
  await ledger.advance(DAY_MS);
  expect(await missedAt(endpoint)).toMatchObject({ failed: 1, unsent: 1_500, complete: true });

  await purgeBefore(days[2]);
  expect(await missedAt(endpoint)).toMatchObject({ failed: 0, unsent: 900, since: days[2] });

  const range = { sinceMs: 0, untilMs: days[4].getTime(), includePending: false };
  await addRecovery(ledger.database, await realm.feed(), { endpointId: endpoint.id, ...range });
  while (await stepRecovery(ledger.database)) {
    await realm.attempt(endpoint, DELIVERED);
    await ledger.advance(RECOVERY_STEP_MS);
  }
  expect(await missedAt(endpoint)).toMatchObject({ unsent: 300, since: days[4], complete: true });
});

test('an event that outlasts later ones in the purge is counted until it goes too', async () => {
  const endpoint = await addEndpoint();
  await realm.publish({ to: [endpoint] }, {});
  await ledger.advance(DAY_MS);
  await realm.attempt(endpoint, FAILED);
  await purgeBefore(now());
  expect(await missedAt(endpoint)).toMatchObject({ failed: 1, unsent: 0 });

  await ledger.advance(1);
  await purgeBefore(now());
  expect(await missedAt(endpoint)).toMatchObject({ failed: 0, since: null });
});

test('a purge in the middle of a count hides no failure from it', async () => {
  const endpoint = await addEndpoint();
  await realm.publish({ to: [endpoint] }, {});
  await missedAt(endpoint);
  await ledger.advance(DAY_MS);
  await realm.attempt(endpoint, FAILED);
  const feed = await realm.feed();

  const counts = await ledger.database.unitOfWork((unit) => {
    async function run(query, values) {
      const rows = await unit.run<object>(query, values);
      if (rows.some((row) => 'purged' in row)) await purgeBefore(now());
      return rows;
    }
    return surveyMissed({ run } as never, feed);
  });

  expect(counts).toMatchObject([{ failed: 1, clearThrough: 0 }]);
});

test('a long count goes on over several calls, says so, and holds up no endpoint that is nearly done', async () => {
  const quiet = await addEndpoint({ events: ['other'] });
  const endpoint = await addEndpoint({ filter: { wanted: true } });
  await change(endpoint, 'disabled');
  await ledger.advance(DAY_MS);
  const invoice = (wanted) => ({ data: { wanted, pad: 'x'.repeat(200_000) } });
  await realm.publish(
    ...many(15, invoice(false)),
    ...many(15, invoice(true)),
    ...many(4_200, { data: { wanted: true } }),
  );

  const first = await missedAt(endpoint, 1_000);
  expect(first).toMatchObject({ unsent: 0, complete: false });
  expect(first.clearThrough).toBeLessThanOrEqual(15);
  expect((await survey(undefined, 1_000)).result).toContainEqual(
    expect.objectContaining({ endpoint_id: quiet.id, complete: true }),
  );
  let last;
  do last = await missedAt(endpoint, 1_000);
  while (!last.complete);
  expect(last).toMatchObject({ unsent: 4_215, clearThrough: 15 });
  expect((await survey(endpoint)).rowsRead).toBeLessThan(200);
});

test('of a long feed it reads only the failures and the lapses, even those that raised no doubt', async () => {
  const endpoint = await addEndpoint();
  const busy = async (count) => {
    await ledger.advance(DAY_MS);
    await realm.publish(...many(count, { to: [endpoint] }));
    await ledger.advance(DAY_MS);
  };
  await busy(1_500);
  await realm.attempt(endpoint, FAILED, { slots: 2 });
  await ledger.server.query('DELETE FROM ledger.missed_doubts');
  await change(endpoint, 'disabled');
  await realm.publish({}, {}, {});
  await change(endpoint, 'enabled');
  await busy(1_500);

  const first = await survey(endpoint);
  await busy(900);
  const second = await survey(endpoint);

  for (const { result, rowsRead } of [first, second]) {
    expect(result).toMatchObject([{ failed: 2, unsent: 3, complete: true }]);
    expect(rowsRead).toBeLessThan(400);
  }
});

test('nothing of the count outlives its tenant', async () => {
  const endpoint = await addEndpoint();
  await realm.publish({}, { to: [endpoint] });
  await missedAt(endpoint);
  await realm.attempt(endpoint, FAILED);
  const { id } = await realm.feed();

  await detachFeeds(ledger.database, realm.tenantId);
  while (await eraseSome(ledger.database));

  for (const table of ['surveys', 'blocks', 'doubts'])
    expect(await ledger.server.query(`SELECT FROM ledger.missed_${table} WHERE feed_id = $1`, [id])).toEqual(
      [],
    );
});
