import { hashLeaf, parseSignedCheckpoint, provesInclusion, sha256 } from '@aviso/evidence';
import { expectProblem } from '@aviso/harness/problems';
import { toDeliveryUuid } from '@aviso/ledger-core';
import { DELIVERED } from '@aviso/ledger-history/test';
import { bodyOf } from '@aviso/testbed';
import { useHistory } from '../../test/use-history';

const history = useHistory();
const RETRY_NOW = { status: 'pending', waitMs: 0 } as const;

const bytes = (base64: string) => Buffer.from(base64, 'base64');
const entryOf = ({ entry }) => JSON.parse(bytes(entry).toString());
const isProved = ({ entry, index, proof, checkpoint }) =>
  provesInclusion(
    proof.map(bytes),
    { index, hash: hashLeaf(bytes(entry)) },
    parseSignedCheckpoint(checkpoint),
  );

/** A realm with one document, whose delivery was refused once and then accepted. Both attempts are sealed. */
async function sealedDocument() {
  const { realm, api } = history.newRealm();
  const endpoint = await realm.addEndpoint();
  const [eventId] = await realm.publish({ subject: 'DTE-1', data: '{"total": 168.00}', to: [endpoint] });
  await realm.attempt(endpoint, RETRY_NOW);
  await realm.attempt(endpoint, DELIVERED);
  await realm.seal();
  const [{ id }] = await realm.deliveries();
  const read = async (query = 'subject=DTE-1') => bodyOf(await api.get(`/v1/evidence/receipts?${query}`));
  return { realm, api, endpoint, eventId, id, read };
}

async function pagesOf(api, query: string) {
  const pages = [bodyOf(await api.get(`/v1/evidence/receipts?${query}`))];
  for (let cursor; (cursor = pages.at(-1).next_cursor);)
    pages.push(bodyOf(await api.get(`/v1/evidence/receipts?${query}&cursor=${cursor}`)));
  return pages;
}

test('each sealed attempt has a receipt that proves it, with the bytes that it sent', async () => {
  const { eventId, id, read } = await sealedDocument();

  const { data, ...rest } = await read();

  expect(rest).toEqual({ next_cursor: null, unsealed: 0, altered: [] });
  expect(data.map(entryOf)).toMatchObject([
    { delivery_id: id, event_id: eventId, number: 1, status_code: 500 },
    { delivery_id: id, event_id: eventId, number: 2, status_code: 200 },
  ]);
  expect(data.map(isProved)).toEqual([true, true]);
  expect(bytes(data[1].body).toString()).toContain('{"total": 168.00}');
  expect(sha256(bytes(data[1].body)).toString('hex')).toBe(entryOf(data[1]).body_sha256);
  expect((await read('subject=DTE-1&bodies=omit')).data).toEqual(
    data.map((each) => ({ ...each, body: null })),
  );
});

test('a delivery or a period can be asked for, but not everything, and not by another tenant', async () => {
  const { realm, api, endpoint, id, read } = await sealedDocument();
  const other = await realm.addEndpoint();
  await realm.publish({ to: [endpoint, other] });
  for (const each of [endpoint, other]) await realm.attempt(each, DELIVERED);
  await realm.seal();
  const [atOther] = await realm.deliveries({ endpointId: other.id });
  const stranger = await sealedDocument();

  expect((await read(`delivery_id=${atOther.id}`)).data.map(entryOf)).toMatchObject([
    { endpoint_id: other.id },
  ]);
  expect((await read('since=2001-01-01T00:00:00Z')).data).toHaveLength(4);
  expect((await read('until=2001-01-01T00:00:00Z')).data).toEqual([]);
  expect((await stranger.read(`delivery_id=${id}`)).data).toEqual([]);
  expect(await pagesOf(history.newRealm().api, 'subject=DTE-1')).toMatchObject([{ data: [], unsealed: 0 }]);
  for (const query of ['', 'subject=', 'subject=DTE-1&cursor=x', 'subject=DTE-1&limit=251'])
    expectProblem(await api.get(`/v1/evidence/receipts?${query}`), 422);
});

test('attempts that are not sealed yet are counted', async () => {
  const { realm, endpoint, read } = await sealedDocument();
  await realm.publish({ subject: 'DTE-1', to: [endpoint] });
  await realm.attempt(endpoint, DELIVERED);

  expect(await read()).toMatchObject({ data: { length: 2 }, unsealed: 1, altered: [] });
});

test.each([1, 2, 5])('pages of %i give every receipt once, and may end inside an event', async (limit) => {
  const { realm, api } = history.newRealm();
  const to = [await realm.addEndpoint(), await realm.addEndpoint()];
  await realm.publish({ subject: 'a', to }, { subject: 'a' }, { subject: 'a' }, { subject: 'a', to });
  for (const endpoint of to) for (const fate of [RETRY_NOW, DELIVERED]) await realm.attempt(endpoint, fate);
  await realm.seal();
  const [whole] = await pagesOf(api, 'subject=a');

  const pages = await pagesOf(api, `subject=a&limit=${limit}`);

  expect(whole.data).toHaveLength(8);
  expect(pages.flatMap(({ data }) => data)).toEqual(whole.data);
  expect(Math.max(...pages.map(({ data }) => data.length))).toBe(limit);
});

test('a page ends early when the bodies are large', async () => {
  const { realm, api } = history.newRealm();
  const endpoint = await realm.addEndpoint();
  await realm.publish({ subject: 'a', data: { xml: 'x'.repeat(4 * 2 ** 20) }, to: [endpoint] });
  for (const fate of [RETRY_NOW, RETRY_NOW, DELIVERED]) await realm.attempt(endpoint, fate);
  await realm.seal();

  expect((await pagesOf(api, 'subject=a&bodies=omit')).map(({ data }) => data.length)).toEqual([2, 1]);
});

const FIRST = 'delivery_id = $1 AND number = 1';

test.each([
  ['edited', `UPDATE ledger.attempts SET status_code = 200 WHERE ${FIRST}`, 'changed', [false, true]],
  ['moved in time', `UPDATE ledger.attempts SET started_at = '2020-01-01' WHERE ${FIRST}`, 'changed', [true]],
  ['deleted', `DELETE FROM ledger.attempts WHERE ${FIRST}`, 'removed', [true]],
])('an attempt that was %s is named', async (_, sql, problem, proved) => {
  const { id, read } = await sealedDocument();
  await history.ledger.database.orm.query(sql, [toDeliveryUuid(id)]);

  const { data, altered } = await read();

  expect(altered).toEqual([{ delivery_id: id, number: 1, problem }]);
  expect(data.map(isProved)).toEqual(proved);
});

test('edited data is never given as the bytes sent', async () => {
  const { eventId, read } = await sealedDocument();
  await history.ledger.database.orm.query(`UPDATE ledger.events SET data = '{"total": 1}' WHERE id = $1`, [
    eventId,
  ]);

  expect(await read()).toMatchObject({
    data: [{ body: null }, { body: null }],
    altered: [{ problem: 'body' }, { problem: 'body' }],
  });
});
