import { readEndpointForSending } from '@aviso/directory';
import { OPTION_LIST } from '@aviso/endpoints';
import { ADMIN, invalid, newRealm, useSubscriptions } from '../../test/use-subscriptions';
import { ProfileListing } from '../panel/profile-listing';

const service = useSubscriptions();
const url = 'https://erp.test/hooks';
const HOUR_MS = 3_600_000;

const OPTIONS = {
  events: ['invoice.*'],
  description: 'Muñoz 🧾',
  retry_schedule: ['2s', '1m'],
  timeout_seconds: 5,
  ordered: true,
  filter: { emitter_id: ['emi_1', 'emi_2'], 'mh.code': 1 },
  headers: { 'X-Token': 'abc' },
  rate_limit: 10,
  max_concurrency: 2,
};

const given = (fields?) => service.endpoint(fields);

describe('options', () => {
  test('are stored, and one that an edit leaves out keeps its value', async () => {
    const { endpoint, edit, read } = await given(OPTIONS);
    expect(endpoint).toMatchObject({ ...OPTIONS, headers: { 'X-Token': '********' } });

    const edited = await edit({ description: "Muñoz's €" });

    expect(edited).toEqual({ ...endpoint, description: "Muñoz's €", version: 2 });
    expect(await read()).toEqual(edited);
  });

  test('go back to their defaults for null', async () => {
    const { edit, read } = await given(OPTIONS);

    await edit(Object.fromEntries(OPTION_LIST.map(({ name }) => [name, null])));

    expect(await read()).toMatchObject(
      Object.fromEntries(OPTION_LIST.map((option) => [option.name, option.default])),
    );
  });

  test('append nothing when they are given again', async () => {
    const { endpoint, edit, changes } = await given(OPTIONS);

    expect(await edit({ url, ...OPTIONS })).toMatchObject(endpoint);
    expect(await changes()).toHaveLength(1);
  });
});

describe('a profile', () => {
  test('must be one that the installation has', async () => {
    const { admin, edit } = await given();
    const refusal = invalid('profile', 'standard');

    await expect(service.commands.create(admin, { url, profile: 'stripe' })).rejects.toMatchObject(refusal);
    await expect(edit({ profile: 'stripe' }, admin)).rejects.toMatchObject(refusal);
  });

  test('is changed only by the admin, and only to one that fits the headers and the secret', async () => {
    const { admin, edit } = await given({ headers: { 'x-firma': 'mine' } });
    await expect(edit({ profile: 'bilteo' })).rejects.toMatchObject({ kind: 'forbidden' });
    await expect(edit({ profile: 'dte' }, admin)).rejects.toMatchObject(invalid('headers', 'x-firma'));
    expect(await edit({ profile: 'bilteo' }, admin)).toMatchObject({ profile: 'bilteo' });

    const moved = await given({ profile: 'dte', secret: 'any text' });
    await expect(moved.edit({ profile: 'standard' }, moved.admin)).rejects.toMatchObject(
      invalid('secret', 'whsec_'),
    );
  });

  test("is its tenant's default for a new endpoint, until the tenant's settings leave that out", async () => {
    const { admin } = newRealm();
    const put = (settings) => service.tenants.put(ADMIN, admin.tenantId, settings);
    const newProfile = async () => (await service.commands.create(admin, { url })).profile;

    await expect(put({ default_profile: 'dtee' })).rejects.toMatchObject(
      invalid('default_profile', 'dte, sudte'),
    );
    await put({ default_profile: 'dte', retention_days: 30 });
    expect(await newProfile()).toBe('dte');

    await put({ name: 'Acme' });
    expect(await service.tenants.get(admin.tenantId)).toMatchObject({
      id: admin.tenantId,
      name: 'Acme',
      default_profile: null,
      retention_days: null,
    });
    expect(await newProfile()).toBe('standard');
  });
});

describe('a secret', () => {
  test('has its reveals recorded, once an hour for each actor', async () => {
    const { admin, tenant, id, secret, changes } = await given();
    const reveal = async (actor) => expect(await service.secrets.reveal(actor, id)).toEqual({ secret });

    await reveal(admin);
    service.clock.advance(HOUR_MS / 2);
    await reveal(admin);
    await reveal(tenant);
    service.clock.advance(HOUR_MS);
    await reveal(admin);

    expect((await changes()).slice(1)).toMatchObject(
      ['admin', 'oauth:ana', 'admin'].map((actor) => ({ type: 'secret_revealed', actor })),
    );
  });

  test('is neither revealed nor overlapped where the profile does not allow it', async () => {
    const { tenant, id, secret } = await given({ profile: 'dte' });
    const roll = (request) => service.secrets.roll(tenant, id, request);

    await expect(service.secrets.reveal(tenant, id)).rejects.toMatchObject({ code: 'secret_not_revealable' });
    await expect(roll({ overlap_seconds: 5 })).rejects.toMatchObject(invalid('overlap_seconds'));
    expect((await roll({})).secret).not.toBe(secret);
  });

  test('cannot overlap in a profile that reveals it, if its receivers read one signature', async () => {
    const { tenant, id } = await given({ profile: 'bilteo' });

    await expect(service.secrets.roll(tenant, id, { overlap_seconds: 60 })).rejects.toMatchObject(
      invalid('overlap_seconds'),
    );
  });

  test('reaches the dispatcher beside the new one only if the latest roll asked for an overlap', async () => {
    const { tenant, id, secret } = await given();
    const previous = async () =>
      (await readEndpointForSending(service.database, tenant, id)).sealed_previous_secret;

    await service.secrets.roll(tenant, id, { overlap_seconds: 600 });
    expect(service.vault.open(await previous())).toBe(secret);
    await service.secrets.roll(tenant, id, {});
    expect(await previous()).toBeNull();
  });
});

test('endpoints are paged by age, whatever their ids, and changes by version', async () => {
  const { admin, id, edit } = await given();
  for (const id of ['zeta', 'Alpha']) await service.commands.create(admin, { url, id });
  for (const description of ['a', 'b']) await edit({ description });

  async function walk(read, cursor?) {
    const page = await read({ limit: '2', cursor });
    return [...page.data, ...(page.next_cursor ? await walk(read, page.next_cursor) : [])];
  }
  const endpoints = await walk((query) => service.queries.page(admin, query));
  const changes = await walk((query) => service.queries.changes(admin, id, query));

  expect(endpoints.map(({ id }) => id)).toEqual([id, 'zeta', 'Alpha']);
  expect(changes.map(({ version }) => version)).toEqual([1, 2, 3]);
});

describe('a profile that has been taken off offer', () => {
  const withdraw = () => jest.replaceProperty(service.profiles, 'offered', ['standard', 'sudte']);
  const notOffered = (field) => ({ faults: [{ field, message: 'must be one of standard, sudte' }] });
  afterEach(() => jest.restoreAllMocks());

  test('stays with the endpoints that have it, and is described only to their tenant', async () => {
    const { tenant, admin, id, edit } = await service.endpoint({ profile: 'dte' });
    withdraw();
    const listing = new ProfileListing(service.profiles, service.queries);
    const listed = async (actor, including?) =>
      (await listing.list(actor, { including })).data.map(({ name }) => name);

    expect(await edit({ description: 'ERP', profile: 'dte' })).toMatchObject({
      description: 'ERP',
      profile: 'dte',
    });
    expect(await service.secrets.roll(tenant, id, {})).toMatchObject({ secret: expect.any(String) });
    expect(await listed(tenant)).toEqual(['standard', 'sudte']);
    expect(await listed(tenant, 'dte')).toEqual(['standard', 'dte', 'sudte']);
    expect(await listed(newRealm().tenant, 'dte')).toEqual(['standard', 'sudte']);
    await expect(edit({ profile: 'bilteo' }, admin)).rejects.toMatchObject(notOffered('profile'));
  });

  test("cannot be chosen, and is passed over as a tenant's default", async () => {
    const { admin, tenant } = newRealm();
    const setDefault = (default_profile) =>
      service.tenants.patch(admin.caller, admin.tenantId, { default_profile });
    const create = (profile?) => service.commands.create(tenant, { url: 'https://erp.test/', profile });
    await setDefault('dte');
    withdraw();

    for (const profile of ['dte', 'unknown'])
      await expect(create(profile)).rejects.toMatchObject(notOffered('profile'));
    expect(await create()).toMatchObject({ profile: 'standard' });
    expect(await setDefault('dte')).toMatchObject({ default_profile: 'dte' });
    await expect(setDefault('bilteo')).rejects.toMatchObject(notOffered('default_profile'));
  });
});
