import { spawnSync } from 'node:child_process';
import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, firefox, type Page } from 'playwright-core';
import { bodyOf, type Tenant } from '@aviso/harness';

function find(...programs: string[]): string {
  const script = programs.map((program) => `command -v ${program}`).join(' || ');
  return spawnSync('sh', ['-c', script], { encoding: 'utf8' }).stdout.trim();
}

/** Each browser is started so that it can resolve no name, and so reaches only loopback. */
export const BROWSERS = {
  chromium: {
    program: find('chromium', 'chromium-browser', 'google-chrome'),
    launch: (executablePath: string): Promise<Browser> =>
      chromium.launch({
        executablePath,
        args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server'],
      }),
  },
  'firefox-esr': {
    program: find('firefox-esr', 'firefox'),
    // This channel drives a stock Firefox by WebDriver BiDi, where the default needs Playwright's own build.
    launch: (executablePath: string): Promise<Browser> =>
      firefox.launch({
        channel: 'moz-firefox',
        executablePath,
        firefoxUserPrefs: {
          'network.dns.disabled': true,
          'network.trr.mode': 5,
          'network.proxy.type': 0,
          'network.captive-portal-service.enabled': false,
          'network.connectivity-service.enabled': false,
        },
        // With this, Firefox stops rather than connect to an outside address.
        env: { ...process.env, MOZ_DISABLE_NONLOCAL_CONNECTIONS: '1' },
      }),
  },
};

export const browserTest = BROWSERS.chromium.program ? test : test.skip;

/** A headless browser for the enclosing block. A test fails if its page throws, breaks the policy or calls elsewhere. */
export function useBrowser({ program, launch } = BROWSERS.chromium) {
  let browser: Browser;
  const complaints: string[] = [];

  beforeAll(async () => {
    if (program) browser = await launch(program);
  });
  afterEach(async () => {
    await Promise.all(browser?.contexts().map((context) => context.close()) ?? []);
    expect(complaints.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  return async function open(url: string, options: BrowserContextOptions = {}): Promise<Page> {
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
      (request) => request.url().startsWith(new URL(url).origin) || complaints.push(request.url()),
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
