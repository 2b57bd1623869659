import { randomUUID } from 'node:crypto';
import { hashKey } from '@aviso/access';
import { LIMITS } from '@aviso/contracts';
import { readInterests, shareAccess } from '@aviso/directory';
import { readInput } from '@aviso/rest';
import { ADMIN, newRealm, useSubscriptions } from '../../test/use-subscriptions';
import { rebuildProjections } from '../endpoints/stream/rebuild';
import { ImportRows } from './shapes';

const service = useSubscriptions();
const LONG_AGO = '2021-03-04T05:06:07.000Z';

const run = (rows) => service.importer.run(ADMIN, readInput(ImportRows, rows));
const sql = (text, values = []) => service.database.orm.query(text, values);
const outcomesOf = (results) => Object.values(results).flatMap((list) => list.map(({ outcome }) => outcome));
const fieldsAtFault = (list) => list.map(({ errors }) => errors.map(({ field }) => field).sort());

/** A customer of an older system, with a row of each kind. `rows` lays changes over them. */
function customer() {
  const { admin, tenant: owner } = newRealm();
  const tenant_id = admin.tenantId;
  const [id, keyId, key] = [randomUUID(), randomUUID(), `old-key-${tenant_id}`];
  const realm = { tenant_id, environment: 'live' };
  const endpoint = { ...realm, id, url: 'https://erp.test/a', secret: 'old-secret', events: ['invoice.*'] };
  const rows = (changes = {}) => ({
    tenants: [{ tenant_id, name: 'Peña', default_profile: 'dte', ...changes.tenant }],
    keys: [{ ...realm, id: keyId, key, created_at: LONG_AGO, ...changes.key }],
    endpoints: [{ ...endpoint, created_at: LONG_AGO, ...changes.endpoint }],
  });
  return {
    admin,
    owner,
    tenant_id,
    id,
    keyId,
    key,
    rows,
    read: () => service.queries.get(admin, id),
    async secret() {
      const [row] = await sql('SELECT sealed_secret FROM subscriptions.endpoints WHERE id = $1', [id]);
      return service.vault.open(row.sealed_secret);
    },
    async actions() {
      const entries = await sql('SELECT action FROM audit.entries WHERE tenant_id = $1', [tenant_id]);
      return entries.map(({ action }) => action).sort();
    },
  };
}

async function imported(changes = {}) {
  const own = customer();
  expect(outcomesOf(await run(own.rows(changes)))).toEqual(['created', 'created', 'created']);
  return own;
}

it('keeps ids, secrets, status and creation times, and records each in the audit log', async () => {
  const own = await imported({
    tenant: { contacts: ['Ana <ana@pena.test>'], locale: 'es' },
    key: { name: 'ERP' },
    endpoint: { status: 'disabled', headers: { Authorization: 'Basic b2xk' } },
  });
  await rebuildProjections(service.database);

  expect(await service.tenants.get(own.tenant_id)).toMatchObject({
    name: 'Peña',
    contacts: ['ana@pena.test'],
  });
  expect(await service.keys.get(own.keyId)).toMatchObject({
    name: 'ERP',
    created_at: LONG_AGO,
    scopes: ['webhooks:read', 'webhooks:write', 'events:read'],
  });
  expect(await own.read()).toMatchObject({ profile: 'dte', status: 'disabled', created_at: LONG_AGO });
  expect(await own.secret()).toBe('old-secret');
  expect(await own.actions()).toEqual([
    'endpoint.created',
    'endpoint.disabled',
    'key.created',
    'tenant.edited',
  ]);
  const dump = await service.server.dump();
  for (const hidden of ['old-secret', own.key, 'b2xk', 'aviso.endpoint.disabled'])
    expect(dump).not.toContain(hidden);
});

it('owes an endpoint no event from before Aviso got it', async () => {
  const own = await imported();
  const [{ createdAt }] = await readInterests(service.database, own.admin);
  const [{ occurred_at }] = (await service.queries.changes(own.admin, own.id, {})).data;
  expect(createdAt.toISOString()).toBe(occurred_at);
});

it('writes nothing in a dry run, and nothing when it is run again', async () => {
  const own = customer();
  const rows = own.rows({
    tenant: { contacts: ['Ana <ana@pena.test>'], default_profile: 'standard' },
    endpoint: { secret: `whsec_${'A'.repeat(43)}`, headers: { A: 'b' }, template: { z: '{{id}}', a: 1 } },
  });
  expect(outcomesOf(await run({ ...rows, dry_run: true }))).toEqual(['created', 'created', 'created']);
  expect(await service.server.dump()).not.toContain(own.tenant_id);

  await run(rows);
  const before = await service.server.dump();
  rows.keys[0] = { ...rows.keys[0], key: null, key_sha256: hashKey(own.key).toUpperCase() };
  expect(outcomesOf(await run({ ...rows, dry_run: true }))).toEqual(['unchanged', 'unchanged', 'unchanged']);
  const again = await run({ ...rows, keys: [] });
  expect([...again.tenants, ...again.endpoints]).toMatchObject(
    Array(2).fill({ outcome: 'unchanged', kept: [] }),
  );
  expect(await service.server.dump()).toEqual(before);
});

it('changes what the rows have changed, and leaves alone what they leave out', async () => {
  const own = await imported({ endpoint: { description: 'ERP', rate_limit: 5 } });
  const results = await run(
    own.rows({
      tenant: { name: 'Peña SA' },
      key: { scopes: ['webhooks:read'] },
      endpoint: { url: 'https://erp.test/b', secret: 'new-secret', status: 'disabled', rate_limit: null },
    }),
  );

  expect(results).toMatchObject({
    tenants: [{ outcome: 'updated', changed: ['name'] }],
    keys: [{ outcome: 'updated', changed: ['scopes'] }],
    endpoints: [{ outcome: 'updated', changed: ['url', 'secret', 'status', 'rate_limit'] }],
  });
  expect(await own.read()).toMatchObject({
    url: 'https://erp.test/b',
    status: 'disabled',
    description: 'ERP',
    rate_limit: null,
  });
  expect(await own.secret()).toBe('new-secret');
  expect((await service.keys.get(own.keyId)).scopes).toEqual(['webhooks:read']);
  expect(await own.actions()).toEqual(expect.arrayContaining(['key.edited', 'endpoint.secret_rolled']));
  expect(await own.actions()).not.toContain('endpoint.secret_revealed');
  expect(await sql('SELECT FROM ledger.notice_counts WHERE endpoint_id = $1', [own.id])).toEqual([]);
});

it('ends the panel links of a key whose scopes it narrows', async () => {
  const own = await imported();
  await sql(
    `INSERT INTO subscriptions.keys (id, key_sha256, tenant_id, environment, scopes, created_at, expires_at, maker_id)
     VALUES ($1, $1, $2, 'live', '{events:read}', now(), now() + interval '1 hour', $3)`,
    [randomUUID(), own.tenant_id, own.keyId],
  );
  await run(own.rows({ key: { scopes: ['webhooks:read'] } }));
  expect(await sql('SELECT FROM subscriptions.keys WHERE maker_id = $1', [own.keyId])).toEqual([]);
});

it('clears by a blank only what an import has set, and never a hold', async () => {
  const own = await imported({ tenant: { legal_hold: true } });
  await service.tenants.patch(ADMIN, own.tenant_id, { archive_years: 10 });
  await run({
    ...own.rows({ tenant: { name: null, archive_years: null, legal_hold: null } }),
    overwrite: true,
  });
  expect(await service.tenants.get(own.tenant_id)).toMatchObject({
    name: null,
    archive_years: 10,
    legal_hold: true,
  });
});

it('keeps what has been changed in Aviso, until the row changes too or it is told to overwrite', async () => {
  const own = await imported({ endpoint: { status: 'enabled' } });
  await service.commands.edit(own.owner, own.id, { url: 'https://erp.test/moved', status: 'disabled' });
  const { secret } = await service.secrets.roll(own.owner, own.id, {});

  const rows = own.rows({ endpoint: { status: 'enabled', events: ['document.*'] } });
  expect((await run(rows)).endpoints).toMatchObject([
    { changed: ['events'], kept: ['url', 'secret', 'status'] },
  ]);
  expect(await own.read()).toMatchObject({ url: 'https://erp.test/moved', status: 'disabled' });
  expect(await own.secret()).toBe(secret);

  rows.endpoints[0].url = 'https://erp.test/b';
  expect((await run(rows)).endpoints).toMatchObject([{ changed: ['url'], kept: ['secret', 'status'] }]);
  await run({ ...rows, overwrite: true });
  expect(await own.read()).toMatchObject({ url: 'https://erp.test/b', status: 'enabled' });
  expect(await own.secret()).toBe('old-secret');
});

it('brings back a revoked key, a deleted endpoint or an erased tenant only when it is told to overwrite', async () => {
  const own = await imported();
  await service.keys.revoke(ADMIN, own.keyId);
  await service.commands.delete(own.owner, own.id);
  expect(outcomesOf(await run(own.rows()))).toEqual(['unchanged', 'left_deleted', 'left_deleted']);
  expect(outcomesOf(await run({ ...own.rows(), overwrite: true }))).toEqual([
    'unchanged',
    'created',
    'created',
  ]);

  await service.eraser.erase(ADMIN, own.tenant_id);
  expect(outcomesOf(await run(own.rows()))).toEqual(Array(3).fill('left_deleted'));
  expect(await sql('SELECT FROM subscriptions.imported_rows WHERE tenant_id = $1', [own.tenant_id])).toEqual(
    [],
  );
  expect(outcomesOf(await run({ ...own.rows(), overwrite: true }))).toEqual(Array(3).fill('created'));
});

it('names every fault of a row, and writes none of the rows of its tenant', async () => {
  const [bad, good] = [customer(), customer()];
  const faulty = {
    url: 'kafka://broker/topic',
    profile: 'standard',
    timeout_seconds: 0,
    created_at: '2999-01-01T00:00Z',
  };
  const [badRows, goodRows] = [bad.rows({ endpoint: faulty }), good.rows()];
  const results = await run({
    ...badRows,
    endpoints: [...badRows.endpoints, ...goodRows.endpoints.map((row) => ({ ...row, profile: 'dte' }))],
  });

  expect(outcomesOf(results)).toEqual(['skipped', 'skipped', 'refused', 'created']);
  expect(fieldsAtFault(results.endpoints)[0]).toEqual(['created_at', 'secret', 'timeout_seconds', 'url']);
  expect(JSON.stringify(results)).not.toContain('old-secret');
  expect(await service.server.dump()).not.toContain(bad.tenant_id);
});

it("refuses another's ids and keys, the admin key, and a key that has lost its tenant", async () => {
  const [other, own] = [await imported(), customer()];
  const staff = await service.keys.create(ADMIN, { role: 'viewer' });
  const [key] = own.rows().keys;
  const results = await run({
    dry_run: true,
    ...own.rows({ endpoint: { id: other.id } }),
    keys: [
      { ...key, id: other.keyId },
      { ...key, key: other.key },
      { ...key, key: 'admin-key' },
      { key: staff.key, scopes: ['events:publish'] },
      { ...key, key: 'a', id: 'admin' },
      { key: 'b' },
      { ...key, key: null },
      { ...key, key: 'c', role: 'admin' },
    ],
  });
  expect(fieldsAtFault(results.keys).flat()).toEqual([
    'id',
    'key',
    'key',
    'key',
    'id',
    'tenant_id',
    'key',
    'role',
  ]);
  expect(fieldsAtFault(results.endpoints)).toEqual([['id']]);
});

it("counts the rows of a dry run towards the tenant's limit, and refuses a request with too many", async () => {
  const own = await imported();
  const rowsOf = (length) =>
    Array.from({ length }, () => ({ ...own.rows().endpoints[0], id: randomUUID(), events: null }));
  const { endpoints } = await run({ dry_run: true, endpoints: rowsOf(LIMITS.endpointsPerRealm) });
  expect(endpoints.slice(-2)).toMatchObject([
    { outcome: 'created' },
    { outcome: 'refused', errors: [{ message: expect.stringContaining('100 endpoints') }] },
  ]);
  await expect(run({ endpoints: rowsOf(LIMITS.importRows + 1) })).rejects.toThrow('at most 1000 rows');
});

it('warns of a missing secret, a misspelt pattern and a creation time that cannot change', async () => {
  const own = customer();
  const first = await run(own.rows({ endpoint: { secret: null, events: ['invoice.isued'] } }));
  expect(first.endpoints[0].warnings).toEqual([
    expect.stringContaining('no secret'),
    expect.stringContaining('invoice.issued'),
  ]);
  const second = await run(own.rows({ endpoint: { created_at: '2020-01-01T00:00Z' } }));
  expect(second.endpoints[0].warnings).toEqual([expect.stringContaining(LONG_AGO)]);
});

it('links a taxpayer to a partner that comes later, and refuses a chain in a dry run', async () => {
  const [taxpayer, partner, third] = [randomUUID(), randomUUID(), randomUUID()];
  const tenants = [
    { tenant_id: taxpayer, partner_id: partner },
    { tenant_id: partner, name: 'Contadores' },
  ];
  expect(outcomesOf(await run({ tenants }))).toEqual(['created', 'created']);
  expect(await service.tenants.get(taxpayer)).toMatchObject({ partner_id: partner });
  const chain = await run({ dry_run: true, tenants: [{ tenant_id: third, partner_id: taxpayer }] });
  expect(fieldsAtFault(chain.tenants)).toEqual([['partner_id']]);
});

it('links no taxpayer to an erased partner, which would bring back its key and endpoint', async () => {
  const [partner, taxpayer] = [await imported(), customer()];
  await service.eraser.erase(ADMIN, partner.tenant_id);
  const rows = taxpayer.rows({ tenant: { partner_id: partner.tenant_id } });
  expect((await run(rows)).tenants).toMatchObject([
    { outcome: 'created', warnings: [expect.stringContaining('erased')] },
  ]);
  expect(outcomesOf(await run(partner.rows()))).toEqual(Array(3).fill('left_deleted'));

  await run({ ...rows, overwrite: true });
  expect(await service.tenants.get(taxpayer.tenant_id)).toMatchObject({ partner_id: partner.tenant_id });
});

it("links taxpayers side by side with their partner's own calls", async () => {
  const partner = await imported();
  await service.database.unitOfWork(async (partnersCall) => {
    await shareAccess(partnersCall, partner.tenant_id);
    await imported({ tenant: { partner_id: partner.tenant_id } });
  });
});

it('passes over a tenant whose row is refused only as it is written, and stores those around it', async () => {
  const [first, second, third] = [customer(), customer(), customer()];
  const all = [first.rows(), second.rows({ key: { key: first.key } }), third.rows()];
  const results = await run({
    tenants: all.flatMap((rows) => rows.tenants),
    keys: all.flatMap((rows) => rows.keys),
  });
  expect(outcomesOf(results)).toEqual(['created', 'skipped', 'created', 'created', 'refused', 'created']);
  expect(await second.actions()).toEqual([]);
  expect(await first.actions()).toEqual(['key.created', 'tenant.edited']);
});

it('makes everything once when the same rows are imported twice at a time', async () => {
  const own = customer();
  const results = await Promise.all([run(own.rows()), run(own.rows())]);
  expect(results.map((each) => outcomesOf(each).join()).sort()).toEqual([
    'created,created,created',
    'unchanged,unchanged,unchanged',
  ]);
});

it("lets only the admin give an endpoint's status or creation time on its own route", async () => {
  const { tenant, endpoint } = await service.endpoint({ status: 'disabled', created_at: LONG_AGO });
  expect(endpoint).toMatchObject({ status: 'disabled', disabled_reason: 'manual', created_at: LONG_AGO });
  for (const field of [{ status: 'disabled' }, { created_at: LONG_AGO }])
    await expect(
      service.commands.create(tenant, { url: 'https://erp.test/', ...field }),
    ).rejects.toMatchObject({
      kind: 'forbidden',
    });
});
