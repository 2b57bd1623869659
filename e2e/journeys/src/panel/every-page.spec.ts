import { shippedTypes } from '@aviso/catalogue';
import { fillLedger, inTurn, SERVICES, useInstallation } from '@aviso/harness';
import { asClientCertificate, issueCertificate } from '@aviso/testbed';
import { barriersOf, browserTest, linkFor, useBrowser } from './browser';
import { overflowsOf } from './overflows';

/** A folder to save a picture of each page in. */
const { AVISO_TEST_SCREENSHOTS } = process.env;

/** A value at or near its limit, with no place to break a line. */
const long = (start: string, length: number) => start.padEnd(length, '0123456789ABCDEF');
const LONG_TYPE = long('documento.contingencia_', 128);

const aviso = useInstallation({ layout: [SERVICES] });
const open = useBrowser();
let tenant, healthy, failing, delivery, wordy, wordyDelivery;

beforeAll(async () => {
  tenant = await aviso.tenant({ id: long('munoz_', 64) });
  await aviso.admin.put(`/v1/tenants/${tenant.id}`, {
    name: 'Distribuidora Centroamericana de Electrodomésticos Muñoz e Ibáñez, S.A. de C.V.',
  });
  await aviso.admin.put(`/v1/event-types/${LONG_TYPE}`, {
    description: long('See https://docs.example/', 300),
    description_es: '',
  });
  await aviso.admin.put('/v1/event-types/ping', { description: 'Is anybody there?' });
  const at = async (behaviour, fields) =>
    tenant.createEndpoint({ url: (await aviso.receiver(behaviour)).url, ...fields });
  const certificate = issueCertificate('tienda.example', { days: 12 });
  healthy = await at(200, {
    description: 'Tienda en línea',
    events: ['documento.sellado', 'invoice.*', 'fiscal.*'],
    client_certificate: asClientCertificate(certificate),
    trusted_ca: issueCertificate('Autoridad de la tienda', { days: 900 }).cert,
    oauth2: { token_url: (await aviso.receiver()).url, client_id: 'facturas', client_secret: 's3cret' },
    signing: 'ed25519',
    success_statuses: [302],
    template: { evento: '{{type}}', total: '{{data.total}}' },
  });
  const badGateway = { status: 502, body: '<html><h1>502 Bad Gateway</h1><p>nginx</p></html>' };
  failing = await at(inTurn(500, badGateway), {
    description: 'ERP',
    profile: 'dte',
    events: ['documento.rechazado', 'documento.enviado'],
    retry_schedule: ['1s', '30m'],
  });
  await fillLedger((sql, values) => aviso.database.query(sql, values), {
    tenantId: tenant.id,
    endpointIds: [healthy.id],
    count: 3_000,
    sinceDaysAgo: 1,
  });

  wordy = await tenant.createEndpoint({
    url: long(`${(await aviso.receiver({ status: 500, body: long('', 400) })).url}/`, 300),
    description: long('Sincronización con el sistema contable de las sucursales ', 200),
    events: [LONG_TYPE],
    headers: { [long('X-', 80)]: 'a' },
    filter: { [long('receptor.', 100)]: { exists: false } },
    retry_schedule: [],
  });
  const wordyEvent = await tenant.publish({
    id: long('evt_', 68),
    type: LONG_TYPE,
    subject: long('DTE', 255),
  });
  wordyDelivery = await tenant.delivery(wordyEvent, { status: 'failed' });

  const subject = 'DTE-01-M001P001-000000000000057';
  await tenant.publish({ subject, type: 'documento.enviado', deliver: false });
  const eventId = await tenant.publish({
    subject,
    type: 'documento.rechazado',
    data: shippedTypes('dte')[1].sample,
  });
  delivery = await tenant.delivery(eventId, { attempt_count: 2 });
  await aviso.topics.produce('events', [
    tenant.event({ occurred_at: '2026-10-12 10:15:04', [long('field_', 120)]: 1 }),
    '{"tenant_id":',
  ]);
  await aviso.topics.find('events.rejected', 'tenant_id', { count: 2 });
});

// Both languages have the same markup, and Spanish has the longer words.
browserTest.each([
  ['es-dark', { locale: 'es-SV', colorScheme: 'dark', viewport: { width: 1024, height: 768 } }],
  ['es-phone', { locale: 'es-ES', colorScheme: 'light', viewport: { width: 360, height: 740 } }],
])('every page is accessible and fits its window: %s', async (name, options) => {
  const panel = `${aviso.processes[0].url}/panel`;
  const page = await open(panel, options);
  const barriers = [];

  async function inspect(label, path?, selector?, audits = true) {
    if (path !== undefined) await page.goto(panel + path);
    if (selector) await page.locator(selector).first().click();
    await page.locator('h1').waitFor();
    await page.locator('.loading').first().waitFor({ state: 'detached' });
    const found = [...(audits ? await barriersOf(page) : []), ...(await overflowsOf(page))];
    barriers.push(...found.map((barrier) => `${label}: ${barrier}`));
    if (AVISO_TEST_SCREENSHOTS)
      await page.screenshot({
        path: `${AVISO_TEST_SCREENSHOTS}/${name}-${label}.png`,
        fullPage: !(await page.locator('dialog').count()),
      });
  }

  /** Checks only the fit. Axe takes most of this test's time. */
  const measure = (label, path?, selector?) => inspect(label, path, selector, false);

  await inspect('sign-in');
  expect(await page.locator('h1').innerText()).toBe('Iniciar sesión');
  await page.goto(await linkFor(tenant));
  await page.locator('.tiles').waitFor();
  await inspect('overview');
  await inspect('endpoints', '/endpoints');
  await inspect('endpoint', `/endpoints/${failing.id}`);
  await inspect('recover', undefined, '.page-head button');
  await inspect('options', `/endpoints/${healthy.id}`);
  await page.goto(`${panel}/endpoints/${healthy.id}/edit`);
  await page.locator('.preview pre').waitFor({ state: 'attached' });
  for (const fold of await page.locator('summary').all()) await fold.click();
  await page.locator('[value=replace]').first().check();
  await page.keyboard.press('Enter');
  await page.locator('.fault').waitFor();
  await inspect('edit');
  await inspect('deliveries', '/deliveries');
  await inspect('delivery', `/deliveries/${delivery.id}`);
  await inspect('documents', '/documents');
  await inspect('document', `/documents?subject=${delivery.subject}`);
  await inspect('catalogue', '/catalogue', 'summary');
  await measure('long-endpoint', `/endpoints/${wordy.id}`);
  await measure('long-recover', undefined, '.page-head button');
  await page.keyboard.press('Escape');
  await measure('long-delete', undefined, 'button.danger');
  await measure('long-edit', `/endpoints/${wordy.id}/edit`);
  await measure('long-delivery', `/deliveries/${wordyDelivery.id}`);
  await measure('long-document', `/documents?subject=${wordyDelivery.subject}`);

  await page.locator('.preferences button').last().click();
  await page.locator('input').fill(aviso.adminKey);
  await page.keyboard.press('Enter');
  await page.locator('nav').waitFor();
  await inspect('tenants', '/tenants');
  await inspect('failing', '/failing');
  await inspect('audit', '/audit?action=panel_link.created');
  await measure('sources', '/sources');
  await inspect('rejected', '/rejected');
  await inspect('rejected-record', undefined, 'td button');
  expect(barriers).toEqual([]);
});

browserTest('the Spanish panel words a refusal in Spanish, and searches the catalogue', async () => {
  const page = await open(await linkFor(tenant), { locale: 'es-SV', viewport: { width: 360, height: 740 } });
  const panel = `${aviso.processes[0].url}/panel`;
  await page.locator('.tiles').waitFor();
  await page.goto(`${panel}/new-endpoint`);
  await page.getByLabel('URL', { exact: true }).fill('tienda.example/avisos');
  await page.keyboard.press('Enter');
  const advice = 'ebe empezar con "https://", como en "https://example.com/webhooks".';
  expect(await page.locator('.fault').innerText()).toBe(`D${advice}`);
  expect(await page.locator('[role=alert] p').allInnerTexts()).toEqual([`URL: d${advice}`]);
  expect(await page.locator('main [lang=en]').count()).toBe(0);
  if (AVISO_TEST_SCREENSHOTS)
    await page.screenshot({ path: `${AVISO_TEST_SCREENSHOTS}/es-phone-refusal.png`, fullPage: true });

  await page.goto(`${panel}/catalogue`);
  await page.getByRole('searchbox').fill('ÁNYBODY');
  await page.keyboard.press('Enter');
  await page.getByText(LONG_TYPE).waitFor({ state: 'detached' });
  expect(await page.locator('main h2').allInnerTexts()).toEqual(['Sin prefijo']);
  expect(await page.locator('summary .muted').allInnerTexts()).toEqual(['Is anybody there?']);
});

browserTest('no choice of destination is offered where there are only webhooks', async () => {
  const page = await open(await linkFor(tenant));
  await Promise.all([
    page.waitForResponse('**/v1/destination-types'),
    page.goto(`${aviso.processes[0].url}/panel/new-endpoint`),
  ]);
  await page.getByLabel('Signature').waitFor({ state: 'attached' });
  expect(await page.locator('summary:visible').allTextContents()).toEqual(['More options']);
});
