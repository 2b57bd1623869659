import { DEFAULT_OPTIONS } from '@aviso/endpoints';
import { useLedger } from '@aviso/harness/ledger';
import { isLockTimeout, unprepared } from '@aviso/postgres';
import {
  CATALOGUE_REALM,
  lockAccess,
  readBindings,
  readEndpointForSending,
  readErasures,
  readKeys,
  readRealmEndpoints,
  shareAccess,
  toEndpointForSending,
} from '.';

const ledger = useLedger();
const live = (tenantId) => ({ tenantId, environment: 'live' });
const fromNow = (minutes) => new Date(Date.now() + minutes * 60_000);

const insert = (table, row) =>
  ledger.server.query(
    `INSERT INTO subscriptions.${table} SELECT * FROM jsonb_populate_record(NULL::subscriptions.${table}, $1)`,
    [row],
  );

/** It writes only columns that the first release wrote, unless `fields` names others. */
const addEndpoint = (id, tenant_id, fields = {}) =>
  insert('endpoints', {
    id,
    tenant_id,
    environment: 'live',
    profile: 'standard',
    sealed_url: 'sealed url',
    url_without_query: 'https://erp.test/',
    events: ['a.*'],
    ordered: false,
    timeout_seconds: 15,
    sealed_secret: 'sealed secret',
    epoch: 1,
    created_at: new Date(),
    ...fields,
  });
const forSending = (id, tenantId = 'acme') => readEndpointForSending(ledger.database, live(tenantId), id);

describe('an endpoint for sending', () => {
  const { events, description, filter, ...defaults } = DEFAULT_OPTIONS;

  test('has a default for each option that its row lacks', async () => {
    await addEndpoint('old', 'acme', { rate_limit: 5 });

    expect(await forSending('old')).toEqual({
      ...defaults,
      id: 'old',
      version: null,
      tenant_id: 'acme',
      environment: 'live',
      enabled: true,
      epoch: 1,
      profile: 'standard',
      sealed_url: 'sealed url',
      url_without_query: 'https://erp.test/',
      sealed_secret: 'sealed secret',
      sealed_previous_secret: null,
      rate_limit: 5,
    });
    expect(toEndpointForSending({ more_options: null })).toEqual(defaults);
  });

  test('has the options that have no column beside those that have one', async () => {
    await addEndpoint('new', 'acme', { more_options: { colour: 'red' }, disabled_reason: 'gone' });

    expect(await forSending('new')).toMatchObject({ colour: 'red', timeout_seconds: 15, enabled: false });
  });

  test('has its previous secret only until the overlap ends', async () => {
    await addEndpoint('during', 'acme', { sealed_previous_secret: 'old', overlap_ends_at: fromNow(10) });
    await addEndpoint('after', 'acme', { sealed_previous_secret: 'old', overlap_ends_at: fromNow(-10) });

    expect(await forSending('during')).toMatchObject({ sealed_previous_secret: 'old' });
    expect(await forSending('after')).toMatchObject({ sealed_previous_secret: null });
  });

  test('is found only in its own realm', async () => {
    await addEndpoint('sandbox', 'acme', { environment: 'test' });
    await addEndpoint('foreign', 'other');

    for (const id of ['sandbox', 'foreign', 'missing']) expect(await forSending(id)).toBeUndefined();
  });
});

test("matching gets each realm's enabled endpoints and revision, in the order asked for", async () => {
  await addEndpoint('on', 'matched', { filter: { a: 1 }, ordered: true });
  await addEndpoint('off', 'matched', { disabled_reason: 'manual' });
  await addEndpoint('elsewhere', 'matched', { environment: 'test' });
  await insert('revisions', { tenant_id: 'matched', environment: 'live', revision: 7 });

  expect(await readRealmEndpoints(ledger.database, [live('unknown'), live('matched')])).toEqual([
    { revision: 0, endpoints: [], partnerId: null },
    {
      revision: 7,
      endpoints: [{ id: 'on', patterns: ['a.*'], filter: { a: 1 }, ordered: true }],
      partnerId: null,
    },
  ]);
});

test("only binding schemas are read, with the catalogue's revision", async () => {
  expect(await readBindings(ledger.database)).toEqual({ revision: 0, bindings: [] });
  await insert('event_types', { id: 'a.bound', binding_schema: '{}' });
  await insert('event_types', { id: 'a.free' });
  const { tenantId: tenant_id, environment } = CATALOGUE_REALM;
  await insert('revisions', { tenant_id, environment, revision: 3 });

  expect(await readBindings(ledger.database)).toEqual({
    revision: 3,
    bindings: [{ type: 'a.bound', schema: '{}' }],
  });
  expect(await readBindings(ledger.database, 3)).toEqual({ revision: 3, bindings: null });
});

test('a key is found by its hash until it expires', async () => {
  const expiries = { lasting: null, current: fromNow(10), expired: fromNow(-10), unasked: null };
  for (const [id, expires_at] of Object.entries(expiries))
    await insert('keys', { id, key_sha256: `#${id}`, scopes: [], created_at: new Date(), expires_at });

  const keys = await readKeys(ledger.database, ['#lasting', '#current', '#expired', '#unknown']);

  expect(keys.map(({ id }) => id).sort()).toEqual(['current', 'lasting']);
});

test('an erasure is found by the id of its tenant, and says whether the tenant has settings again', async () => {
  const erasedAt = fromNow(-10);
  await ledger.server.query(
    `INSERT INTO subscriptions.erasures VALUES (sha256('gone'), $1), (sha256('back'), $1)`,
    [erasedAt],
  );
  await ledger.server.query(`INSERT INTO subscriptions.tenants (id) VALUES ('back')`);

  const erasures = await readErasures(ledger.database, ['gone', 'back', 'never']);

  expect(erasures.sort((one, other) => one.tenantId.localeCompare(other.tenantId))).toEqual([
    { tenantId: 'back', erasedAt, isRestored: true },
    { tenantId: 'gone', erasedAt, isRestored: false },
  ]);
});

test("shared access keeps out only a transaction that would end that tenant's credentials", async () => {
  const mustWait = (lock, tenantId) =>
    ledger.database
      .transaction(async (session) => {
        await session.run(unprepared('SET LOCAL lock_timeout = 10'));
        await lock(session, tenantId);
        return false;
      })
      .catch(isLockTimeout);

  await ledger.database.transaction(async (session) => {
    await shareAccess(session, 'acme');
    expect(await mustWait(lockAccess, 'acme')).toBe(true);
    expect(await mustWait(shareAccess, 'acme')).toBe(false);
    expect(await mustWait(lockAccess, 'other')).toBe(false);
  });
});
