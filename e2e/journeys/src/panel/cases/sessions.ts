import type { Page, Route } from 'playwright-core';
import { allDelivered, bodyOf, eventually, publishMany } from '@aviso/harness';
import { barriersOf, browserTest, linkFor, press, sees } from '../browser';
import type { Stage } from './stage';

const NAME = 'Distribuidora Centroamericana Ibáñez, S.A. de C.V.';
const PHONE = { locale: 'es-SV', colorScheme: 'dark', viewport: { width: 360, height: 740 } } as const;

const bannerOf = (page: Page): Promise<string> => page.getByRole('banner').innerText();

async function tabBeside(page: Page, url: string): Promise<Page> {
  const tab = await page.context().newPage();
  await tab.goto(url);
  return tab;
}

async function enter(page: Page, key: string): Promise<void> {
  await page.locator('input[name=key]').fill(key);
  await page.keyboard.press('Enter');
}

export function sessionCases({ aviso, open, panel, signIn }: Stage): void {
  browserTest("the admin sees each tenant only at that tenant's address, and can leave", async () => {
    const [first, second] = await Promise.all(
      ['First ERP', 'Second ERP'].map((description) => aviso.customer({ description })),
    );
    bodyOf(await aviso.admin.put(`/v1/tenants/${first.tenant.id}`, { name: NAME }));
    const page = await signIn(aviso.adminKey, '/endpoints', PHONE);

    async function visit(tenantId: string): Promise<void> {
      await page.getByRole('searchbox').fill(tenantId);
      await page.keyboard.press('Enter');
      await page.locator('tr', { hasText: tenantId }).getByText('Producción').click();
    }

    await sees(page, 'Elige en qué cliente y entorno abrir');
    await visit(first.tenant.id);
    await sees(page, 'First ERP');
    expect(page.url()).toBe(panel(`/@${first.tenant.id}/live/endpoints`));
    await sees(page, NAME);
    const isWhole = await page
      .locator('.tenant')
      .evaluate((name) => name.scrollWidth <= name.clientWidth && name.scrollHeight <= name.clientHeight + 1);
    expect(isWhole).toBe(true);
    expect(await barriersOf(page)).toEqual([]);

    await press(page, 'Dejar cliente');
    await sees(page, 'Administración');
    await visit(second.tenant.id);
    await sees(page, 'Ver pruebas');
    await press(page, 'Endpoints');
    await sees(page, 'Second ERP');
    await page.goBack();
    await page.goBack();
    await page.goBack();
    await sees(page, 'First ERP');
    expect(await page.locator('body').innerText()).not.toContain('Second ERP');

    await press(page, 'Ver pruebas');
    await sees(page, 'Ver producción');
    expect(page.url()).toBe(panel(`/@${first.tenant.id}/test`));
  });

  browserTest('each tab keeps to the realm in its address, and signing out ends them all', async () => {
    const { tenant: live } = await aviso.customer({ description: 'Live ERP' });
    const test = await aviso.tenant({ id: live.id, environment: 'test' });
    const { id } = await live.delivery(await live.publish());
    const deepLink = panel(`/@${live.id}/live/deliveries/${id}`);

    const testTab = await open(await linkFor(test));
    const href = await testTab
      .getByRole('link', { name: 'Endpoints', exact: true })
      .first()
      .getAttribute('href');
    const keyTab = await tabBeside(testTab, deepLink);
    await enter(keyTab, test.key);
    await sees(keyTab, `belongs to ${live.id} (Live), but your key or link is for ${live.id} (Test)`);
    await press(keyTab, 'Use another key');
    await enter(keyTab, live.key);
    await sees(keyTab, 'Your server accepted it.');

    const liveTab = await tabBeside(testTab, await linkFor(live));
    expect(await bannerOf(liveTab)).toMatch(/^Live/);
    const newTab = await tabBeside(testTab, new URL(href as string, panel()).href);
    await sees(newTab, 'No endpoints yet.');
    expect(await bannerOf(newTab)).toMatch(/^Test/);

    // This tab is away from the panel, so it hears nothing of the sign-out.
    await newTab.goto(panel('/brand.json'));
    await press(liveTab, 'Sign out');
    await newTab.goBack();
    for (const tab of [testTab, keyTab, liveTab, newTab]) await tab.getByLabel('API key').waitFor();
    expect([liveTab.url(), keyTab.url()]).toEqual([panel(), deepLink]);
  });

  browserTest('an outage offers a retry at load, and marks what was read before it as old', async () => {
    const { tenant, endpoint } = await aviso.customer({ description: 'ERP' });
    const page = await open(panel('/endpoints'));
    await page.clock.install();
    const badGateway = { status: 504, contentType: 'text/html', body: '<h1>Gateway Timeout</h1>' };
    const unavailable = { status: 503, json: { code: 'unavailable' } };

    await page.route('**/v1/me', (route) => route.fulfill(unavailable));
    await enter(page, tenant.key);
    await sees(page, 'The panel cannot load');
    await page.unroute('**/v1/me');
    await press(page, 'Try again');
    await sees(page, 'ERP');

    bodyOf(await aviso.admin.put(`/v1/tenants/${tenant.id}`, { name: NAME }));
    bodyOf(await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, { description: 'Renamed' }));
    await page.clock.fastForward('01:00');
    await sees(page, NAME);
    await sees(page, 'Renamed');

    await page.route('**/v1/endpoints?*', (route) => route.fulfill(badGateway));
    await page.clock.fastForward('00:10');
    await sees(page, 'Out of date: last read on');
    await sees(page, 'Renamed');
    await page.unroute('**/v1/endpoints?*');
    await press(page, 'Refresh');
    await eventually(async () => expect(await bannerOf(page)).not.toContain('Out of date'));
  });

  browserTest("a list of two pages follows the clock, and another tab's write", async () => {
    const { tenant } = await aviso.customer();
    const [eventId] = await publishMany(tenant, 26);
    await allDelivered(tenant, 26);
    const { id } = await tenant.delivery(eventId);
    const writer = await open(await linkFor(tenant));
    await press(writer, 'Deliveries');
    await writer.clock.install();
    const page = await tabBeside(writer, writer.url());
    await writer.goto(panel(`/deliveries/${id}`));
    const hasRows = (count: number): Promise<void> =>
      eventually(async () => expect(await page.locator('tbody tr').count()).toBe(count));

    await press(page, 'Show more');
    await hasRows(26);
    await tenant.delivery(await tenant.publish());
    // From its next poll on, this tab sets no timer that could do the other tab's work.
    await page.evaluate('void (window.setInterval = () => 0)');
    await page.clock.fastForward('00:20');
    await hasRows(27);

    await tenant.delivery(await tenant.publish());
    await press(writer, 'Resend');
    await hasRows(28);
  });

  browserTest('no number of Escapes closes a dialog whose write is out', async () => {
    const { tenant, endpoint } = await aviso.customer();
    const page = await signIn(tenant.key, `/endpoints/${endpoint.id}`);
    const held: Route[] = [];
    await page.route(`**/v1/endpoints/${endpoint.id}`, (route) =>
      route.request().method() === 'GET' ? route.continue() : void held.push(route),
    );
    await press(page, 'Disable');
    await press(page, 'Disable');
    const cancel = page.getByRole('button', { name: 'Cancel', disabled: true });
    await cancel.waitFor();
    for (let presses = 0; presses < 3; presses++) await page.keyboard.press('Escape');
    await cancel.waitFor();

    await held[0].continue();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await page.getByRole('button', { name: 'Enable' }).first().waitFor();
  });
}
