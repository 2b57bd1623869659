import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Frame, Page } from 'playwright-core';
import { allDelivered, bodyOf, eventually, type useInstallation } from '@aviso/harness';
import { barriersOf, browserTest, linkFor, press, sees, type useBrowser } from '../panel/browser';

/** The provider's own site, which frames the URLs in its query. Call it before `useInstallation`, with that one's `env`. */
export function useProviderSite(env: Record<string, string>) {
  const server = createServer((request, response) => {
    const links = new URLSearchParams(request.url.slice(1)).getAll('frame');
    const sandbox =
      'allow-scripts allow-same-origin allow-forms allow-modals allow-downloads allow-top-navigation-by-user-activation';
    const frames = links.map(
      (link) => `<iframe src="${link}" sandbox="${sandbox}" width="900" height="700"></iframe>`,
    );
    response.setHeader('content-type', 'text/html');
    response.end(`<script>heard = []; onmessage = ({ data }) => heard.push(data)</script>${frames.join('')}`);
  });
  const urlOf = (host: string, ...links: string[]): string =>
    `http://${host}:${(server.address() as AddressInfo).port}/?${new URLSearchParams(links.map((link) => ['frame', link]))}`;

  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    env.AVISO_PANEL_FRAME_ANCESTORS = new URL(urlOf('provider.localhost')).origin;
    env.AVISO_OFFERED_PROFILES = 'standard,sudte';
  });
  afterAll(() => void server.close().closeAllConnections());
  return urlOf;
}

export function embeddingCases(
  aviso: ReturnType<typeof useInstallation>,
  open: ReturnType<typeof useBrowser>,
  siteUrl: ReturnType<typeof useProviderSite>,
): void {
  test('a tenant meets no trace of the dialects that are not on offer', async () => {
    const { api } = await aviso.tenant();
    const url = 'http://127.0.0.1:9/';
    const missing = bodyOf(await api.get('/v1/nothing'), 404);

    for (const path of ['/api/v1/dte/webhooks', '/api/v1/dte/documentos', '/api/v1/webhook-endpoints'])
      for (const caller of [api, aviso.anonymous])
        expect(bodyOf(await caller.get(path), 404)).toEqual(missing);
    expect(bodyOf(await api.post('/v1/webhook-endpoints', { url }), 201).profile).toBe('sudte');
    const answers = await Promise.all([
      ...[
        '/v1/profiles?including=dte',
        '/v1/event-types',
        '/v1/event-types?catalogue=x',
        '/openapi.json',
        '/docs/swagger-ui-init.js',
      ].map((path) => api.get(path)),
      api.post('/v1/endpoints', { url, profile: 'dte' }),
      api.post('/v1/endpoints/preview', { profile: 'bilteo' }),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 422, 200, 200, 422, 422]);
    for (const { text } of answers) {
      expect(text).toContain('sudte');
      expect(text.match(/.{0,30}([bB]ilteo|\bdte\b).{0,30}/)).toBeNull();
    }
  });

  test('a link has a user, a locale and a way back, and a link that it makes is for the same user', async () => {
    const tenant = await aviso.tenant();
    const holderOf = async (api, fields) =>
      aviso.anonymous.withKey(bodyOf(await api.post('/v1/panel-links', fields), 201).url.split('#token=')[1]);
    const first = await holderOf(tenant.api, {
      user: ' Ana Peña ',
      locale: 'ES_sv',
      return_url: 'https://App.example.com/año',
    });
    const second = await holderOf(first, { locale: 'en' });

    const shown = { name: 'Ana Peña', return_url: 'https://app.example.com/a%C3%B1o' };
    expect(bodyOf(await first.get('/v1/me'))).toMatchObject({ ...shown, locale: 'es-SV' });
    expect(bodyOf(await second.get('/v1/me'))).toMatchObject({ ...shown, locale: 'en' });
    for (const [api, field, value] of [
      [first, 'user', 'Luis'],
      [tenant.api, 'user', 'Ana\nLuis'],
      [tenant.api, 'locale', 'fr'],
      [tenant.api, 'return_url', 'javascript:void 0'],
      [tenant.api, 'return_url', '/settings'],
      [tenant.api, 'return_url', 'https://app.example.com@other.example/'],
    ])
      expect(bodyOf(await api.post('/v1/panel-links', { [field]: value }), 422).errors).toMatchObject([
        { field },
      ]);
  });

  browserTest(
    "the panel works inside the provider's site, with third-party cookies blocked, and in no other",
    async () => {
      const { tenant } = await aviso.customer({ description: 'ERP central' });
      await tenant.publish({ subject: 'FAC-77' });
      await allDelivered(tenant, 1);
      const return_url = siteUrl('provider.localhost');
      const fields = { user: 'Ana Peña', locale: 'es', return_url };
      const link = bodyOf(await tenant.api.post('/v1/panel-links', fields), 201);
      const page = await (await open(`${aviso.processes[0].url}/panel/logo`)).context().newPage();
      const errors = [];
      page.on('pageerror', (error) => errors.push(error.message));

      await page.goto(siteUrl('other.localhost', link.url));
      expect(page.frames()[1].url()).toMatch(/^chrome-error:/);

      await page.goto(siteUrl('provider.localhost', link.url));
      const frame = page.frames()[1] as Frame & Page;
      const reload = () => Promise.all([frame.waitForNavigation(), frame.evaluate('location.reload()')]);
      await sees(frame, 'Ana Peña');
      await expect(frame.evaluate('sessionStorage.length')).rejects.toThrow('SecurityError');
      await press(frame, 'Documentos');
      await press(frame, 'FAC-77');
      await press(frame, 'Copiar');
      await sees(frame, 'Seleccionado');
      expect(await barriersOf(frame)).toEqual([]);

      // A reload of the frame alone keeps the link, the page, and the reader's own choice of language.
      await press(frame, 'English');
      await reload();
      await sees(frame, 'Current state');

      await press(frame, 'Endpoints');
      bodyOf(
        await aviso.admin
          .with({ 'aviso-tenant': tenant.id, 'aviso-environment': 'live' })
          .delete(`/v1/panel-links/${link.id}`),
        204,
      );
      await reload();
      await sees(frame, 'Your session has ended');
      await eventually(async () =>
        expect(await page.evaluate('heard')).toContainEqual({ type: 'aviso:link-ended', page: '/endpoints' }),
      );
      const renewed = (await linkFor(tenant, fields)).replace('#', '/endpoints#');
      await page.evaluate(`document.querySelector('iframe').src = ${JSON.stringify(renewed)}`);
      await sees(frame, 'ERP central');

      await press(frame, 'Volver a provider.localhost');
      await page.waitForURL(return_url);
      expect(errors).toEqual([]);
    },
  );
}
