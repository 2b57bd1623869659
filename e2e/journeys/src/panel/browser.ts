import { spawnSync } from 'node:child_process';
import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { bodyOf, type Tenant } from '@aviso/harness';

const CHROMIUM = spawnSync(
  'sh',
  ['-c', 'command -v chromium || command -v chromium-browser || command -v google-chrome'],
  { encoding: 'utf8' },
).stdout.trim();

export const browserTest = CHROMIUM ? test : test.skip;

/** A headless Chromium for the enclosing file. A test fails if its page throws, breaks the policy or calls elsewhere. */
export function useBrowser() {
  let browser: Browser;
  const complaints: string[] = [];

  beforeAll(async () => {
    if (CHROMIUM)
      browser = await chromium.launch({
        executablePath: CHROMIUM,
        args: [
          '--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
          '--no-proxy-server',
          '--test-third-party-cookie-phaseout',
        ],
      });
  });
  afterEach(async () => {
    await Promise.all(browser?.contexts().map((context) => context.close()) ?? []);
    expect(complaints.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  return async function open(
    url: string,
    options: BrowserContextOptions = {},
    otherOrigins: string[] = [],
  ): Promise<Page> {
    const context = await browser.newContext({
      locale: 'en-GB',
      timezoneId: 'America/El_Salvador',
      viewport: { width: 1280, height: 860 },
      ...options,
    });
    const page = await context.newPage();
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on(
      'console',
      (message) =>
        message.type() === 'error' &&
        !message.text().startsWith('Failed to load') &&
        complaints.push(message.text()),
    );
    page.on(
      'request',
      (request) =>
        [new URL(url).origin, ...otherOrigins].some((origin) => request.url().startsWith(origin)) ||
        complaints.push(request.url()),
    );
    await page.goto(url);
    return page;
  };
}

export async function linkFor(tenant: Tenant, fields = {}): Promise<string> {
  return bodyOf(await tenant.api.post('/v1/panel-links', fields), 201).url;
}

/** The last match, which is the open dialog's if there is one. */
export function press(page: Page, name: string): Promise<void> {
  const exactly = { name, exact: true };
  return page.getByRole('button', exactly).or(page.getByRole('link', exactly)).last().click();
}

export function sees(page: Page, text: string | RegExp): Promise<void> {
  return page.getByText(text).filter({ visible: true }).first().waitFor();
}

/** What axe finds against WCAG 2.2 AA and its own best practices, and whether the page is wider than its window. */
export async function barriersOf(page: Page): Promise<string[]> {
  await page.evaluate(`window.axe || void (() => { ${axe.source} })()`);
  const tags = JSON.stringify(['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa', 'best-practice']);
  const { violations }: axe.AxeResults = await page.evaluate(
    `axe.run({ runOnly: ${tags}, resultTypes: ['violations'], preload: false })`,
  );
  const overflows = await page.evaluate(
    'document.documentElement.scrollWidth > document.documentElement.clientWidth',
  );
  return [
    ...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    ...(overflows ? ['It scrolls sideways.'] : []),
  ];
}
