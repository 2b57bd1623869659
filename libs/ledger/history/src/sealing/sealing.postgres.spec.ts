import { generateKeyPairSync } from 'node:crypto';
import {
  type AttemptFacts,
  encodeEntry,
  formatCheckpoint,
  hashLeaf,
  rootOfLeaves,
  signerOf,
  signNote,
} from '@aviso/evidence';
import { useLedger } from '@aviso/harness/ledger';
import { detachFeeds } from '@aviso/ledger-core';
import { DELIVERED, openLogKeys, TEST_ENCRYPTION_KEY, TestRealm } from '@aviso/ledger-history/test';
import { unprepared } from '@aviso/postgres';
import { rotateDataKeys, Vault } from '@aviso/vault';
import { Logger } from '@nestjs/common';
import { LogKeys } from '../log/keys';
import { readLeaves } from '../log/leaves';
import { readLog } from '../log/log';
import { ATTEMPT_FACTS, JOIN_CONTEXT } from '../reading/attempt-facts';
import { eraseSome } from '../retention/erase';
import { findSetbacks } from '../setbacks';
import { handOrphansToErasure } from './orphans';
import { sealRound } from './round';
import { sealFeeds } from './seal';

const ledger = useLedger();
const query = (sql: string, values = []) => ledger.database.orm.query(sql, values);
let keys: LogKeys;

beforeAll(async () => {
  Logger.overrideLogger(false);
  keys = await openLogKeys(ledger.database);
  await keys.read(ledger.database);
});

const READ_FACTS = unprepared<AttemptFacts>(
  `SELECT ${ATTEMPT_FACTS} FROM ledger.deliveries delivery JOIN ledger.events event USING (feed_id, position)
   JOIN ledger.attempts attempt ON delivery_id = delivery.id ${JOIN_CONTEXT} WHERE delivery.feed_id = $1`,
);

/** A realm that has made this many attempts, none of them sealed. */
async function customer(attempts: number, realm = new TestRealm(ledger)) {
  const endpoint = await realm.addEndpoint();
  async function deliver(count: number) {
    await realm.publish(...Array(count).fill({ to: [endpoint] }));
    await realm.attempt(endpoint, DELIVERED);
  }
  await deliver(attempts);
  const { id: feedId } = await realm.feed();
  const log = () => readLog(ledger.database, feedId);
  async function expectEachSealedOnce(count: number) {
    const facts = await ledger.database.planned.run(READ_FACTS, [feedId]);
    const hashes = (await readLeaves(ledger.database, feedId, 0, count + 1)).map(({ hash }) => hash);
    expect(await log()).toMatchObject({ size: count, root: rootOfLeaves(hashes) });
    expect(hashes.toSorted(Buffer.compare)).toEqual(
      facts.map(encodeEntry).map(hashLeaf).sort(Buffer.compare),
    );
  }
  const setback = async () => (await findSetbacks(ledger.database)).find((each) => each.feedId === feedId);
  return { realm, feedId, deliver, log, expectEachSealedOnce, setback };
}

const oneRound = () => sealRound(ledger.database, keys);

const retryNow = () => query('UPDATE ledger.setbacks SET retry_at = now()');

async function erase(): Promise<void> {
  while (await eraseSome(ledger.database));
}

test('replicas that seal side by side, while attempts are made, seal each once', async () => {
  const customers = [await customer(5), await customer(5)];
  let isBusy = true;
  const replicas = [1, 2, 3].map(async () => {
    while (isBusy) await oneRound();
  });

  for (let batch = 0; batch < 10; batch++) await Promise.all(customers.map(({ deliver }) => deliver(30)));
  isBusy = false;
  await Promise.all(replicas);
  await oneRound();

  for (const each of customers) await each.expectEachSealedOnce(305);
});

test('a sealer that stops before its commit holds up no delivery and no other feed, and its death loses nothing', async () => {
  const stuck = await customer(3);

  const death = ledger.database.transaction(async (transaction) => {
    await sealFeeds(transaction, keys, [stuck.feedId]);
    await stuck.deliver(2);
    const neighbour = await customer(1);
    await oneRound();
    await neighbour.expectEachSealedOnce(1);
    expect(await stuck.log()).toBeUndefined();
    throw new Error('killed');
  });

  await expect(death).rejects.toThrow('killed');
  await oneRound();
  await stuck.expectEachSealedOnce(5);
});

test('a feed with a long queue gets only its share of a transaction, and then catches up within the round', async () => {
  const feeds = await query(
    `INSERT INTO ledger.feeds (tenant_id, environment) SELECT 'many_' || n, 'live' FROM generate_series(1, 150) n RETURNING id::float8`,
  );
  const [busy, ...quiet] = feeds.map(({ id }) => id);
  const queue = `INSERT INTO ledger.unsealed (feed_id, first_started_at, last_started_at, leaves)
                 SELECT id, now(), now(), repeat('x', 52 * $3)::bytea FROM unnest($1::bigint[]) id, generate_series(1, $2)`;
  await query(queue, [[busy], 100, 50]);
  await query(queue, [quiet, 1, 1]);

  const hundred = [busy, ...quiet.slice(0, 99)];
  expect(await ledger.database.transaction((transaction) => sealFeeds(transaction, keys, hundred))).toEqual([
    busy,
  ]);
  expect(await readLog(ledger.database, busy)).toMatchObject({ size: 100 });

  await query(queue, [quiet, 1, 1]);
  expect(await oneRound()).toEqual({ feedCount: 150, isBehind: false });

  expect(await readLog(ledger.database, busy)).toMatchObject({ size: 5_000 });
  expect(await query('SELECT feed_id FROM ledger.unsealed')).toEqual([]);
});

test('a log whose row somebody has locked waits alone, and is sealed once it is free', async () => {
  const [locked, neighbour] = [await customer(1), await customer(1)];
  await oneRound();
  await Promise.all([locked.deliver(1), neighbour.deliver(1)]);

  await ledger.database.transaction(async (transaction) => {
    await transaction.run(unprepared('SELECT FROM ledger.logs WHERE feed_id = $1 FOR UPDATE'), [
      locked.feedId,
    ]);
    await oneRound();
  });

  await neighbour.expectEachSealedOnce(2);
  expect(await locked.setback()).toMatchObject({ work: 'sealing' });
  await retryNow();
  await oneRound();
  await locked.expectEachSealedOnce(2);
  expect(await locked.setback()).toBeUndefined();
});

describe('a log that was changed in the database is never signed again, and its neighbour is', () => {
  const set = (feedId, columns, ...values) =>
    query(`UPDATE ledger.logs SET ${columns} WHERE feed_id = $1`, [feedId, ...values]);
  const forged = Buffer.alloc(32, 1);

  test.each([
    [
      'another frontier',
      'not the one that was signed',
      ({ feedId }) => set(feedId, 'frontier = $2', Buffer.concat([forged, forged])),
    ],
    [
      'its root as its frontier',
      'not the one that was signed',
      ({ feedId, root }) => set(feedId, 'frontier = $2', root),
    ],
    [
      "a stranger's signature",
      'no key of this installation signed',
      ({ feedId, origin }) => {
        const signer = signerOf(origin.split('/', 2).join('/'), generateKeyPairSync('ed25519').privateKey);
        const checkpoint = signNote(formatCheckpoint({ origin, size: 4, root: forged }), [signer]);
        return set(feedId, 'checkpoint = $2, frontier = $3', checkpoint, forged);
      },
    ],
    [
      "its neighbour's head",
      "another log's",
      ({ feedId }, other) =>
        set(
          feedId,
          '(checkpoint, frontier) = (SELECT checkpoint, frontier FROM ledger.logs WHERE feed_id = $2)',
          other,
        ),
    ],
    [
      'no head',
      'leaves but no checkpoint',
      ({ feedId }) => query('DELETE FROM ledger.logs WHERE feed_id = $1', [feedId]),
    ],
    [
      'a leaf cut off',
      'has 3 leaves, and those stored end at 2',
      ({ feedId }) =>
        query('UPDATE ledger.log_bundles SET leaves = substr(leaves, 1, 104) WHERE feed_id = $1', [feedId]),
    ],
    [
      'part of a leaf in its queue',
      'part of a leaf',
      ({ feedId }) =>
        query('UPDATE ledger.unsealed SET leaves = substr(leaves, 2) WHERE feed_id = $1', [feedId]),
    ],
  ])('%s', async (_, damage, change) => {
    const [victim, neighbour] = [await customer(3), await customer(3)];
    await oneRound();
    await Promise.all([victim.deliver(1), neighbour.deliver(1)]);
    await change(await victim.log(), neighbour.feedId);
    const before = await victim.log();

    await oneRound();

    expect(await victim.log()).toEqual(before);
    expect(await victim.setback()).toMatchObject({ error: expect.stringContaining(damage) });
    await neighbour.expectEachSealedOnce(4);
    await detachFeeds(ledger.database, victim.realm.tenantId);
  });
});

describe('a deleted tenant', () => {
  const remains = (feedId: number) =>
    query(
      ['logs', 'log_bundles', 'log_subtrees', 'unsealed']
        .map((table) => `SELECT '${table}' AS name FROM ledger.${table} WHERE feed_id = $1`)
        .join(' UNION '),
      [feedId],
    );

  test('loses its log, and one made again with its id has a log of another origin', async () => {
    const first = await customer(256);
    await oneRound();
    await first.deliver(1);
    const { origin } = await first.log();
    expect(await remains(first.feedId)).toHaveLength(4);

    await detachFeeds(ledger.database, first.realm.tenantId);
    const second = await customer(1, first.realm);
    await oneRound();
    await erase();

    expect(await remains(first.feedId)).toEqual([]);
    await second.expectEachSealedOnce(1);
    expect((await second.log()).origin).not.toBe(origin);
  });

  test('loses its log even if an earlier release, which knows of none, removed its feed', async () => {
    const [gone, kept] = [await customer(1), await customer(1)];
    await oneRound();
    await query('DELETE FROM ledger.feeds WHERE id = $1', [gone.feedId]);

    await handOrphansToErasure(ledger.database.planned);
    await erase();

    expect(await remains(gone.feedId)).toEqual([]);
    await kept.expectEachSealedOnce(1);
  });
});

describe('the keys', () => {
  test('one that was planted in the database stops all sealing, with no setback for any tenant', async () => {
    const waiting = await customer(1);
    const { verifierKey } = signerOf('planted', generateKeyPairSync('ed25519').privateKey);
    await query('INSERT INTO ledger.log_keys SELECT 0, now(), $1, secret FROM ledger.log_keys LIMIT 1', [
      verifierKey,
    ]);

    await expect(oneRound()).rejects.toThrow(
      'Key 0 of ledger.log_keys is not as this installation stored it.',
    );

    expect(await waiting.setback()).toBeUndefined();
    await query('DELETE FROM ledger.log_keys WHERE id = 0');
  });

  test('a rotation destroys the private half of the last one, and the log goes on', async () => {
    const { deliver, expectEachSealedOnce } = await customer(1);
    await oneRound();

    await ledger.database.transaction((transaction) => keys.rotate(transaction));
    await deliver(1);
    await oneRound();

    await expectEachSealedOnce(2);
    const vault = await Vault.unlock(ledger.database, [TEST_ENCRYPTION_KEY]);
    const secrets = (await query('SELECT secret FROM ledger.log_keys ORDER BY id')).map(
      ({ secret }) => secret,
    );
    expect(secrets.map((secret) => vault.open(secret).includes('PRIVATE KEY'))).toEqual([false, true]);
    expect(secrets.join()).not.toContain('PRIVATE KEY');
  });

  test('they outlast a change of the encryption key', async () => {
    const { signer } = await keys.read(ledger.database);
    const newKey = Buffer.alloc(32, 9);

    await ledger.database.transaction((transaction) =>
      rotateDataKeys(transaction, [newKey, TEST_ENCRYPTION_KEY]),
    );

    const reopened = new LogKeys(await Vault.unlock(ledger.database, [newKey]));
    expect((await reopened.read(ledger.database)).signer.verifierKey).toBe(signer.verifierKey);
  });
});
