import { useLedger } from '@aviso/harness/ledger';
import { DELIVERED, FAILED, TestRealm } from '../../test/test-realm';
import { readStandings } from './standings';

const ledger = useLedger();

test('many failing endpoints with many event types cost a few rows for each type', async () => {
  const [ENDPOINTS, TYPES] = [100, 50];
  const realm = new TestRealm(ledger);
  const to = await Promise.all(Array.from({ length: ENDPOINTS }, () => realm.addEndpoint()));
  const ofEachType = Array.from({ length: TYPES }, (_, index) => ({ type: `type.${index}`, to }));
  await realm.publish(...ofEachType);
  await realm.attempt(to[0], DELIVERED);
  await realm.publish(ofEachType[7], ofEachType[7], ofEachType[3]);
  for (const endpoint of to) await realm.attempt(endpoint, FAILED, { slots: 2 });

  const [feed, ids] = [await realm.feed(), to.map(({ id }) => id)];
  const { result, rowsRead } = await ledger.measure((session) => readStandings(session, feed.id, ids));

  for (const endpointId of ids.slice(0, 2)) {
    const newest = (await realm.deliveries({ endpointId })).slice(0, 20);
    expect(result.get(endpointId).recent).toEqual(newest.map(({ status }) => status));
  }
  expect(rowsRead).toBeLessThan(4 * ENDPOINTS * TYPES);
});
