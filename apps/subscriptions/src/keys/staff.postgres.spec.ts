import { Authenticator, holdStanding } from '@aviso/access';
import { eventually } from '@aviso/testbed';
import { ADMIN, newRealm, useSubscriptions } from '../../test/use-subscriptions';

const service = useSubscriptions();
let authenticator: Authenticator;
beforeAll(() => {
  authenticator = new Authenticator({ adminKey: 'admin-key' }, service.database, service.clock);
});

const FORBIDDEN = { code: 'forbidden' };
const UNKNOWN = { code: 'unauthenticated' };
const admit = (key, permission = 'tenant') => authenticator.admit(`Bearer ${key}`, permission);

/** A new key with this role, at work in the realm. */
async function staff(role, realm = newRealm().admin, fields = {}) {
  const { id, key } = await service.keys.create(ADMIN, { role, name: 'Ana', ...fields });
  return { id, key, actor: { ...realm, caller: await admit(key) } };
}

async function linkBy(maker, request = {}) {
  const { url, expires_at } = await service.links.create(maker, request, 'https://aviso.test');
  const key = url.split('#token=')[1];
  return { key, expires_at, actor: { ...maker, caller: await admit(key) } };
}

describe('support', () => {
  const OAUTH2 = { token_url: 'https://id.test/token?key=hush', client_id: 'a', client_secret: 'hush' };

  test.each([
    [{ url: 'https://erp.test/hooks?token=hush', oauth2: OAUTH2 }, 'https://erp.test/hooks'],
    [{ url: 'https://chat.test/services/hush', chat: 'slack' }, 'https://chat.test/…'],
  ])('and the links that it makes are shown no credential of %j', async (fields, url) => {
    const { admin, id, edit, read } = await service.endpoint(fields);
    const { actor } = await staff('support', admin);
    const { actor: link } = await linkBy(actor);

    for (const [each, status] of [
      [actor, 'disabled'],
      [link, 'enabled'],
    ]) {
      const answers = [await edit({ status }, each), await service.queries.get(each, id)];
      expect(answers).toMatchObject([
        { url, status },
        { url, status },
      ]);
      expect(JSON.stringify([answers, await service.queries.changes(each, id, {})])).not.toContain('hush');
    }
    expect((await read()).url).toBe(fields.url);
  });

  test.each([{ url: 'https://other.test' }, { signing: 'ed25519' }, { headers: null }, { events: [] }])(
    'may not change %j along with the status',
    async (fields) => {
      const { admin, edit, read } = await service.endpoint();
      const { actor } = await staff('support', admin);
      await expect(edit({ status: 'disabled', ...fields }, actor)).rejects.toMatchObject(FORBIDDEN);
      expect(await read()).toMatchObject({ status: 'enabled', version: 1 });
    },
  );

  test("does not get a writer's kept answer by using its idempotency key", async () => {
    const { admin, id } = await service.endpoint({ url: 'https://erp.test/hooks?token=hush' });
    const disable = (actor) =>
      service.commands.edit(
        actor,
        id,
        { status: 'disabled' },
        { keyed: { key: 'k', asSent: 'k', route: 'PATCH', fingerprint: 'same', caller: actor.caller } },
      );
    expect((await disable(admin)).url).toContain('hush');
    expect((await disable((await staff('support', admin)).actor)).url).toBe('https://erp.test/hooks');
  });
});

describe('a panel link', () => {
  test.each([
    ['viewer', 'events:read'],
    ['support', 'webhooks:write'],
  ])('of a %s cannot have %s, and neither can one that it makes', async (role, scope) => {
    const { actor } = await staff(role);
    const child = await linkBy(actor);
    const grandchild = await linkBy(child.actor);
    for (const maker of [actor, child.actor])
      await expect(linkBy(maker, { scopes: [scope] })).rejects.toMatchObject(FORBIDDEN);
    await expect(admit(grandchild.key, scope)).rejects.toMatchObject(FORBIDDEN);
    expect(grandchild.actor.caller.link.maker).toMatchObject({ name: 'Ana', role });
  });

  test('of support operates only if it was not narrowed to some scopes', async () => {
    const { actor } = await staff('support');
    const [whole, narrow] = [await linkBy(actor), await linkBy(actor, { scopes: ['webhooks:read'] })];
    await expect(admit(whole.key, 'webhooks:operate')).resolves.toMatchObject({ kind: 'tenant' });
    for (const { key } of [narrow, await linkBy(narrow.actor)])
      await expect(admit(key, 'webhooks:operate')).rejects.toMatchObject(FORBIDDEN);
  });

  test("expires no later than its maker's key, and ends with it in every tenant", async () => {
    const expires_at = new Date(service.clock.nowMs() + 600_000).toISOString();
    const { id, actor } = await staff('support', undefined, { expires_at });
    const first = await linkBy(actor);
    const links = [
      first,
      await linkBy(first.actor),
      await linkBy({ ...newRealm().admin, caller: actor.caller }),
    ];
    expect(links.map((link) => link.expires_at)).toEqual([expires_at, expires_at, expires_at]);

    await service.keys.revoke(ADMIN, id);
    for (const { key } of links) await expect(admit(key)).rejects.toMatchObject(UNKNOWN);
  });
});

test.each([
  { role: 'admin' },
  { scopes: ['events:publish'] },
  { scopes: ['webhooks:read'], tenant_id: 'acme', environment: 'live' },
])('the key %j stops working when it expires, and stays listed', async (fields) => {
  const { id, key } = await service.keys.create(ADMIN, { ...fields, expires_at: '2099-01-01T00:00:00Z' });
  const permission = fields.scopes?.[0] ?? 'admin';
  await expect(admit(key, permission)).resolves.toMatchObject({ id });

  await service.server.query(`UPDATE subscriptions.keys SET valid_until = '2020-01-01Z' WHERE id = $1`, [id]);
  await expect(admit(key, permission)).rejects.toMatchObject(UNKNOWN);
  // Making a link deletes the links and sessions that have expired.
  await linkBy(newRealm().admin);
  expect((await service.keys.page({ limit: 250 })).data).toContainEqual(
    expect.objectContaining({ id, expires_at: '2020-01-01T00:00:00.000Z' }),
  );
});

test('a request that was let in before its staff key was revoked changes nothing', async () => {
  const { admin, edit } = await service.endpoint();
  const { id, actor } = await staff('admin', admin);
  const link = await linkBy(actor);
  await service.keys.revoke(ADMIN, id);

  await expect(edit({ status: 'disabled' }, actor)).rejects.toMatchObject(UNKNOWN);
  await expect(edit({ status: 'disabled' }, link.actor)).rejects.toMatchObject(UNKNOWN);
  await expect(service.keys.create(actor.caller, { role: 'admin' })).rejects.toMatchObject(UNKNOWN);
});

test("revoking a staff key waits for a change that the key's link has under way", async () => {
  const { id, actor } = await staff('support');
  const link = await linkBy(actor);
  let revoked;
  await service.database.unitOfWork(async (unit) => {
    await holdStanding(unit, link.actor);
    revoked = service.keys.revoke(ADMIN, id);
    const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
    await eventually(async () => expect(await service.server.query(waiting)).toHaveLength(1));
  });
  await revoked;
  await expect(admit(link.key)).rejects.toMatchObject(UNKNOWN);
});

test("a staff key is slowed after a burst of 200, unlike a colleague's", async () => {
  const [busy, quiet] = [await staff('viewer'), await staff('viewer')];
  const answers = await Promise.allSettled(Array.from({ length: 200 }, () => admit(busy.key)));
  expect(answers.filter(({ status }) => status === 'rejected')).toMatchObject([
    { reason: { code: 'rate_limited' } },
  ]);
  await expect(admit(quiet.key)).resolves.toMatchObject({ kind: 'staff' });
});
