import { randomBytes } from 'node:crypto';
import { provesConsistency, provesInclusion, rootOfLeaves } from '@aviso/evidence';
import { useLedger } from '@aviso/harness/ledger';
import { openFeed, packLeaves } from '@aviso/ledger-core';
import { TestRealm } from '@aviso/ledger-history/test';
import { readLeaves } from './leaves';
import { readLog } from './log';
import { placeAttempts } from './places';
import { proveConsistency, proveInclusions } from './proofs';

const ledger = useLedger();
const START_MS = Date.parse('2026-03-01T12:00:00Z');

/** A log to which a test adds made-up leaves, whose attempts started a millisecond apart. */
async function newLog() {
  const realm = new TestRealm(ledger);
  const { id: feedId } = await openFeed(ledger.database, realm);
  const leaves = [];
  async function queue(count: number) {
    const added = Array.from({ length: count }, (_, offset) => ({
      deliveryUuid: randomBytes(16).toString('hex'),
      number: 1,
      hash: randomBytes(32),
      startedAtMs: START_MS + leaves.length + offset,
    }));
    await ledger.database.orm.query(
      'INSERT INTO ledger.unsealed (feed_id, first_started_at, last_started_at, leaves) VALUES ($1, $2, $3, $4)',
      [feedId, new Date(added[0].startedAtMs), new Date(added.at(-1).startedAtMs), packLeaves(added)],
    );
    leaves.push(...added);
  }
  /** Each count is a row of the queue, and one round seals them all. */
  async function add(...counts: number[]) {
    for (const count of counts) await queue(count);
    await realm.seal();
    return readLog(ledger.database, feedId);
  }
  return { feedId, leaves, queue, add };
}

test('every leaf is found and proved at every checkpoint, however rounds fall across the blocks', async () => {
  const { feedId, leaves, add } = await newLog();
  const checkpoints = [];
  for (const counts of [[1], [1], [13, 1], [1], [238], [1], [1], [200, 100, 3], [463, 1], [600]])
    checkpoints.push(await add(...counts));

  const { places } = await placeAttempts(ledger.database, feedId, leaves);

  expect(places).toEqual(leaves.map(({ hash }, index) => ({ index, hash })));
  for (const log of checkpoints) {
    const hashes = leaves.slice(0, log.size).map(({ hash }) => hash);
    expect(log.root).toEqual(rootOfLeaves(hashes));
    const indexes = [...hashes.keys()].filter((index) => index % 17 === 0 || index === log.size - 1);
    const proofs = await proveInclusions(ledger.database, log, indexes);
    expect(
      indexes.filter((index, at) => !provesInclusion(proofs[at], { index, hash: hashes[index] }, log)),
    ).toEqual([]);
    for (const earlier of checkpoints.filter(({ size }) => size <= log.size)) {
      const proof = await proveConsistency(ledger.database, feedId, earlier.size, log.size);
      expect(provesConsistency(proof, earlier, log)).toBe(true);
    }
  }
  expect(checkpoints.map(({ size }) => size)).toEqual([1, 2, 16, 17, 255, 256, 257, 560, 1024, 1624]);
});

test('leaves are read in order from any index to any other', async () => {
  const { feedId, leaves, add } = await newLog();
  await add(600);

  const read = await readLeaves(ledger.database, feedId, 250, 520);

  expect(read.map(({ index, hash }) => [index, hash])).toEqual(
    leaves.map(({ hash }, index) => [index, hash]).slice(250, 520),
  );
});

test('an attempt is waiting while it is queued, and absent with another number, time or feed', async () => {
  const [{ feedId, leaves, add, queue }, other] = [await newLog(), await newLog()];
  await other.add(1);
  await add(1);
  await queue(1);
  const [sealed, queued] = leaves;
  const sought = [
    queued,
    { ...sealed, number: 2 },
    { ...sealed, startedAtMs: START_MS - 1 },
    other.leaves[0],
  ];

  const { places } = await placeAttempts(ledger.database, feedId, sought);

  expect(places).toEqual(['waiting', 'absent', 'absent', 'absent']);
});

test("a quiet tenant's leaves share rows, and a full block is one row", async () => {
  const { feedId, add } = await newLog();
  const sizes = async () => {
    const sql =
      'SELECT length(leaves) / 52 AS size FROM ledger.log_bundles WHERE feed_id = $1 ORDER BY first_index';
    return (await ledger.database.orm.query(sql, [feedId])).map(({ size }) => size);
  };

  for (let round = 0; round < 18; round++) await add(1);
  expect(await sizes()).toEqual([16, 2]);
  await add(240);
  expect(await sizes()).toEqual([256, 2]);
});

test('finding and proving a leaf reads a few rows of a long log', async () => {
  const { feedId, leaves, add } = await newLog();
  const log = await add(...Array(100).fill(256));

  const { result, rowsRead } = await ledger.measure(async (session) => {
    await proveInclusions(session, log, [12_345]);
    return placeAttempts(session, feedId, [leaves[12_345]]);
  });

  expect(result.places).toMatchObject([{ index: 12_345 }]);
  expect(rowsRead).toBeLessThan(30);
});

test('a proof that needs a removed hash says that the log is damaged', async () => {
  const { feedId, add } = await newLog();
  const log = await add(512);
  await ledger.database.orm.query('DELETE FROM ledger.log_subtrees WHERE feed_id = $1', [feedId]);

  await expect(proveInclusions(ledger.database, log, [3])).rejects.toThrow(
    'is damaged: it lacks a hash near leaf 256',
  );
});
