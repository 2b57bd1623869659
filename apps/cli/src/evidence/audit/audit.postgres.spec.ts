import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { encodeEntry, hashLeaf, sha256, signerOf } from '@aviso/evidence';
import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { detachFeeds, LEAF_BYTES, orderCopyErasures, packLeaves, toDeliveryUuid } from '@aviso/ledger-core';
import {
  Archive,
  archiveFeeds,
  eraseSomeCopies,
  FeedAudit,
  findExpiries,
  LedgerRecords,
  purgeFeed,
  readLog,
  readVerifierKeys,
} from '@aviso/ledger-history';
import { DELIVERED, FAILED, openLogKeys, TestRealm } from '@aviso/ledger-history/test';
import { openObjectStore } from '@aviso/object-store';
import { runInProcess } from '../../../test/run-in-process';
import { addAuditCommand } from './command';

// The command imports this by the name that it has once it is built.
jest.mock('./audit.js', () => jest.requireActual('./audit'), { virtual: true });

const ledger = useLedger({ clock: new ManualClock() });
const folder = mkdtempSync(join(tmpdir(), 'aviso-audit-'));
afterAll(() => rmSync(folder, { recursive: true }));

const archivePath = join(folder, 'archive');
const DAY_MS = 86_400_000;

const sql = (text: string, ...values: unknown[]) => ledger.database.orm.query(text, values);

function audit(...args: string[]) {
  return runInProcess(addAuditCommand, ['audit', ...args], {
    AVISO_DATABASE_URL: ledger.server.url,
    AVISO_ARCHIVE_URL: pathToFileURL(archivePath).href,
  });
}

/** The findings of an audit of one realm, and its totals. The exit code must agree with them. */
async function findingsOf({ tenantId }: TestRealm, ...args: string[]) {
  const { code, output } = await audit('--tenant', tenantId, '--json', ...args);
  const lines = output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const findings = lines.filter(({ kind }) => kind === 'finding');
  expect(code).toBe(findings.length > 0 ? 1 : 0);
  return { findings, totals: lines.find(({ kind }) => kind === 'log') };
}

/** A realm whose log has a failed attempt at index 0, and then `delivered` successful ones. */
async function sealedRealm(delivered = 2) {
  const realm = new TestRealm(ledger);
  const to = [await realm.addEndpoint()];
  const [eventId] = await realm.publish({ subject: 'DTE-1', to });
  await realm.attempt(to[0], FAILED);
  await realm.seal();
  const [{ id }] = await realm.deliveries();
  async function deliver(count = 1) {
    await realm.publish(...Array(count).fill({ to }));
    await realm.attempt(to[0], DELIVERED);
  }
  await deliver(delivered);
  await realm.seal();
  return { realm, feedId: (await realm.feed()).id, eventId, id, uuid: toDeliveryUuid(id), deliver };
}

async function finish(steps: AsyncGenerator<void>) {
  while (!(await steps.next()).done);
}

async function keepCheckpoint(feedId: number): Promise<string> {
  const { checkpoint, size } = await readLog(ledger.database, feedId);
  const file = join(folder, `${feedId}-${size}.txt`);
  writeFileSync(file, checkpoint);
  return file;
}

test('an untouched history passes, and the audit says what it took on trust', async () => {
  const { realm, feedId, deliver } = await sealedRealm(600);
  await deliver();

  const { code, output } = await audit();

  expect(code).toBe(0);
  expect(output).toContain(
    `${realm.tenantId} (live)  Entries: 601. Intact: 601. Not sealed yet, and so not checked: 1.`,
  );
  expect(output).toMatch(/Nothing was altered.+give --checkpoint.+give --public-key/s);

  const kept = await keepCheckpoint(feedId);
  await realm.seal();
  const [key] = await readVerifierKeys(ledger.database);
  expect((await audit('--checkpoint', kept, '--public-key', key)).output).toMatch(
    /as they were sealed: 602.\nKept checkpoints that their logs extend: 1.\n$/,
  );
});

test("a partner's audit names the deletion that took some of its copies", async () => {
  const partner = new TestRealm(ledger);
  const to = [await partner.addEndpoint()];
  for (const taxpayer of ['bakery', 'garage']) await partner.publishFrom(taxpayer, { to });
  await partner.attempt(to[0], DELIVERED);
  await orderCopyErasures(ledger.database, await detachFeeds(ledger.database, 'bakery'));
  while (await eraseSomeCopies(ledger.database, await openLogKeys(ledger.database)));
  // The erased attempt was still waiting for the log, and joins it all the same.
  await partner.seal();

  const { code, output } = await audit('--tenant', partner.tenantId);

  expect(code).toBe(0);
  expect(output).toContain('Entries: 2. Intact: 1. Erased with deleted tenants: 1.');
  expect(output).toContain(
    `Erased: 1, of the tenant with SHA-256 ${sha256('bakery').toString('hex')}, deleted at 20`,
  );
});

test('an edited row is named, with its event and document', async () => {
  const { realm, id, uuid, eventId } = await sealedRealm();
  await sql('UPDATE ledger.attempts SET status_code = 200 WHERE delivery_id = $1', uuid);

  expect(await audit('--tenant', realm.tenantId)).toEqual({
    code: 1,
    output: [
      `${realm.tenantId} (live)  CHANGED: Attempt 1 of ${id} (entry 0, event ${eventId}, document "DTE-1") is not as it was sealed.`,
      `${realm.tenantId} (live)  Entries: 3. Intact: 2.`,
      '',
      'The history has been altered. Findings: 1.\n',
    ].join('\n'),
  });
});

const ITS_EVENT = '(feed_id, position) = (SELECT feed_id, position FROM ledger.deliveries WHERE id = $1)';

test.each([
  ['changed', `UPDATE ledger.attempts SET started_at = started_at - interval '1 day' WHERE delivery_id = $1`],
  ['changed', `UPDATE ledger.attempts SET body_sha256 = NULL, context_id = NULL WHERE delivery_id = $1`],
  ['changed', `UPDATE ledger.deliveries SET endpoint_id = 'ep_other' WHERE id = $1`],
  ['changed', `UPDATE ledger.events SET subject = 'DTE-2' WHERE ${ITS_EVENT}`],
  ['body', `UPDATE ledger.events SET data = '{"estado":"RECHAZADO"}' WHERE ${ITS_EVENT}`],
  ['status', `UPDATE ledger.deliveries SET status = 'delivered' WHERE id = $1`],
  ['removed', 'DELETE FROM ledger.attempts WHERE delivery_id = $1'],
  ['removed', 'DELETE FROM ledger.deliveries WHERE id = $1'],
  ['removed', `DELETE FROM ledger.events WHERE ${ITS_EVENT}`],
  [
    'added',
    `INSERT INTO ledger.attempts (delivery_id, number, started_at, duration_ms, status_code, response_excerpt, profile, signature)
     VALUES ($1, 2, now(), 1, 200, '', 'standard', 'v1,x')`,
  ],
])('it finds "%s" after %s', async (problem, edit) => {
  const { realm, id, uuid } = await sealedRealm();
  await sql(edit, uuid);

  expect((await findingsOf(realm)).findings).toMatchObject([{ problem, delivery_id: id }]);
});

test('what the purge took is no finding, and a newer record that went the same way is', async () => {
  const { realm, feedId, deliver } = await sealedRealm();
  await ledger.advance(91 * DAY_MS);
  for await (const expiry of findExpiries(ledger.database, 90))
    if (expiry.feedId === feedId) await finish(purgeFeed(ledger.database, expiry));
  await deliver();
  await realm.seal();
  expect(await findingsOf(realm)).toMatchObject({ findings: [], totals: { intact: 1, purged: 3 } });

  const [{ id }] = await realm.deliveries();
  await sql('DELETE FROM ledger.attempts WHERE delivery_id = $1', toDeliveryUuid(id));
  for (const table of ['deliveries', 'events'])
    await sql(`DELETE FROM ledger.${table} WHERE feed_id = $1`, feedId);

  expect(await findingsOf(realm)).toMatchObject({
    findings: [{ problem: 'removed', delivery_id: id, index: 3 }],
    totals: { purged: 3, last_purged: 2 },
  });

  // A leaf's delivery and times are not signed, and can be made to look old. Its index cannot.
  await sql(
    `UPDATE ledger.log_bundles SET leaves = overlay(leaves PLACING substr(leaves, 1, 16) FROM $2) WHERE feed_id = $1`,
    feedId,
    3 * LEAF_BYTES + 1,
  );
  expect((await audit('--tenant', realm.tenantId)).output).toMatch(
    /Purged: 4, from before \S+, up to entry 3\..+What is counted as purged was not checked/s,
  );
});

test('archived history is audited too, and an archive that is damaged or left out never passes', async () => {
  const { realm, feedId, id } = await sealedRealm();
  await realm.configure({ archive_years: 2 });
  await sql(`UPDATE ledger.attempts SET error = 'Edited.' WHERE delivery_id = $1`, toDeliveryUuid(id));
  await ledger.advance(91 * DAY_MS);
  const store = openObjectStore({ kind: 'folder', path: archivePath });
  await finish(archiveFeeds(ledger.database, store, { retentionDays: 90, partialEveryMs: 0 }));
  expect(await findingsOf(realm)).toMatchObject({
    findings: [{ problem: 'changed', delivery_id: id, kept_in: 'archive' }],
    totals: { intact: 2, purged: 0 },
  });

  const segment = readdirSync(archivePath, { recursive: true }).find((name) => name.endsWith('.gz'));
  writeFileSync(join(archivePath, segment), 'other bytes');
  expect(await audit('--tenant', realm.tenantId)).toMatchObject({
    code: 1,
    output: expect.stringContaining('NOT FINISHED'),
  });

  await sql('DELETE FROM ledger.segments WHERE feed_id = $1', feedId);
  expect((await findingsOf(realm)).findings).toMatchObject(Array(3).fill({ problem: 'removed' }));
});

test('a leaf that was edited breaks the checkpoint, and its place is narrowed down', async () => {
  const { realm, feedId } = await sealedRealm(600);
  await sql(
    `UPDATE ledger.log_bundles SET leaves = set_byte(leaves, 30, 255 - get_byte(leaves, 30))
     WHERE feed_id = $1 AND first_index = 256`,
    feedId,
  );

  expect((await findingsOf(realm)).findings).toMatchObject([
    { problem: 'changed', index: 256 },
    { problem: 'log', detail: 'Its entries 256 to 511 do not have the hash that is stored for them.' },
    { problem: 'log', detail: 'Its 601 entries do not have the root that its checkpoint gives.' },
  ]);
});

test.each([
  [
    'DELETE FROM ledger.log_bundles WHERE feed_id = $1 AND first_index = 0',
    'Entry 0 is missing from it, or stands twice.',
  ],
  [
    `UPDATE ledger.logs SET checkpoint = replace(checkpoint, E'\\n3\\n', E'\\n1\\n') WHERE feed_id = $1`,
    'Its checkpoint is not what was signed.',
  ],
])('it finds a damaged log after %s', async (edit, detail) => {
  const { realm, feedId } = await sealedRealm();
  await sql(edit, feedId);

  expect((await findingsOf(realm)).findings).toContainEqual(
    expect.objectContaining({ problem: 'log', detail }),
  );
});

test('an edited row does not pass by a second leaf that stands beside the signed one', async () => {
  const { realm, feedId, id } = await sealedRealm();
  const last = (await realm.deliveries()).findLast((delivery) => delivery.id !== id);
  const deliveryUuid = toDeliveryUuid(last.id);
  await sql('UPDATE ledger.attempts SET duration_ms = 1234 WHERE delivery_id = $1', deliveryUuid);
  const [{ index }] = (await findingsOf(realm)).findings;

  const history = new LedgerRecords(ledger.database);
  const { records } = await history.read(await realm.feed(), { deliveryId: last.id, after: 0, limit: 1 });
  const [edited] = records[0].deliveries[0].attempts;
  const leaves = packLeaves([{ deliveryUuid, number: 1, hash: hashLeaf(encodeEntry(edited)) }]);
  const startedAt = new Date(edited.startedAtMs);
  await sql('INSERT INTO ledger.log_bundles VALUES ($1, $2, $3, $3, $4)', feedId, index, startedAt, leaves);
  await sql(
    `UPDATE ledger.log_bundles SET first_started_at = first_started_at - interval '1 s'
     WHERE feed_id = $1 AND first_index = 0`,
    feedId,
  );

  expect((await findingsOf(realm)).findings).toMatchObject([
    { problem: 'log', detail: `Its leaves from entry ${index} on overlap others, or end in part of one.` },
  ]);
});

test.each(['0', '9007199254740993'])(
  'an event that is added at position %s is not passed over',
  async (position) => {
    const { realm, feedId } = await sealedRealm();
    await sql(
      `INSERT INTO ledger.events (feed_id, position, id, kind, type, occurred_at, accepted_at, data)
     SELECT feed_id, $2, 'evt_added', kind, type, occurred_at, accepted_at, data FROM ledger.events WHERE feed_id = $1 LIMIT 1`,
      feedId,
      position,
    );

    expect((await findingsOf(realm)).findings).toMatchObject([
      { problem: 'position', detail: expect.stringContaining(`"evt_added" is at position ${position},`) },
    ]);
  },
);

test('a history that was moved to another environment is found by the name of its log', async () => {
  const { realm, feedId } = await sealedRealm();
  await sql(`UPDATE ledger.feeds SET environment = 'test' WHERE id = $1`, feedId);

  expect((await findingsOf(realm)).findings).toMatchObject([
    { problem: 'log', detail: expect.stringMatching(/is of aviso.+live.+, and not of this tenant/) },
  ]);
});

test('an attempt that is sealed during the audit is not called intact, since its leaf is not checked', async () => {
  const { realm, feedId, deliver } = await sealedRealm();
  const { database } = ledger;
  const feedAudit = new FeedAudit(database, await realm.feed(), await readLog(database, feedId));
  await deliver();
  await realm.seal();

  const sources = { ledger: new LedgerRecords(database), archive: new Archive(database, undefined) };
  const { verifiers } = await (await openLogKeys(database)).read(database);
  expect(await feedAudit.run(sources, { verifiers, kept: [] }).next()).toMatchObject({ done: true });
  expect(feedAudit.totals).toMatchObject({ intact: 3, unsealed: 1 });
});

test('a log that the holder of the key cut back and wrote anew is found only by a kept checkpoint', async () => {
  const { realm, feedId, deliver } = await sealedRealm();
  const tables = ['logs', 'log_bundles', 'events', 'deliveries'];
  for (const table of tables)
    await sql(
      `CREATE TABLE public.saved_${table} AS SELECT * FROM ledger.${table} WHERE feed_id = ${feedId}`,
    );
  await deliver();
  await realm.seal();
  const kept = await keepCheckpoint(feedId);
  for (const table of tables)
    await sql(
      `DELETE FROM ledger.${table} WHERE feed_id = ${feedId}; INSERT INTO ledger.${table} TABLE public.saved_${table}`,
    );
  const detailsOf = async (...args) =>
    (await findingsOf(realm, ...args)).findings.map(({ detail }) => detail);

  expect(await detailsOf('--checkpoint', kept)).toEqual([
    expect.stringContaining('of size 4 is longer than the log'),
  ]);
  await deliver(2);
  await realm.seal();
  expect(await detailsOf()).toEqual([]);
  expect(await detailsOf('--checkpoint', kept)).toEqual([
    expect.stringContaining('has been rewritten since'),
  ]);
});

test("the auditor's own key and checkpoint are never passed over", async () => {
  const [{ realm }, other] = [await sealedRealm(), await sealedRealm()];
  const { verifierKey } = signerOf('another', generateKeyPairSync('ed25519').privateKey);

  const { findings } = await findingsOf(
    realm,
    '--public-key',
    verifierKey,
    '--checkpoint',
    await keepCheckpoint(other.feedId),
  );

  expect(findings.map(({ detail }) => detail)).toEqual([
    'Its checkpoint is signed by none of the keys.',
    expect.stringContaining('none of the logs that were read'),
  ]);
});

test('a log that cannot be read fails the audit, and keeps no other from it', async () => {
  const [{ realm, feedId }, other] = [await sealedRealm(), await sealedRealm()];
  await sql(`UPDATE ledger.logs SET checkpoint = '' WHERE feed_id = $1`, feedId);

  const { output } = await audit();

  expect(output).toContain(`${realm.tenantId} (live)  NOT FINISHED`);
  expect(output).toContain(`${other.realm.tenantId} (live)  Entries: 3. Intact: 3.`);
  expect(await audit('--tenant', realm.tenantId)).toMatchObject({
    code: 1,
    output: expect.stringContaining('incomplete'),
  });
});

test('a tenant that does not exist is a mistake, and no clean audit', async () => {
  expect(await audit('--tenant', 'nobody')).toEqual({
    code: 2,
    output: '\nThe ledger has no history of tenant nobody.\n',
  });
});
