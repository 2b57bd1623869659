import { isSignedBy, parseCheckpoint, parseNote, parseVerifierKey, provesConsistency } from '@aviso/evidence';
import { DELIVERED, openLogKeys } from '@aviso/ledger-history/test';
import { useHistory } from '../../test/use-history';

const history = useHistory();

async function customer() {
  const { realm, api } = history.newRealm();
  const endpoint = await realm.addEndpoint();
  return {
    realm,
    api,
    async deliver(count: number) {
      await realm.publish(...Array(count).fill({ to: [endpoint] }));
      await realm.attempt(endpoint, DELIVERED);
    },
    async checkpoint() {
      const note = parseNote((await api.get('/v1/evidence/checkpoint')).text);
      return { note, ...parseCheckpoint(note.text) };
    },
  };
}

async function publishedKeys() {
  const { body } = await history.anonymous().get('/v1/evidence/keys');
  return body.data.map(({ verifier_key }) => parseVerifierKey(verifier_key));
}

test('a log has a signed checkpoint before its first attempt, and each later one is proved to extend it', async () => {
  const { realm, api, deliver, checkpoint } = await customer();
  const kept = [await checkpoint()];
  for (const count of [3, 4]) {
    await deliver(count);
    await realm.seal();
    kept.push(await checkpoint());
  }
  const latest = kept.at(-1);
  const [key] = await publishedKeys();

  expect(kept.map(({ size, origin }) => [size, origin])).toEqual(
    [0, 3, 7].map((size) => [size, latest.origin]),
  );
  expect(latest.origin).toMatch(new RegExp(`^${key.name}/${realm.tenantId}/live/[0-9a-f]{16}$`));
  expect((await api.get('/v1/evidence/checkpoint')).headers['content-type']).toBe(
    'text/plain; charset=utf-8',
  );
  for (const earlier of kept) {
    const { body } = await api.get(`/v1/evidence/consistency?from=${earlier.size}&to=7`);
    const proof = body.proof.map((hash) => Buffer.from(hash, 'base64'));
    expect(isSignedBy(earlier.note, key)).toBe(true);
    expect(provesConsistency(proof, earlier, latest)).toBe(true);
  }
});

test.each([
  ['from=1&to=3', 'to must be at most 2, the size of the log'],
  ['from=2&to=1', 'from must not be greater than to'],
  ['from=1', 'to is required'],
  ['from=-1&to=2', 'from must be the size of a checkpoint, which is its second line'],
])('a proof for %s is refused', async (query, detail) => {
  const { realm, api, deliver } = await customer();
  await deliver(2);
  await realm.seal();

  expect(await api.get(`/v1/evidence/consistency?${query}`)).toMatchObject({ status: 422, body: { detail } });
});

test('after a rotation the old key is still listed, and an idle log is signed anew with the same tree', async () => {
  const { database } = history.ledger;
  const { realm, deliver, checkpoint } = await customer();
  await deliver(2);
  await realm.seal();
  const before = await checkpoint();

  const keys = await openLogKeys(database);
  const printed = await database.transaction((transaction) => keys.rotate(transaction));
  await realm.seal();

  const after = await checkpoint();
  const published = await publishedKeys();
  expect(published[0].verifierKey).toBe(printed);
  expect(published.map((key) => isSignedBy(before.note, key))).toEqual([false, true]);
  expect(published.map((key) => isSignedBy(after.note, key))).toEqual([true, false]);
  expect(after.note.text).toBe(before.note.text);
});

test('the metrics show how long the oldest attempt has waited, until it is sealed', async () => {
  const { realm, deliver } = await customer();
  const lag = () => history.registry.getSingleMetricAsString('aviso_sealing_lag_seconds');
  await deliver(1);

  await history.ledger.advance(90_000);
  expect(await lag()).toMatch(/^aviso_sealing_lag_seconds 90$/m);

  await realm.seal();
  await history.ledger.advance(10_000);
  expect(await lag()).toMatch(/^aviso_sealing_lag_seconds 0$/m);
});
