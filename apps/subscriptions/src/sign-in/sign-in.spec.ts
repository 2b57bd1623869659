import { generateKeyPair, SignJWT } from 'jose';
import { readLogoutToken } from './logout-token';
import { personOf } from './person';

describe('a person', () => {
  const grants = ['viewer', 'support', 'admin'].map((role) => ({ value: role, role }));
  const personWith = (claims, roleClaim = 'roles') =>
    personOf({ sub: '57', ...claims }, { roleClaim, grants });

  test.each([
    ['roles', { roles: 'support' }, 'support'],
    ['roles', { roles: ['admin', 'viewer'] }, 'admin'],
    ['resource_access.aviso.roles', { resource_access: { aviso: { roles: ['viewer'] } } }, 'viewer'],
    ['https://provider.test/roles', { 'https://provider.test/roles': ['support'] }, 'support'],
    ['roles', { roles: 'Facilities admin' }, undefined],
    ['roles', { roles: { admin: false } }, undefined],
    ['roles', { groups: ['admin'] }, undefined],
  ])('whose claim %s is read from %j has the role %s', (roleClaim, claims, role) => {
    expect(personWith(claims, roleClaim).role).toBe(role);
  });

  test.each([
    [{ email: 'ana@provider.test', name: 'Ana' }, 'ana@provider.test'],
    [{ email: 'boss@provider.test', email_verified: false, preferred_username: 'ana' }, 'ana'],
    [{ email: '', name: 'Ana\nPérez' }, 'Ana\\u000aPérez'],
    [{}, '57'],
  ])('with the claims %j is named %s', (claims, name) => {
    expect(personWith(claims).name).toBe(name);
  });
});

test("only the issuer's recent logout token for this client names sessions to end", async () => {
  const [own, foreign] = [await generateKeyPair('ES256'), await generateKeyPair('ES256')];
  const events = { 'http://schemas.openid.net/event/backchannel-logout': {} };
  const iat = Math.floor(Date.now() / 1000);
  const read = async (changes, { privateKey } = own) => {
    const claims = { iss: 'issuer', aud: 'aviso', sub: '57', iat, events, ...changes };
    const token = await new SignJWT(claims).setProtectedHeader({ alg: 'ES256' }).sign(privateKey);
    const signer = { issuer: 'issuer', keys: () => own.publicKey };
    return readLogoutToken(token, signer, 'aviso').catch(({ code }) => code);
  };

  expect(await read({})).toEqual({ person_id: 'oidc:57' });
  expect(await read({ sub: undefined, sid: 'desk' })).toEqual({ issuer_session_id: 'desk' });
  const wrong = [
    { sub: undefined },
    { events: {} },
    { nonce: 'n' },
    { aud: 'crm' },
    { iss: 'x' },
    { iat: iat - 3_600 },
  ];
  for (const changes of wrong)
    expect([changes, await read(changes)]).toEqual([changes, 'unreadable_request']);
  expect(await read({}, foreign)).toBe('unreadable_request');
});
