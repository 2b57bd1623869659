import type { Browser, Page } from 'puppeteer-core';
import { bodyOf, eventually, freePort, SERVICES, testWith, useInstallation } from '@aviso/harness';
import { startProxy } from '../deploy/proxy';
import { browserTest, linkFor, press, sees, useBrowser } from './browser';
import { FIREFOX, launchFirefox } from './firefox';

const env = { AVISO_PUBLIC_URL: '' };
let tlsPort: number;
beforeAll(async () => {
  tlsPort = await freePort();
  env.AVISO_PUBLIC_URL = `https://127.0.0.1:${tlsPort}`;
});
const aviso = useInstallation({ layout: [SERVICES], env });
const open = useBrowser();

const chromiumTest = browserTest === test ? testWith('caddy') : test.skip;
const firefoxTest = FIREFOX ? testWith('caddy') : test.skip;
const homeOf = ({ id }: { id: string }): string => `${env.AVISO_PUBLIC_URL}/panel/@${id}/live`;

let proxy: Awaited<ReturnType<typeof startProxy>> | undefined;
let firefox: Browser | undefined;
beforeAll(async () => {
  if (testWith('caddy') === test) proxy = await startProxy(() => aviso.processes[0], tlsPort);
});
afterAll(() => Promise.all([firefox?.close(), proxy?.stop()]));

chromiumTest('a link, a deep link and a write work behind TLS (needs chromium and caddy)', async () => {
  const { tenant } = await aviso.customer();
  const eventId = await tenant.publish();
  const { id } = await tenant.delivery(eventId, { status: 'delivered' });

  // The link is asked for at the service's own address, so only the variable can make it point at the proxy.
  const page = await open(await linkFor(tenant), { ignoreHTTPSErrors: true });
  await press(page, 'Endpoints');
  expect(page.url()).toBe(`${homeOf(tenant)}/endpoints`);

  await press(page, 'Sign out');
  await page.goto(`${homeOf(tenant)}/deliveries/${id}`);
  await page.getByLabel('API key').fill(tenant.key);
  await press(page, 'Sign in');
  await sees(page, 'Your server accepted it.');
  await press(page, 'Resend');
  await tenant.delivery(eventId, { attempt_count: 2 });
});

function shows(page: Page, text: string): Promise<unknown> {
  return eventually(async () => expect(await page.evaluate('document.body.innerText')).toContain(text));
}

firefoxTest(
  'an integrator works in two tabs of Firefox, behind TLS (needs firefox-esr and caddy)',
  async () => {
    const [tenant, receiver] = await Promise.all([aviso.tenant(), aviso.receiver()]);
    firefox = await launchFirefox();
    const [page] = await firefox.pages();
    const errors: unknown[] = [];
    page.on('pageerror', (error) => errors.push(error));

    await page.goto((await linkFor(tenant)).replace('#', '/new-endpoint#'));
    await page.locator('input[name=url]').fill(receiver.url);
    await page.keyboard.press('Enter');
    await shows(page, 'whsec_');
    const { data: endpoints } = bodyOf(await tenant.api.get('/v1/endpoints'));
    expect(endpoints).toMatchObject([{ url: receiver.url }]);

    const subject = 'DTE-01-0057';
    const { id } = await tenant.delivery(await tenant.publish({ subject }), { status: 'delivered' });
    const tab = await firefox.newPage();
    tab.on('pageerror', (error) => errors.push(error));
    await tab.setViewport({ width: 360, height: 740 });
    for (const [path, text] of [
      ['', 'Success rate'],
      [`/endpoints/${endpoints[0].id}`, 'Send a test'],
      ['/deliveries', subject],
      [`/deliveries/${id}`, 'Your server accepted it.'],
      ['/documents', subject],
    ]) {
      await tab.goto(homeOf(tenant) + path);
      await shows(tab, text);
      expect([path, await tab.evaluate('document.documentElement.scrollWidth <= innerWidth')]).toEqual([
        path,
        true,
      ]);
    }

    await tab.locator('[aria-label="Sign out"]').click();
    await shows(page, 'API key');
    expect(errors).toEqual([]);
  },
);
