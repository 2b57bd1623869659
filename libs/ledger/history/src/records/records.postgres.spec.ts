import { useLedger } from '@aviso/harness/ledger';
import { DELIVERED, FAILED, TestRealm } from '../../test/test-realm';
import { LedgerRecords } from './ledger-records';
import type { HistorySource, RecordFilter } from './record';
import { readRecords, WholeHistory } from './whole-history';

const ledger = useLedger();
const inLedger = () => new LedgerRecords(ledger.database);

async function pagesOf(realm: TestRealm, filter: RecordFilter = {}, source: HistorySource = inLedger()) {
  const pages: number[][] = [];
  for await (const records of readRecords(source, await realm.feed(), filter))
    pages.push(records.map(({ event }) => event.position));
  return pages;
}

test('a record has its event, every delivery and their attempts', async () => {
  const realm = new TestRealm(ledger);
  const [good, bad] = [await realm.addEndpoint(), await realm.addEndpoint()];
  const [eventId] = await realm.publish({ subject: 'DTE-1', data: '{"total": 168.00}', to: [good, bad] }, {});
  await realm.attempt(good, { status: 'pending', waitMs: 0 });
  await realm.attempt(good, DELIVERED);
  await realm.attempt(bad, FAILED);

  const { records, reached } = await inLedger().read(await realm.feed(), { after: 0, limit: 2 });

  expect(reached).toBeNull();
  expect(records[0].event).toMatchObject({ id: eventId, data: Buffer.from('{"total": 168.00}') });
  expect(records[0].deliveries.find(({ endpointId }) => endpointId === good.id)).toMatchObject({
    status: 'delivered',
    attemptCount: 2,
    attempts: [
      { number: 1, eventId, subject: 'DTE-1', succeeded: false },
      { number: 2, succeeded: true, context: { profileJson: expect.stringContaining('standard') } },
    ],
  });
  expect(records.map(({ deliveries }) => deliveries.length)).toEqual([2, 0]);
});

test('records are chosen by subject, delivery or period, and only from their own feed', async () => {
  const [realm, other] = [new TestRealm(ledger), new TestRealm(ledger)];
  const to = [await realm.addEndpoint()];
  await other.publish({ subject: 'a' }, { subject: 'a' });
  await realm.publish({ subject: 'a' }, { subject: 'b', to }, { subject: 'a' });
  await ledger.database.orm.query(
    `UPDATE ledger.events SET accepted_at = to_timestamp(position) WHERE feed_id = $1`,
    [(await realm.feed()).id],
  );
  const [{ id: deliveryId }] = await realm.deliveries();

  expect(await pagesOf(realm, { subject: 'a' })).toEqual([[1, 3]]);
  expect(await pagesOf(realm, { deliveryId })).toEqual([[2]]);
  expect(await pagesOf(realm, { sinceMs: 2000, untilMs: 3000 })).toEqual([[2]]);
  expect(await pagesOf(realm, { subject: 'a', sinceMs: 2000 })).toEqual([[3]]);
  expect(await pagesOf(realm, { deliveryId: 'no id' })).toEqual([]);
  expect(await pagesOf(other, { deliveryId })).toEqual([]);
});

test('a page ends early when its events are large', async () => {
  const realm = new TestRealm(ledger);
  await realm.publish(...Array(3).fill({ data: { xml: 'x'.repeat(4 * 2 ** 20) } }));

  expect(await pagesOf(realm)).toEqual([[1, 2], [3]]);
});

test('a record that is purged while it is read is left out whole', async () => {
  const realm = new TestRealm(ledger);
  const endpoint = await realm.addEndpoint();
  await realm.publish({ to: [endpoint] });
  await realm.attempt(endpoint, DELIVERED);
  const feed = await realm.feed();
  const { database } = ledger;
  const racing = {
    ...database,
    async run(statement, values) {
      if (statement.text.includes('ledger.attempts'))
        await database.orm.query('DELETE FROM ledger.events WHERE feed_id = $1', [feed.id]);
      return database.run(statement, values);
    },
  };

  expect(await pagesOf(realm, {}, new LedgerRecords(racing))).toEqual([]);
});

test.each([1, 2, 3, 100])('two sources read as one, each record once, %i to a page', async (limit) => {
  const sourceOf = (name: string, most: number, positions: number[]) => ({
    async read(_feed, { after }) {
      const next = positions.filter((position) => position > after);
      const records = next.slice(0, most).map((position) => ({ event: { position, id: name } }));
      return { records, reached: next.length > most ? next[most - 1] : null };
    },
  });
  const whole = new WholeHistory(sourceOf('L', 3, [2, 5, 8, 9]), sourceOf('A', 2, [1, 3, 4, 5, 7]));

  const seen = [];
  for (let after = 0; after !== null;) {
    const { records, reached } = await whole.read(undefined, { after, limit });
    expect(records.length).toBeLessThanOrEqual(limit);
    seen.push(...records.map(({ event }) => `${event.id}${event.position}`));
    after = reached;
  }

  expect(seen.join(' ')).toBe('A1 L2 A3 A4 L5 A7 L8 L9');
});
