import { createHash } from 'node:crypto';
import { bodyOf, expectInvalid, expectProblem, useInstallation } from '@aviso/harness';

const aviso = useInstallation({ layout: [['subscriptions']] });

const reader = { tenant_id: 'acme', environment: 'test', scopes: ['webhooks:read'] };
const post = (body) => aviso.admin.post('/v1/keys', body);
const listWith = (key) => aviso.anonymous.withKey(key).get('/v1/endpoints');
const sha256 = (text) => createHash('sha256').update(text).digest('hex');

it('makes keys that say what they are, lists them without the key, and revokes them', async () => {
  const { key, ...listed } = bodyOf(await post({ ...reader, tenant_id: 'listed' }), 201);
  expect(key).toMatch(/^sk_test_/);
  expect(bodyOf(await post({ scopes: ['events:publish'] }), 201).key).toMatch(/^sk_publish_/);
  expect(bodyOf(await aviso.admin.get('/v1/keys?tenant_id=listed'))).toEqual({
    data: [listed],
    next_cursor: null,
  });

  bodyOf(await listWith(key));
  bodyOf(await aviso.admin.delete(`/v1/keys/${listed.id}`), 204);
  expectProblem(await listWith(key), 401);
});

it('keeps tenant keys and publisher keys apart', async () => {
  expectInvalid(await post({ ...reader, scopes: ['events:publish'] }), 'scopes');
});

it('moves a key in, as itself or as its hash, once', async () => {
  bodyOf(await post({ ...reader, key: ' old-key\n' }), 201);
  bodyOf(await post({ ...reader, key_sha256: sha256('hashed-key').toUpperCase() }), 201);
  bodyOf(await listWith('old-key'));
  bodyOf(await listWith('hashed-key'));

  expectProblem(await post({ ...reader, key_sha256: sha256('old-key') }), 409);
  expectProblem(await post({ ...reader, key: aviso.adminKey }), 409);
});

it('makes a named staff key, which says who it is and what it may do', async () => {
  const fields = { name: ' Ana Muñoz ', role: 'support', expires_at: '2099-01-01 10:00 -06:00' };
  const { key, ...listed } = bodyOf(await post(fields), 201);
  const same = {
    name: 'Ana Muñoz',
    role: 'support',
    expires_at: '2099-01-01T16:00:00.000Z',
    tenant_id: null,
  };
  expect(key).toMatch(/^sk_staff_/);
  expect(listed).toMatchObject(same);
  expect(bodyOf(await aviso.admin.get('/v1/keys?staff=true')).data).toEqual([listed]);
  expect(bodyOf(await aviso.anonymous.withKey(key).get('/v1/me'))).toMatchObject({
    ...same,
    kind: 'staff',
    id: listed.id,
    scopes: ['webhooks:read', 'events:read'],
    permissions: expect.arrayContaining(['webhooks:operate', 'staff', 'staff:operate']),
  });
  expectProblem(await listWith(key), 400);
});

it.each([
  [{ role: 'owner' }, 'role'],
  [{ role: 'viewer', scopes: ['webhooks:read'] }, 'scopes'],
  [{ role: 'viewer', tenant_id: 'acme' }, 'tenant_id'],
  [{ role: 'viewer', environment: 'test' }, 'environment'],
  [{ name: 'Ana' }, 'scopes'],
  [{ role: 'viewer', expires_at: '2099-01-01' }, 'expires_at'],
  [{ role: 'viewer', expires_at: '2020-01-01T00:00:00Z' }, 'expires_at'],
])('refuses the key %j', async (fields, field) => {
  expectInvalid(await post(fields), field);
});
