import { bodyOf, freePort, SERVICES, testWith, useInstallation } from '@aviso/harness';
import { startProxy } from '../deploy/proxy';
import { barriersOf, BROWSERS, linkFor, press, sees, useBrowser } from './browser';

const env = { AVISO_PUBLIC_URL: '' };
let tlsPort: number;
beforeAll(async () => {
  tlsPort = await freePort();
  env.AVISO_PUBLIC_URL = `https://127.0.0.1:${tlsPort}`;
});
const aviso = useInstallation({ layout: [SERVICES], env });

describe.each(Object.entries(BROWSERS))('in %s', (name, browser) => {
  const open = useBrowser(browser);
  const walk = browser.program ? testWith('caddy') : test.skip;
  let proxy: Awaited<ReturnType<typeof startProxy>> | undefined;
  afterEach(() => proxy?.stop());

  walk(`a link, a write and a deep link work behind a TLS proxy (needs ${name} and caddy)`, async () => {
    proxy = await startProxy(() => aviso.processes[0], tlsPort);
    const [tenant, receiver] = await Promise.all([aviso.tenant(), aviso.receiver()]);
    const home = `${env.AVISO_PUBLIC_URL}/panel/@${tenant.id}/live`;

    // The link is asked for at the service's own address, so only the variable can make it point at the proxy.
    const page = await open(await linkFor(tenant), { ignoreHTTPSErrors: true });
    await press(page, 'Endpoints');
    expect(page.url()).toBe(`${home}/endpoints`);
    await press(page, 'Add an endpoint');
    await page.getByLabel('URL').fill(receiver.url);
    await press(page, 'Save');
    await page.getByRole('dialog').getByText('whsec_').waitFor();
    expect(bodyOf(await tenant.api.get('/v1/endpoints')).data).toMatchObject([{ url: receiver.url }]);

    const { id } = await tenant.delivery(await tenant.publish(), { status: 'delivered' });
    const tab = await page.context().newPage();
    await tab.goto(`${home}/deliveries/${id}`);
    await sees(tab, 'Your server accepted it.');
    expect(await barriersOf(tab)).toEqual([]);

    await press(tab, 'Sign out');
    await page.getByLabel('API key').waitFor();
    await tab.goto(`${home}/deliveries/${id}`);
    await tab.getByLabel('API key').fill(tenant.key);
    await press(tab, 'Sign in');
    await press(tab, 'Resend');
    await tenant.delivery(bodyOf(await tenant.api.get(`/v1/deliveries/${id}`)).event_id, {
      attempt_count: 2,
    });
  });
});
