import type { Page } from 'playwright-core';
import { bodyOf, eventually, verify } from '@aviso/harness';
import { barriersOf, browserTest, linkFor, press, sees } from '../browser';
import type { Stage } from './stage';

/** Lets the next write to a URL happen, and cuts the connection in the place of its answer. */
async function loseAnswer(page: Page, url: string): Promise<void> {
  let isLost = false;
  await page.route(url, async (route) => {
    if (isLost || route.request().method() === 'GET') return route.fallback();
    isLost = true;
    await route.fetch();
    await route.abort();
  });
}

const comeBack = (page: Page) => page.evaluate("dispatchEvent(new Event('visibilitychange'))");
const secretOn = (page: Page) => page.getByRole('dialog').locator('pre').innerText();
const warnsOfLeaving = (page: Page) =>
  page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))");

export function editingCases({ aviso, open, panel }: Stage): void {
  browserTest('lost answers make one endpoint, and its one-time secrets are still shown', async () => {
    const [tenant, receiver] = await Promise.all([aviso.tenant(), aviso.receiver()]);
    const page = await open((await linkFor(tenant)).replace(/\/?#/, '/new-endpoint#'));
    await page.getByLabel('URL').fill(receiver.url);
    await page.getByText('More options').click();
    await page.getByLabel('Format', { exact: true }).selectOption('dte');
    await page.getByLabel('Timeout in seconds').fill('99');
    await page.getByText('More options').click();
    await press(page, 'Save');
    await page.locator('[name=timeout_seconds]:focus').fill('9');

    await loseAnswer(page, '**/v1/endpoints');
    await press(page, 'Save');
    await sees(page, 'The service is not answering.');
    // The question that this raises is answered with No.
    await Promise.all([
      page.waitForEvent('dialog').then((asked) => asked.dismiss()),
      press(page, 'Deliveries'),
    ]);
    await page.getByLabel('Description').fill('Second thoughts');
    await page.keyboard.press('Enter');
    await sees(page, 'Your earlier try had already created it');
    await page.keyboard.press('Enter');
    await page.keyboard.press('Escape');
    expect(await warnsOfLeaving(page)).toBe(true);
    verify(await receiver.requestFor(await tenant.publish()), await secretOn(page), 'dte');
    await page.getByLabel('I have copied it').check();
    await press(page, 'Done');
    const { data: endpoints } = bodyOf(await tenant.api.get('/v1/endpoints'));
    expect(endpoints).toMatchObject([{ timeout_seconds: 9 }]);

    await loseAnswer(page, '**/roll-secret');
    await press(page, 'Replace');
    await press(page, 'Replace');
    await sees(page, 'It may have been replaced all the same.');
    let slow;
    await page.route('**/roll-secret', (route) => void (slow = route), { times: 1 });
    await press(page, 'Replace');
    await page.getByRole('button', { name: 'Cancel', disabled: true }).waitFor();
    await page.keyboard.press('Escape');
    await eventually(() => expect(slow).toBeDefined());
    await slow.continue();
    const rolled = await secretOn(page);
    await page.getByRole('button', { name: 'Close', disabled: true }).waitFor();
    await page.getByRole('dialog').getByRole('heading').first().click();
    for (let presses = 0; presses < 3; presses++) await page.keyboard.press('Escape');
    expect(await secretOn(page)).toBe(rolled);
    verify(await receiver.requestFor(await tenant.publish()), rolled, 'dte');
    await page.getByLabel('I have copied it').check();
    await press(page, 'Done');
    expect(bodyOf(await tenant.api.get(`/v1/endpoints/${endpoints[0].id}`)).version).toBe(2);

    await loseAnswer(page, `**/v1/endpoints/${endpoints[0].id}`);
    await press(page, 'Delete');
    await press(page, 'Delete');
    await sees(page, 'This endpoint has been deleted.');
    expect(await page.getByRole('main').getByRole('button').count()).toBe(0);
  });

  browserTest("somebody else's edit and roll are shown, and not undone", async () => {
    const { tenant, receiver, endpoint } = await aviso.customer({
      headers: { 'X-Key': 'old', 'X-Same': 'same' },
    });
    const url = `/v1/endpoints/${endpoint.id}`;
    const page = await open((await linkFor(tenant)).replace(/\/?#/, `/endpoints/${endpoint.id}/edit#`));
    await page.getByText('More options').click();
    await page.getByLabel('X-Key', { exact: true }).fill('Bearer ********');
    await press(page, 'Save');
    await sees(page, 'Type the real value of X-Key');
    await page.locator('[name="headers.new.X-Key"]:focus').fill('');
    await page.getByLabel('Description').fill('Mine');
    const theirs = { url: `${receiver.url}/theirs`, headers: { 'X-Key': 'hunter2', 'X-Same': 'same' } };
    bodyOf(await tenant.api.patch(url, theirs));
    await Promise.all([page.waitForResponse(`**${url}`), comeBack(page)]);
    await press(page, 'Save');
    await sees(page, 'Not saved: the endpoint changed');
    await page.locator('h2:focus').waitFor();
    const conflict = await page.getByRole('alert').innerText();
    expect(conflict).toMatch(/theirs\s+Headers with a new value\s+X-Key/);
    expect(conflict).not.toMatch(/X-Same|hunter2/);
    expect(await barriersOf(page)).toEqual([]);

    await loseAnswer(page, `**${url}`);
    await press(page, 'Save my changes');
    await sees(page, 'The service is not answering.');
    await press(page, 'Save my changes');
    await sees(page, 'Change history');
    await eventually(async () =>
      expect(await page.locator('.timeline li').first().innerText()).toMatch(/Description\s+Mine/),
    );
    const request = await receiver.requestFor(await tenant.publish());
    expect(request).toMatchObject({
      path: expect.stringMatching(/theirs$/),
      headers: { 'x-key': 'hunter2' },
    });

    await press(page, 'Reveal');
    await sees(page, 'Current secret');
    bodyOf(await tenant.api.post(`${url}/roll-secret`, { overlap_seconds: 3600 }));
    await comeBack(page);
    await sees(page, 'The previous secret or key also signs, until');
    expect(await page.getByText('whsec_').count()).toBe(0);
    await press(page, 'Replace');
    await sees(page, 'Replacing again stops it at once');

    await loseAnswer(page, '**/roll-secret');
    await press(page, 'Replace');
    await sees(page, 'It may have been replaced all the same.');
    bodyOf(await tenant.api.post(`${url}/roll-secret`, {}));
    await comeBack(page);
    await sees(page, 'The previous one stopped at once.');
    await press(page, 'Replace');
    await sees(page, 'Nothing was done, because the endpoint has just changed.');
    expect(await page.getByText('whsec_').count()).toBe(0);

    const reader = await open(
      (await linkFor(tenant, { scopes: ['webhooks:read'] })).replace(/\/?#/, '/new-endpoint#'),
    );
    await sees(reader, 'may not add or change endpoints');
    await reader.goto(panel(`/endpoints/${endpoint.id}/edit`));
    await sees(reader, 'may not add or change endpoints');
    expect(await reader.getByRole('textbox').count()).toBe(0);
  });
}
