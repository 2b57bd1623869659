import { bodyOf, eventually } from '@aviso/harness';
import { fillLedger } from '@aviso/testbed';
import { browserTest, linkFor, press, sees } from '../browser';
import type { Stage } from './stage';

export function healthCases({ aviso, open }: Stage): void {
  browserTest(
    "a month of history ends with the reader's today, and a bar and a tile open their own periods",
    async () => {
      const timeZone = 'America/El_Salvador';
      const { tenant, endpoint } = await aviso.customer({ description: 'ERP' });
      const filling = { tenantId: tenant.id, endpointIds: [endpoint.id], count: 160, sinceDaysAgo: 40 };
      await fillLedger((sql, values) => aviso.database.query(sql, values), filling);
      const page = await open(await linkFor(tenant), { timezoneId: timeZone });
      const rows = page.locator('tbody tr');

      await press(page, '30 days');
      const bars = page.locator('.bars.linked > div');
      await eventually(async () => expect(await bars.count()).toBe(30));
      const today = new Date().toLocaleDateString('en-GB', { timeZone, day: 'numeric', month: 'short' });
      expect(await page.getByRole('slider').first().getAttribute('aria-valuetext')).toContain(`${today},`);
      await bars.nth(25).click();
      await eventually(async () => expect(await rows.count()).toBe(4));

      await page.goBack();
      await press(page, '24 hours');
      await eventually(async () => expect(await bars.count()).toBe(24));
      const tile = page.locator('.tiles a').first();
      const delivered = Number(await tile.locator('strong').innerText());
      await tile.click();
      await eventually(async () => expect(await rows.count()).toBe(delivered));
    },
  );

  browserTest('health is never better than what is known', async () => {
    const { tenant, endpoint, receiver } = await aviso.customer({
      description: 'ERP',
      retry_schedule: ['1h'],
    });
    await tenant.delivery(await tenant.publish(), { status: 'delivered' });
    const page = await open(await linkFor(tenant));
    const text = () => page.getByRole('main').innerText();
    const comeBack = () =>
      page.evaluate(`document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))`);
    await sees(page, '100%');
    await page.route('**/v1/missed*', () => undefined);
    await page.reload();
    await sees(page, 'Success rate');
    await sees(page, 'Checking the endpoints…');
    await page.unroute('**/v1/missed*');
    await page.reload();
    await press(page, 'Endpoints');
    await sees(page, 'Healthy');

    for (const route of ['**/v1/stats*', '**/v1/missed*']) {
      await page.route(route, (each) => each.fulfill({ status: 400, json: {} }));
      await comeBack();
      await sees(page, 'Unknown');
      expect(await text()).not.toMatch(/Healthy|No traffic|100/);
      await page.unroute(route);
      await comeBack();
      await sees(page, '100%');
    }

    receiver.behaviour = 404;
    await tenant.delivery(await tenant.publish(), { attempt_count: 1 });
    await comeBack();
    await sees(page, '50%');
    await sees(page, 'Not arrived yet: 1');
    await press(page, 'ERP');
    await sees(page, 'It took 1 of its last 2 events');
    await sees(page, 'HTTP 404');

    bodyOf(await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, { url: `${receiver.url}/new` }));
    await comeBack();
    await sees(page, 'Not tried yet');
    expect(await text()).not.toContain('HTTP 404');

    await press(page, 'Endpoints');
    await sees(page, 'Not tried yet');
    receiver.behaviour = 410;
    await tenant.publish();
    await eventually(async () => {
      await comeBack();
      expect(await text()).toContain('Disabled');
    });
    expect(await text()).not.toContain('100%');
  });
}
