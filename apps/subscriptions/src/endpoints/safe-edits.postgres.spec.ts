import { readEndpointForSending } from '@aviso/directory';
import { invalid, useSubscriptions } from '../../test/use-subscriptions';
import { readIfMatch } from './if-match';

const service = useSubscriptions();
const STALE = { kind: 'stale', code: 'version_mismatch' };
const keyed = ({ caller }, route) => ({ key: 'k', asSent: 'k', route, fingerprint: 'same', caller });

describe('If-Match', () => {
  test('is read as clients and proxies write it', () => {
    expect(['"3"', ' 3', 'W/"3"', '"2", "3"', '*', undefined].map(readIfMatch)).toEqual([
      [3],
      [3],
      [3],
      [2, 3],
      undefined,
      undefined,
    ]);
    for (const header of ['', '"3', 'abc', '"-1"'])
      expect(() => readIfMatch(header)).toThrow('If-Match must');
  });

  test('lets one of two edits of the same version through, and no later roll or delete', async () => {
    const { tenant, id, endpoint, read } = await service.endpoint();
    const versions = [endpoint.version];

    const outcomes = await Promise.allSettled(
      ['a', 'b'].map((description) => service.commands.edit(tenant, id, { description }, { versions })),
    );

    expect(outcomes.filter(({ status }) => status === 'rejected')).toMatchObject([{ reason: STALE }]);
    await expect(service.secrets.roll(tenant, id, {}, undefined, versions)).rejects.toMatchObject(STALE);
    await expect(service.commands.delete(tenant, id, { versions })).rejects.toMatchObject(STALE);
    await expect(service.commands.delete(tenant, id, { versions: [3] })).rejects.toMatchObject(STALE);
    expect(await read()).toMatchObject({ version: 2 });
  });

  test('is not failed by a reveal of the secret', async () => {
    const { tenant, id, read } = await service.endpoint();
    await service.secrets.reveal(tenant, id);

    expect(await read()).toMatchObject({ version: 1 });
    expect(await service.commands.edit(tenant, id, { ordered: true }, { versions: [1] })).toMatchObject({
      version: 3,
    });
  });

  test("tells nothing of another tenant's endpoint", async () => {
    const [{ id }, { tenant }] = [await service.endpoint(), await service.endpoint()];
    await expect(service.commands.edit(tenant, id, {}, { versions: [9] })).rejects.toMatchObject({
      kind: 'not_found',
    });
  });
});

describe('a repeat with the same key', () => {
  test('of an edit gives its new secret again, and undoes no later edit', async () => {
    const { tenant, id, edit, read } = await service.endpoint({ signing: 'ed25519' });
    const save = () =>
      service.commands.edit(
        tenant,
        id,
        { signing: 'hmac', description: 'mine' },
        { keyed: keyed(tenant, 'edit'), versions: [1] },
      );
    const [first, twin] = await Promise.all([save(), save()]);
    await edit({ description: 'theirs' });

    expect(first.secret).toMatch(/^whsec_/);
    expect([twin, await save()]).toEqual([first, first]);
    expect(await read()).toMatchObject({ description: 'theirs' });
  });

  test('of a roll gives its secret again, though the version has moved', async () => {
    const { tenant, id } = await service.endpoint({ profile: 'dte' });
    const roll = () => service.secrets.roll(tenant, id, {}, keyed(tenant, 'roll'), [1]);
    expect(await roll()).toEqual(await roll());
  });

  test('of a delete succeeds, where one with no key finds nothing', async () => {
    const { tenant, id } = await service.endpoint();
    const safeguards = { keyed: keyed(tenant, 'delete'), versions: [1] };
    await service.commands.delete(tenant, id, safeguards);

    await service.commands.delete(tenant, id, safeguards);
    await expect(service.commands.delete(tenant, id)).rejects.toMatchObject({ kind: 'not_found' });
  });
});

test('text around a mask does not replace a header', async () => {
  const { tenant, id, edit } = await service.endpoint({
    headers: { Authorization: 'abc', 'X-Odd': 'a********' },
  });

  await expect(edit({ headers: { authorization: 'Bearer ********' } })).rejects.toMatchObject(
    invalid('headers', 'mask'),
  );
  await edit({ headers: { Authorization: '********', 'X-Odd': 'b********' } });

  const { sealed_headers } = await readEndpointForSending(service.database, tenant, id);
  expect(JSON.parse(service.vault.open(sealed_headers))).toEqual({
    Authorization: 'abc',
    'X-Odd': 'b********',
  });
});

test('changes can be paged newest first, and name the headers that changed', async () => {
  const { tenant, id, edit, changes } = await service.endpoint({
    headers: { Kept: 'v1', Changed: 'v2', Gone: 'v3' },
  });
  await edit({ ordered: true });
  await edit({ status: 'disabled' });
  await edit({ headers: { kept: '********', Changed: 'hunter2', New: 'hunter3' } });
  await edit({ headers: null });

  const pages = [];
  let cursor;
  do {
    const page = await service.queries.changes(tenant, id, { order: 'newest', limit: '2', cursor });
    pages.push(page.data);
    cursor = page.next_cursor;
  } while (cursor);

  expect(pages.map((page) => page.map(({ version }) => version))).toEqual([[5, 4], [3, 2], [1]]);
  expect(pages[0].map(({ changed_headers }) => changed_headers)).toEqual([
    { added: [], changed: [], removed: ['kept', 'Changed', 'New'] },
    { added: ['New'], changed: ['Changed'], removed: ['Gone'] },
  ]);
  expect(JSON.stringify(pages)).not.toContain('hunter');
  expect(await changes()).toEqual(pages.flat().reverse());
});

test('an overlap is shown for as long as it runs', async () => {
  const { tenant, id, read, changes } = await service.endpoint();
  await service.secrets.roll(tenant, id, { overlap_seconds: 3600 });

  const rolledAt = Date.parse((await changes())[1].occurred_at);
  expect((await read()).overlap_ends_at).toBe(new Date(rolledAt + 3_600_000).toISOString());
  await service.clock.advance(2 * 3_600_000);
  expect((await read()).overlap_ends_at).toBeNull();
});
