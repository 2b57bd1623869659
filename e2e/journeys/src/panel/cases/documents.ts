import { hash } from 'node:crypto';
import type { Page } from 'playwright-core';
import { bodyOf, eventually, gate } from '@aviso/harness';
import { barriersOf, browserTest, linkFor, press, sees } from '../browser';
import type { Stage } from './stage';

const CODE = 'A1B2C3D4-0000-4000-8000-00000000ABCD';

async function search(page: Page, text: string): Promise<void> {
  await page.getByRole('searchbox').fill(text);
  await page.keyboard.press('Enter');
}

/** Has the page read everything again, as it does when its tab comes back into sight. */
async function comeBack(page: Page): Promise<void> {
  await page.evaluate(`document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))`);
}

export function documentCases({ aviso, open }: Stage): void {
  browserTest('a reader learns why an event was not sent, and follows its document', async () => {
    const { tenant, endpoint } = await aviso.customer({ events: ['invoice.*'] });
    const unwanted = await tenant.publish({ type: 'report.ready' });
    bodyOf(await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, { status: 'disabled' }));
    await tenant.publish({ subject: CODE });
    bodyOf(await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, { status: 'enabled' }));
    const { id } = await tenant.delivery(
      await tenant.publish({ subject: '..', data: { estado: 'SELLADO' } }),
    );
    const page = await open(await linkFor(tenant, { scopes: ['webhooks:read', 'events:read'] }));
    await press(page, 'Deliveries');

    await search(page, unwanted);
    await sees(page, 'It was not subscribed to this type of event then.');
    await search(page, ` ${CODE.toLowerCase()} `);
    await sees(page, 'Accepted, and sent to no endpoint.');
    await sees(page, 'It was disabled when the event was accepted.');
    await press(page, CODE);
    await sees(page, 'Timeline');
    await sees(page, 'It was disabled when the event was accepted.');

    await page.goBack();
    await search(page, id);
    await press(page, 'invoice.issued');
    await sees(page, 'Your server accepted it.');
    expect(await page.getByRole('button', { name: 'Resend' }).count()).toBe(0);
    await page.locator('a.back').click();
    expect(await page.getByRole('searchbox').inputValue()).toBe(id);

    await press(page, '..');
    await sees(page, 'SELLADO');
    await tenant.publish({ subject: '..', type: 'invoice.voided', data: { estado: 'INVALIDADO' } });
    await comeBack(page);
    await sees(page, 'INVALIDADO');

    await page.route('**/v1/timeline?*', (route) => route.fulfill({ status: 400, json: {} }));
    await page.reload();
    await page.getByRole('alert').first().waitFor();
    await sees(page, 'INVALIDADO');
    expect(await page.locator('main').innerText()).not.toMatch(/no endpoint|older than/);
  });

  browserTest("somebody else's failed resend does not hide that the event arrived", async () => {
    const { tenant, receiver, endpoint } = await aviso.customer({ retry_schedule: [] });
    const eventId = await tenant.publish();
    const { id } = await tenant.delivery(eventId);
    const page = await open(await linkFor(tenant));
    await press(page, 'Deliveries');
    await press(page, 'invoice.issued');
    await sees(page, 'Your server accepted it.');

    receiver.behaviour = 500;
    bodyOf(await tenant.api.post(`/v1/deliveries/${id}/resend`), 202);
    await tenant.delivery(eventId, { status: 'failed' });
    await comeBack(page);

    await sees(page, /It was delivered on .+ A later resend failed/);
    await page.locator('a.back').click();
    await eventually(async () =>
      expect(await page.locator('tbody tr').innerText()).toMatch(/Delivered.+\d{4}.+Resend failed/s),
    );

    await press(page, 'invoice.issued');
    const resend = page.getByRole('button', { name: 'Resend' });
    await resend.waitFor();
    await tenant.api.delete(`/v1/endpoints/${endpoint.id}`);
    await comeBack(page);
    await resend.waitFor({ state: 'detached' });
  });

  browserTest('an attempt shows where it went, its redirect and its hash, also on a phone', async () => {
    const location = `https://erp.test/<b>${'facturas'.repeat(8)}`;
    const moved = { status: 301, headers: { location: `${location}?token=secret` } };
    const { tenant, receiver, endpoint } = await aviso.customer({ retry_schedule: [] }, moved);
    const { id } = await tenant.delivery(await tenant.publish(), { status: 'failed' });
    bodyOf(await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, { url: `${endpoint.url}/v2` }));
    const link = await linkFor(tenant, { scopes: ['webhooks:read', 'events:read'] });
    const phone = { locale: 'es-SV', viewport: { width: 360, height: 740 } };

    const page = await open(link.replace(/\/?#/, `/deliveries/${id}#`), phone);

    await sees(page, 'byte por byte');
    expect(await page.locator('.columns dd').allInnerTexts()).toEqual([
      endpoint.url,
      '127.0.0.1',
      location,
      hash('sha256', receiver.requests[0].text),
    ]);
    expect(await barriersOf(page)).toEqual([]);
  });

  browserTest('a test goes ahead of a backlog, and says who is being waited for', async () => {
    const [first, rest] = [gate(), gate()];
    const { tenant, receiver, endpoint } = await aviso.customer({ max_concurrency: 1 }, first.behaviour);
    for (let count = 0; count < 4; count++) await tenant.publish();
    await receiver.received(1);
    const page = await open((await linkFor(tenant)).replace(/\/?#/, `/endpoints/${endpoint.id}#`));

    await press(page, 'Send a test');
    await sees(page, 'Not sent yet.');
    receiver.behaviour = rest.behaviour;
    first.open(200);
    await sees(page, 'Waiting for your server…');
    expect((await receiver.received(2))[1].text).toContain('webhook.test');
    rest.open(200);
    await sees(page, 'Your server accepted it.');
  });
}
