import type { Page } from 'playwright-core';
import { bodyOf, eventually, Grpc, type Installation, run, uniqueName } from '@aviso/harness';
import { barriersOf, browserTest, press, sees, type useBrowser } from '../panel/browser';
import type { TestIssuer } from './issuer';

/** The cases of `staff.spec.ts` that need the issuer. It is down before the first and after the last. */
export function issuerCases(
  aviso: Installation,
  issuer: TestIssuer,
  open: ReturnType<typeof useBrowser>,
): void {
  const begin = async () => bodyOf(await aviso.anonymous.post('/panel/sign-in/begin'));
  const finish = (ticket, query) => aviso.anonymous.post('/panel/sign-in/finish', { ticket, query });
  const statusWith = async (key) => (await aviso.anonymous.withKey(key).get('/v1/me')).status;
  const sessions = async () => bodyOf(await aviso.admin.get('/v1/sessions?limit=250')).data;
  const entriesAbout = (target) =>
    aviso.database.query('SELECT action, actor_id FROM audit.entries WHERE target = $1 ORDER BY id', [
      target,
    ]);

  async function signIn(user: string) {
    const { url, ticket } = await begin();
    const { query, signOut } = await issuer.signIn(url, user);
    const { token } = bodyOf(await finish(ticket, query), 201);
    const { id } = (await sessions()).at(-1);
    return { id, token, api: aviso.anonymous.withKey(token), signOutAtIssuer: signOut };
  }

  afterAll(() => issuer.stop());

  test('Aviso starts while the issuer is down, says so, and uses it once it is up', async () => {
    expect(await aviso.anonymous.post('/panel/sign-in/begin')).toMatchObject({
      status: 503,
      body: { code: 'issuer_unavailable' },
    });
    await issuer.start(aviso.process('subscriptions').url);
    expect(Object.fromEntries(new URL((await begin()).url).searchParams)).toMatchObject({
      response_type: 'code',
      code_challenge_method: 'S256',
      nonce: expect.any(String),
    });
  });

  test('the claim gives the highest role that it is mapped to, and no table or log holds the token', async () => {
    const [ana, beto] = [await signIn('ana'), await signIn('beto')];
    const me = bodyOf(await ana.api.get('/v1/me'));
    expect(me).toMatchObject({ kind: 'staff', id: 'oidc:ana', name: 'ana@provider.test', role: 'support' });
    expect((Date.parse(me.expires_at) - Date.now()) / 3_600_000).toBeCloseTo(8, 1);
    expect((await ana.api.get('/v1/sessions')).status).toBe(403);
    expect(bodyOf(await beto.api.get('/v1/sessions')).data).toMatchObject([
      { person_id: 'oidc:ana', role: 'support' },
      { person_id: 'oidc:beto', role: 'admin' },
    ]);
    expect((await aviso.database.dump()) + aviso.processes[0].output.join()).not.toContain(ana.token);
  });

  test('a value that is not mapped gives no role, even if it reads "admin"', async () => {
    const { url, ticket } = await begin();
    const answer = await finish(ticket, (await issuer.signIn(url, 'dario')).query);
    expect(answer).toMatchObject({ status: 403, body: { code: 'no_role' } });
    expect(
      await aviso.database.query(
        "SELECT action, actor_name FROM audit.entries WHERE actor_id = 'oidc:dario'",
      ),
    ).toEqual([{ action: 'session.refused', actor_name: 'dario@provider.test' }]);
  });

  test('a code works once, and only with the ticket of the tab that asked for it', async () => {
    const [own, other] = [await begin(), await begin()];
    const { query } = await issuer.signIn(own.url, 'carla');
    const stateOf = ({ url }) => new URL(url).searchParams.get('state');
    const codeOf = async (...given: [string, string]) => (await finish(...given)).body.code;

    expect([
      await codeOf(undefined, query),
      await codeOf(own.ticket.slice(0, -4), query),
      await codeOf(other.ticket, query),
      // With the other tab's state, only PKCE stands in the way.
      await codeOf(other.ticket, query.replace(stateOf(own), stateOf(other))),
    ]).toEqual(Array(4).fill('sign_in_stale'));
    expect((await finish(own.ticket, query)).status).toBe(201);
    expect(await codeOf(own.ticket, query)).toBe('sign_in_stale');
    expect(await codeOf(other.ticket, (await issuer.signIn(other.url, 'nobody')).query)).toBe(
      'sign_in_denied',
    );
  });

  test('a session ends when it expires, and with its links when an admin revokes it', async () => {
    const [expiring, revoked] = [await signIn('ana'), await signIn('ana')];
    const visiting = revoked.api.with({ 'aviso-tenant': 'acme', 'aviso-environment': 'live' });
    const [, link] = bodyOf(await visiting.post('/v1/panel-links'), 201).url.split('#token=');
    const statuses = () => Promise.all([expiring.token, revoked.token, link].map(statusWith));
    expect(await statuses()).toEqual([200, 200, 200]);

    await aviso.database.query('UPDATE subscriptions.keys SET expires_at = now() WHERE id = $1', [
      expiring.id,
    ]);
    const env = { AVISO_URL: aviso.process('subscriptions').url, AVISO_KEY: aviso.adminKey };
    expect(await run(['sessions', 'revoke', revoked.id], env)).toMatchObject({ code: 0 });
    expect(await statuses()).toEqual([401, 401, 401]);
    expect(JSON.stringify(await sessions())).not.toMatch(new RegExp(`${expiring.id}|${revoked.id}`));
    expect(await entriesAbout(revoked.id)).toEqual([
      { action: 'session.started', actor_id: 'oidc:ana' },
      { action: 'session.revoked', actor_id: 'admin' },
    ]);
  });

  test("signing out at the issuer ends that browser's session, and no other", async () => {
    const [desk, laptop] = [await signIn('carla'), await signIn('carla')];
    await desk.signOutAtIssuer();
    expect([await statusWith(desk.token), await statusWith(laptop.token)]).toEqual([401, 200]);
    expect((await entriesAbout(desk.id)).at(-1)).toEqual({ action: 'session.revoked', actor_id: 'issuer' });
  });

  browserTest(
    'in a browser, a deep link survives a refusal and a sign-in, and signing out revokes',
    async () => {
      const address = `${aviso.process('subscriptions').url}/panel/@acme/live/deliveries?status=failed`;
      const page = await open(address, { locale: 'es-SV', viewport: { width: 360, height: 740 } }, [
        issuer.url,
      ]);
      const enterAs = async (user: string, at: Page = page) => {
        await at.getByLabel('User').fill(user);
        await at.keyboard.press('Enter');
      };
      await press(page, 'Entrar como personal');
      await enterAs('dario');
      await sees(page, 'Entraste como dario@provider.test, que no tiene ningún rol aquí.');
      expect(await barriersOf(page)).toEqual([]);
      await press(page, 'Usar otra cuenta');
      await enterAs('beto');
      await sees(page, 'beto@provider.test');
      expect(page.url()).toBe(address);
      const { id } = (await sessions()).at(-1);

      const ana = await signIn('ana');
      const tab = await page.context().newPage();
      await tab.goto(new URL('/panel/staff-keys', address).href);
      await press(tab, 'Terminar sesión: ana@provider.test');
      await press(tab, 'Terminar sesión');
      await eventually(async () => expect(await statusWith(ana.token)).toBe(401));

      await press(tab, 'Cerrar sesión');
      await sees(page, 'Entrar como personal');
      await eventually(async () =>
        expect((await entriesAbout(id)).at(-1)).toEqual({ action: 'session.ended', actor_id: 'oidc:beto' }),
      );
    },
  );

  test("the provider's own key acts for its tenant, until it is revoked or the tenant is erased", async () => {
    const tenant = uniqueName('vouched');
    const [key, other] = [
      await issuer.issueKey(tenant, 'webhooks:read'),
      await issuer.issueKey(tenant, 'webhooks:read'),
    ];
    const api = aviso.anonymous.withKey(key);
    expect(bodyOf(await api.get('/v1/me'))).toMatchObject({
      id: 'vouched:erp',
      tenant_id: tenant,
      environment: 'live',
      scopes: ['webhooks:read'],
    });
    expect([(await api.get('/v1/deliveries')).status, (await api.get('/v1/keys')).status]).toEqual([
      200, 403,
    ]);
    expect(await statusWith('made-up')).toBe(401);

    await issuer.revokeKey(key);
    await eventually(async () => expect(await statusWith(key)).toBe(401));
    expect(await statusWith(other)).toBe(200);
    await aviso.admin.delete(`/v1/tenants/${tenant}`);
    expect(await statusWith(other)).toBe(401);
  });

  test("the issuer's outage gives the provider's keys a 503, and leaves sessions and Aviso's keys alone", async () => {
    const [key, ana, tenant] = [
      await issuer.issueKey('acme', 'webhooks:read'),
      await signIn('ana'),
      await aviso.tenant(),
    ];
    await issuer.stop();
    expect(await aviso.anonymous.withKey(key).get('/v1/endpoints')).toMatchObject({
      status: 503,
      headers: { 'retry-after': '1' },
      body: { code: 'introspection_unavailable' },
    });
    expect(await Grpc.as(aviso, key).call('EndpointService/ListEndpoints', {})).toMatchObject({
      status: 'UNAVAILABLE',
    });
    expect([await statusWith(ana.token), await statusWith(tenant.key)]).toEqual([200, 200]);
    await ana.api.post('/panel/sign-out');
    expect(await statusWith(ana.token)).toBe(401);
  });
}
