import { Authenticator, holdStanding } from '@aviso/access';
import { eventually } from '@aviso/testbed';
import { ADMIN, newRealm, useSubscriptions } from '../../test/use-subscriptions';
import { StaffSessions } from '../sign-in/staff-sessions';

const service = useSubscriptions();
let authenticator: Authenticator;
let sessions: StaffSessions;
beforeAll(() => {
  authenticator = new Authenticator({ adminKey: 'admin-key' }, service.database, service.clock);
  sessions = new StaffSessions(service.database, service.clock);
});

const FORBIDDEN = { code: 'forbidden' };
const UNKNOWN = { code: 'unauthenticated' };
const admit = (key, permission = 'tenant') => authenticator.admit(`Bearer ${key}`, permission);

/** A new key with this role, at work in the realm. */
async function staff(role, realm = newRealm().admin, fields = {}) {
  const { id, key } = await service.keys.create(ADMIN, { role, name: 'Ana', ...fields });
  return { id, key, actor: { ...realm, caller: await admit(key) } };
}

/** A new session of an admin, at work in a realm of its own. */
async function session(lifeMs = 3_600_000) {
  const key = await sessions.start({ id: 'oidc:ana', name: 'Ana', role: 'admin' }, lifeMs);
  const caller = await admit(key);
  return { id: caller.keyId, key, actor: { ...newRealm().admin, caller } };
}

const WAITING = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
const untilWaiting = (count) =>
  eventually(async () => expect(await service.server.query(WAITING)).toHaveLength(count));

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

describe('a request that was let in before its staff key was revoked', () => {
  let scene;
  beforeAll(async () => {
    const { admin, edit } = await service.endpoint();
    const { id, actor } = await staff('admin', admin);
    const link = await linkBy(actor);
    const others = {
      key: await staff('viewer'),
      session: await session(),
      link: await linkBy(admin),
    };
    await service.keys.revoke(ADMIN, id);
    scene = { ...actor, actor, edit, link, others };
  });

  test.each([
    ['edit an endpoint', ({ edit, actor }) => edit({ status: 'disabled' }, actor)],
    ['edit one through its link', ({ edit, link }) => edit({ status: 'disabled' }, link.actor)],
    ['make a key', ({ caller }) => service.keys.create(caller, { role: 'admin' })],
    ['revoke a key', ({ caller, others }) => service.keys.revoke(caller, others.key.id)],
    ['revoke a session', ({ caller, others }) => sessions.revoke(caller, others.session.id)],
    ['revoke a link', ({ actor, others }) => service.links.revoke(actor, others.link.actor.caller.link.id)],
    ['edit a tenant', ({ caller, tenantId }) => service.tenants.patch(caller, tenantId, { name: 'Sol' })],
    ['erase a tenant', ({ caller, tenantId }) => service.eraser.erase(caller, tenantId)],
    ['save an event type', ({ caller }) => service.catalogue.put(caller, 'sale.made', {})],
    ['delete one', ({ caller }) => service.catalogue.delete(caller, 'sale.made')],
  ])('cannot %s', (_what, request) => expect(request(scene)).rejects.toMatchObject(UNKNOWN));
});

describe.each([
  ['staff key', () => staff('admin'), (caller, id) => service.keys.revoke(caller, id)],
  ['session', () => session(), (caller, id) => sessions.revoke(caller, id)],
])('revoking a %s', (_kind, make, revoke) => {
  test('waits for a change that its link has under way, and later changes cannot keep it waiting', async () => {
    const { id, actor } = await make();
    const link = await linkBy(actor);
    let revoked, later;
    await service.database.unitOfWork(async (unit) => {
      await holdStanding(unit, link.actor);
      revoked = revoke(ADMIN, id);
      await untilWaiting(1);
      later = service.keys.create(actor.caller, { role: 'admin' }).catch((refusal) => refusal);
      await untilWaiting(2);
    });
    await revoked;
    expect(await later).toMatchObject(UNKNOWN);
    await expect(admit(link.key)).rejects.toMatchObject(UNKNOWN);
  });

  test('of an admin who revokes the revoker at once leaves one of them, who can revoke its own', async () => {
    const pair = [await make(), await make()];
    let outcomes;
    await service.database.unitOfWork(async (unit) => {
      for (const { actor } of pair) await holdStanding(unit, actor);
      outcomes = Promise.allSettled(pair.map(({ actor }, at) => revoke(actor.caller, pair[1 - at].id)));
      await untilWaiting(2);
    });
    const reasons = (await outcomes).map(({ reason }) => reason);
    expect(reasons.filter(Boolean)).toMatchObject([UNKNOWN]);

    const { id, key, actor } = pair[reasons.indexOf(undefined)];
    await revoke(actor.caller, id);
    await expect(admit(key)).rejects.toMatchObject(UNKNOWN);
  });
});

test("the issuer ends all of a person's sessions, and nobody else's", async () => {
  const start = (id) => sessions.start({ id, name: id, role: 'viewer' }, 3_600_000);
  const [first, second, others] = [
    await start('oidc:eva'),
    await start('oidc:eva'),
    await start('oidc:luis'),
  ];
  for (const person_id of ['oidc:eva', 'oidc:nobody']) await sessions.endForIssuer({ person_id });
  for (const key of [first, second]) await expect(admit(key)).rejects.toMatchObject(UNKNOWN);
  await expect(admit(others)).resolves.toMatchObject({ id: 'oidc:luis' });
});

test('nobody waits to sign in or make a link while a frozen process holds an expired session', async () => {
  const { id } = await session();
  await service.server.query(`UPDATE subscriptions.keys SET expires_at = '2020-01-01Z' WHERE id = $1`, [id]);
  await service.database.unitOfWork(async ({ manager }) => {
    await manager.query('SELECT FROM subscriptions.keys WHERE id = $1 FOR UPDATE', [id]);
    const { actor } = await linkBy((await session()).actor);
    expect(actor.caller.link.maker.id).toBe('oidc:ana');
  });
  await session();
  expect(await service.server.query('SELECT FROM subscriptions.keys WHERE id = $1', [id])).toEqual([]);
});

test("a staff key is slowed after a burst of 200, unlike a colleague's", async () => {
  const [busy, quiet] = [await staff('viewer'), await staff('viewer')];
  const answers = await Promise.allSettled(Array.from({ length: 200 }, () => admit(busy.key)));
  expect(answers.filter(({ status }) => status === 'rejected')).toMatchObject([
    { reason: { code: 'rate_limited' } },
  ]);
  await expect(admit(quiet.key)).resolves.toMatchObject({ kind: 'staff' });
});
