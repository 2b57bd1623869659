import { hash, X509Certificate } from 'node:crypto';
import {
  allDelivered,
  bodyOf,
  eventually,
  expectProblem,
  publishMany,
  SERVICES,
  useInstallation,
  verify,
} from '@aviso/harness';
import { verify as verifyEither } from '@aviso/verify';
import { asClientCertificate, AUTHORITY, issueCertificate } from '@aviso/testbed';
import { browserTest, linkFor, press, sees, useBrowser } from './browser';

const aviso = useInstallation({
  layout: [SERVICES],
  env: {
    AVISO_PANEL_NAME: 'Facturas <b>Ya</b>',
    AVISO_PANEL_COLOR: '0F766E',
    AVISO_DESTINATION_TYPES: 'webhook,kafka,sqs',
  },
});
const open = useBrowser();
const MARKUP = '<img src=x onerror="document.title=1"><script>alert(1)</script>';

const panel = (path = '') => `${aviso.processes[0].url}/panel${path}`;
const secretOn = (page) => page.locator('pre').filter({ hasText: 'whsec_' }).last().innerText();

async function signIn(key, path = '') {
  const page = await open(panel(path));
  await page.getByLabel('API key').fill(key);
  await page.keyboard.press('Enter');
  return page;
}

/** Opens an endpoint's form, with the named folds of "More options" open. */
async function edit(page, endpoint, ...folds) {
  await page.goto(panel(`/endpoints/${endpoint.id}/edit`));
  for (const fold of folds) await page.locator('summary', { hasText: fold }).click();
}

const stored = async (tenant, { id }) => bodyOf(await tenant.api.get(`/v1/endpoints/${id}`));
const faultBy = (field) =>
  field.evaluate((element) => element.closest('.field').querySelector('.fault')?.textContent);

test('the panel is served under a strict policy, at any of its addresses', async () => {
  for (const path of ['/', '/panel', '/panel/deliveries/dlv_1', '/panel/logo']) {
    const { status, headers } = await aviso.anonymous.get(path);
    expect([status, headers['content-security-policy']]).toEqual([
      200,
      expect.stringMatching(/^default-src 'none'; script-src 'self';/),
    ]);
  }
  expectProblem(await aviso.anonymous.get('/panel/assets/nothing.js'), 404);
});

test('an address that is too long gets a problem document too', async () => {
  expectProblem(await aviso.admin.get(`/v1/keys?cursor=${'x'.repeat(20_000)}`), 400);
});

browserTest('an integrator finds out why an endpoint fails, mends it, and gets the events back', async () => {
  const { tenant, receiver } = await aviso.customer(
    { description: 'ERP', retry_schedule: ['1h'] },
    ({ path }) => (path === '/right' ? 200 : 404),
  );
  const ids = await publishMany(tenant, 30);
  await tenant.delivery(ids.at(-1), { attempt_count: 1 });

  const page = await open(await linkFor(tenant));
  await sees(page, /Not arrived yet: \d/);
  await press(page, 'ERP');
  await sees(page, "HTTP 404: Your server has nothing at that path. Check the endpoint's URL.");
  await press(page, 'Edit');
  await page.getByLabel('URL').fill(` ${receiver.url.replace('hooks', 'right')} `);
  await press(page, 'Save');
  await press(page, 'Send a test');
  await sees(page, 'Your server accepted it.');
  await page.keyboard.press('Escape');
  await press(page, 'Recover missed events');
  await press(page, 'Recover');
  await sees(page, 'Queued to send: 30.');
  await allDelivered(tenant, 31);
  await press(page, 'Done');
  await sees(page, 'Healthy');
  await sees(page, 'In the panel, by a link from the key');
});

browserTest('the cause is shown even when the newest deliveries wait untried in a backlog', async () => {
  const { tenant, receiver } = await aviso.customer(
    { description: 'ERP', retry_schedule: ['1h'], max_concurrency: 1 },
    404,
  );
  await tenant.delivery(await tenant.publish(), { attempt_count: 1 });
  receiver.behaviour = 'silence';
  await publishMany(tenant, 20);

  const page = await open(await linkFor(tenant));
  await press(page, 'ERP');
  await sees(page, 'HTTP 404');
});

browserTest('a refusal comes into sight by its field, even in a section that was folded', async () => {
  const { tenant, endpoint } = await aviso.customer({ events: ['invoice.*'] });
  const page = await open(await linkFor(tenant), { viewport: { width: 375, height: 700 } });
  await edit(page, endpoint, 'More options');
  await page.getByLabel('Waits between attempts').fill('soon');
  await page.getByText('More options').click();
  await page.getByLabel('URL').press('Enter');
  await eventually(async () => {
    const { y, height } = await page.locator('.fault').boundingBox();
    expect(y).toBeGreaterThan(0);
    expect(y + height).toBeLessThan(700);
  });
  expect(await faultBy(page.locator('[aria-invalid=true]:focus'))).toMatch(/^retry_schedule must/);
});

browserTest("an endpoint's life", async () => {
  const [tenant, receiver] = await Promise.all([aviso.tenant(), aviso.receiver()]);
  const page = await open(await linkFor(tenant));
  await press(page, 'Endpoints');
  await sees(page, 'No endpoints yet.');
  await press(page, 'Add an endpoint');
  await page.getByLabel('URL').fill('erp.test/hooks');
  await page.getByLabel('Only some').check();
  await page.getByRole('checkbox', { name: 'documento.sellado' }).check();
  await page.getByRole('checkbox', { name: 'invoice.*' }).check();
  await page.getByLabel('Other types').fill('verifactu.acepted');
  await page.getByText('More options').click();
  await page.getByLabel('Waits between attempts').fill('10 s, 5m');
  await page.getByLabel('Extra headers').fill('Authorization: Basic a:b\n');
  await press(page, 'Save');
  await sees(page, /^url must/);
  await page.getByLabel('URL').fill(receiver.url);
  await press(page, 'Save');
  await sees(page, 'Did you mean verifactu.accepted?');
  const secret = await secretOn(page);
  await press(page, 'Done');

  await press(page, 'Edit');
  await page.getByLabel('Description').fill('ERP');
  await press(page, 'Save');
  await sees(page, 'Change history');
  const [endpoint] = bodyOf(await tenant.api.get('/v1/endpoints')).data;
  expect(endpoint).toMatchObject({
    description: 'ERP',
    events: ['documento.sellado', 'invoice.*', 'verifactu.acepted'],
    retry_schedule: ['10s', '5m'],
  });
  const request = await receiver.requestFor(await tenant.publish());
  verify(request, secret);
  expect(request.headers.authorization).toBe('Basic a:b');

  await press(page, 'Reveal');
  expect(await secretOn(page)).toBe(secret);
  await press(page, 'Replace');
  await press(page, 'Replace');
  const rolled = await secretOn(page);
  expect(rolled).not.toBe(secret);
  verify(await receiver.requestFor(await tenant.publish()), rolled);
  await press(page, 'Done');

  await press(page, 'Disable');
  await press(page, 'Disable');
  await press(page, 'Enable');
  await sees(page, /^Enabled$/);
  await press(page, 'Delete');
  await press(page, 'Delete');
  await sees(page, 'No endpoints yet.');
});

browserTest("a bank's endpoint gets its certificates, a token, a public key and a 302", async () => {
  const authority = issueCertificate('Autoridad', { days: 400, extensions: [AUTHORITY] });
  const own = issueCertificate('aviso-client', { issuer: authority, days: 10 });
  const [tenant, receiver, tokens] = await Promise.all([
    aviso.tenant(),
    aviso.receiver(302),
    aviso.receiver({ status: 200, body: '{"access_token": "tok"}' }),
  ]);
  const page = await open(await linkFor(tenant));
  await page.goto(panel('/new-endpoint'));
  await page.getByLabel('URL').fill(receiver.url);
  expect(await page.locator('form').getByRole('textbox').count()).toBe(2);
  await page.getByText('More options').click();
  await page.getByLabel('Format', { exact: true }).selectOption('dte');
  await page.getByLabel('Signature').waitFor({ state: 'detached' });
  await page.getByLabel('Format', { exact: true }).selectOption('');
  await page.getByLabel('Signature').selectOption('ed25519');
  await page.getByLabel('Other statuses').fill(' 302; 303');
  await page.getByLabel('Add charset').check();
  await page.getByText('Certificates and OAuth2').click();
  const choose = async (label, name, text) => {
    const [chooser] = await Promise.all([
      page.waitForEvent('filechooser'),
      press(page, `Choose a file: ${label}`),
    ]);
    await chooser.setFiles({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(text) });
  };
  await choose('Certificate', 'bank.p12', new X509Certificate(own.cert).raw);
  await sees(page, 'bank.p12 is not PEM text.');
  await choose('Certificate', 'bank.pem', `\ufeff${own.cert.replaceAll('\n', '\r\n')}`);
  const key = page.getByRole('textbox', { name: 'Private key' });
  await key.fill(authority.key);
  await page.getByRole('textbox', { name: "Authorities' certificates" }).fill(authority.cert);
  await page.getByLabel('Send a token').check();
  await page.getByLabel('Token URL').fill(tokens.url);
  await page.getByLabel('Client ID').fill('aviso');
  await page.getByLabel('Client secret').fill('s3cret');
  await page.getByText('Certificates and OAuth2').click();
  await page.getByText('More options').click();
  await press(page, 'Save');

  const group = page.getByRole('group', { name: 'Client certificate' });
  await group.getByText('has a key that does not fit').waitFor();
  expect(await group.locator(':focus').count()).toBe(1);
  await key.fill(own.key);
  await press(page, 'Save');
  const publicKey = await page.getByRole('figure', { name: 'Public key' }).locator('pre').innerText();
  expect(await page.getByRole('dialog').innerText()).not.toMatch(/secret/i);
  await press(page, 'Done');
  await sees(page, 'The client certificate expires in 10 days');
  for (const { cert } of [own, authority]) {
    const { subject, fingerprint256, validTo } = new X509Certificate(cert);
    const summary = page.locator('.certificate', { hasText: subject }).filter({ hasText: fingerprint256 });
    expect(await summary.locator('time').getAttribute('datetime')).toBe(new Date(validTo).toISOString());
  }
  await press(page, 'Send a test');
  await sees(page, 'Your server answered 302, which this endpoint counts as delivered.');
  await press(page, 'Done');
  const [{ bytes, headers }] = receiver.requests;
  verifyEither({ body: bytes, headers, secret: publicKey });
  expect(headers).toMatchObject({
    authorization: 'Bearer tok',
    'content-type': 'application/json; charset=utf-8',
  });

  await press(page, 'Replace');
  await page.getByLabel('Signature').selectOption('hmac');
  await press(page, 'Replace');
  const secret = await secretOn(page);
  const overlapping = await receiver.requestFor(await tenant.publish());
  verify(overlapping, secret);
  verifyEither({ body: overlapping.bytes, headers: overlapping.headers, secret: publicKey });
  await press(page, 'Done');

  await page.goto(panel('/endpoints'));
  await sees(page, 'Certificate expires soon');
  await page.clock.setSystemTime(Date.now() + 11 * 86_400_000);
  await page.reload();
  await sees(page, 'Certificate expired');
});

browserTest(
  'an edit changes only what the user touched, whatever was changed elsewhere meanwhile',
  async () => {
    const tokens = await aviso.receiver({ status: 200, body: '{"access_token": "tok"}' });
    const [first, second] = [issueCertificate('first'), issueCertificate('second')];
    const oauth2 = { token_url: tokens.url, client_id: 'old', client_secret: 's3cret' };
    const { tenant, receiver, endpoint } = await aviso.customer({
      headers: { 'X-Kept': 'kept', 'X-Dropped': 'dropped' },
      client_certificate: asClientCertificate(first),
      trusted_ca: first.cert,
      oauth2,
    });
    const page = await open(await linkFor(tenant));
    await edit(page, endpoint, 'More options', 'Certificates and OAuth2');

    const elsewhere = {
      description: 'Theirs',
      events: ['invoice.*'],
      timeout_seconds: 7,
      success_statuses: [302],
      signing: 'ed25519',
      template: { id: '{{id}}' },
      client_certificate: asClientCertificate(second),
      headers: { 'X-Kept': 'newer', 'X-Dropped': 'dropped', 'X-Theirs': 'theirs' },
      oauth2: { ...oauth2, client_id: 'new', client_secret: 'n3wer' },
    };
    const { secret: _, ...theirs } = bodyOf(
      await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, elsewhere),
    );
    // The panel reads the endpoint again when its tab comes back into sight.
    await Promise.all([
      page.waitForResponse(`**/v1/endpoints/${endpoint.id}`),
      page.evaluate("dispatchEvent(new Event('visibilitychange'))"),
    ]);
    await page.getByLabel('Remove X-Dropped').check();
    await page.getByLabel('Extra headers').fill('X-Mine: mine');
    await page.getByLabel('Scope').fill('invoices');
    await page.getByRole('group', { name: 'Trusted authorities' }).getByLabel('Remove').check();
    await press(page, 'Save');
    await sees(page, 'your values win: Headers, OAuth2.');
    await press(page, 'Save my changes');
    await sees(page, 'Change history');

    expect(await stored(tenant, endpoint)).toEqual({
      ...theirs,
      version: theirs.version + 1,
      trusted_ca: null,
      trusted_authorities: [],
      headers: { 'X-Kept': '********', 'X-Theirs': '********', 'X-Mine': '********' },
      oauth2: { ...theirs.oauth2, scope: 'invoices' },
    });
    const { headers } = await receiver.requestFor(await tenant.publish());
    expect(headers).toMatchObject({ 'x-kept': 'newer', 'x-theirs': 'theirs', 'x-mine': 'mine' });
    expect(tokens.requests[0].headers.authorization).toBe(`Basic ${btoa('new:n3wer')}`);
  },
);

browserTest(
  'a template is previewed as it is typed, and a filter that cannot match is warned of',
  async () => {
    const { tenant, receiver, endpoint } = await aviso.customer({ events: ['documento.sellado'] });
    const page = await open(await linkFor(tenant));
    await edit(page, endpoint, 'More options', 'Template, Slack or Teams');
    const preview = page.getByRole('figure', { name: 'Preview' }).locator('pre');
    const previews = (body) => eventually(async () => expect(await preview.textContent()).toBe(body));
    await page.getByLabel('Send each event as').selectOption('json');
    const template = page.getByRole('textbox', { name: 'Template' });
    await template.fill('{"a": "{{tpye}}"}');
    await eventually(async () => expect(await faultBy(template)).toContain('did you mean {{type}}?'));

    let slow;
    await page.route('**/preview', (route) => void (slow = route), { times: 1 });
    await template.fill('["slow"]');
    await eventually(() => expect(slow).toBeDefined());
    await template.fill(JSON.stringify([MARKUP, '{{type}}']));
    const newer = JSON.stringify([MARKUP, 'documento.sellado']);
    await previews(newer);
    const late = page.waitForEvent('requestfinished');
    await slow.continue();
    await late;
    await page.getByLabel('Description').fill('Chat');
    expect([await preview.textContent(), await page.locator('main img').count()]).toEqual([newer, 0]);

    await page.getByLabel('Send each event as').selectOption('slack');
    await page.getByLabel('Text of the message').fill('Got {{type}}');
    await page.getByLabel('Try it on a sample of').selectOption('documento.rechazado');
    await previews('Got documento.rechazado');
    await sees(page, '"codigoGeneracion": "');
    const filter = page.getByRole('textbox', { name: 'Filter' });
    await filter.fill('{"total": {"gt": 1000.0000000000000001}}');
    await press(page, 'Save');
    await eventually(async () => expect(await faultBy(filter)).toMatch(/^filter must give "gt" as a string/));
    await filter.fill('{"total": {"gt": "2", "lt": "1"}}');
    await press(page, 'Save');
    await sees(page, 'What the filter asks of total does not fit these events');
    await press(page, 'Done');
    await press(page, 'Send a test');
    const [{ text }] = await receiver.received(1);
    expect(JSON.parse(text).text).toMatch(/^Got \w+\.test$/);
  },
);

browserTest(
  "a queue's endpoint is asked for its own credentials, and for nothing that is only a webhook's",
  async () => {
    const sqs = await aviso.receiver(({ text }) => ({
      status: 200,
      body: JSON.stringify({ MessageId: 'm-1', MD5OfMessageBody: hash('md5', JSON.parse(text).MessageBody) }),
    }));
    const tenant = await aviso.tenant();
    const page = await open(await linkFor(tenant));
    await page.goto(panel('/new-endpoint'));
    await page.getByText('Send to a queue instead').click();
    const destination = page.getByLabel('Destination');
    expect(await destination.locator('option').allTextContents()).toEqual(['Webhook', 'Kafka', 'Amazon SQS']);
    await destination.selectOption('kafka');
    await page.getByLabel('Password').fill('for Kafka alone');
    await destination.selectOption('sqs');
    await page.getByLabel('URL').fill(`http://127.0.0.1:${sqs.port}/123456789012/invoices`);
    await page.getByLabel('Access key ID').fill(' FIRST ');
    await page.getByLabel('Region').fill('eu-west-1');
    expect(await page.locator('form').textContent()).not.toMatch(/OAuth2|Slack|charset|Other statuses/);
    await press(page, 'Save');
    await page
      .getByRole('group', { name: 'Credentials' })
      .getByText(/secret_access_key/)
      .waitFor();
    await page.getByLabel('Secret access key').fill('s3cret');
    await press(page, 'Save');
    await press(page, 'Done');

    await press(page, 'Edit');
    await page.locator('summary', { hasText: 'Amazon SQS' }).click();
    expect(await destination.count()).toBe(0);
    await page.getByLabel('Replace').check();
    await page.getByLabel('Access key ID').fill('SECOND');
    await page.getByLabel('Secret access key').fill('n3wer');
    await press(page, 'Save');
    await press(page, 'Send a test');
    await sees(page, 'Your queue confirmed it.');
    expect(await page.getByRole('dialog').locator('.badge.good').innerText()).toBe('Confirmed');
    expect(sqs.requests[0].headers.authorization).toMatch(/Credential=SECOND\/\d+\/eu-west-1\//);
  },
);

browserTest("the search finds an event by its provider's id, even if a document has the same", async () => {
  const { tenant } = await aviso.customer();
  await tenant.publish({ id: '57', type: 'invoice.issued', subject: '58' });
  await tenant.publish({ id: '58', type: 'invoice.cancelled' });
  const page = await open(await linkFor(tenant));
  const lists = (type) =>
    eventually(async () =>
      expect(await page.locator('tbody tr').allInnerTexts()).toEqual([expect.stringContaining(type)]),
    );
  await press(page, 'Deliveries');

  for (const id of ['57', '58']) {
    await page.getByRole('searchbox').fill(id);
    await press(page, 'Search');
    await lists('invoice.issued');
  }
  await press(page, 'Show the event');
  await lists('invoice.cancelled');
});

browserTest("a delivery shows the very request, and others' text only as text", async () => {
  const { tenant, receiver } = await aviso.customer(
    { profile: 'dte', description: MARKUP, retry_schedule: [] },
    { status: 500, body: MARKUP },
  );
  const subject = `F/1%20 ${MARKUP}`;
  await tenant.publish();
  const id = await tenant.publish(
    tenant.eventWithData('{"total": 168.00}', { type: 'documento.sellado', subject }),
  );
  await tenant.delivery(id, { status: 'failed' });
  const sent = await receiver.requestFor(id);

  const page = await open(await linkFor(tenant));
  await press(page, 'Deliveries');
  await page.getByRole('searchbox').fill(` ${id} `);
  await press(page, 'Search');
  await eventually(async () => expect(await page.locator('tbody tr').count()).toBe(1));
  await press(page, 'documento.sellado');
  await sees(page, `X-Firma: ${sent.headers['x-firma']}`);
  expect(await page.locator('pre').allTextContents()).toEqual([
    MARKUP,
    expect.stringMatching(/^date: /m),
    expect.stringMatching(/^X-Firma: /m),
    sent.text,
  ]);
  expect(await page.locator('main img, main script').count()).toBe(0);

  receiver.behaviour = 200;
  await press(page, 'Resend');
  await sees(page, 'Your server accepted it.');
  await press(page, subject);
  await sees(page, '{"total": 168.00}');
  await eventually(async () => expect(await page.title()).toBe(`${subject} · Facturas <b>Ya</b>`));
});

browserTest('a sign-in leaves the address, survives a reload, and ends with its key', async () => {
  const tenant = await aviso.tenant({ environment: 'test' });
  const page = await open(await linkFor(tenant, { scopes: ['webhooks:read'] }));
  await press(page, 'Endpoints');
  await page.reload();
  await sees(page, 'No endpoints yet.');
  expect(page.url()).toBe(panel(`/@${tenant.id}/test/endpoints`));
  expect(await page.getByRole('banner').innerText()).toMatch(/^Test/);
  expect(await page.getByText('Add an endpoint').count()).toBe(0);

  const [key] = bodyOf(await aviso.admin.get(`/v1/keys?tenant_id=${tenant.id}`)).data;
  await aviso.admin.delete(`/v1/keys/${key.id}`);
  await press(page, 'Deliveries');
  await sees(page, 'is not valid, or has expired');
});

browserTest('a bookmark opens after signing in, by keyboard alone, and an outage is shown', async () => {
  const { tenant } = await aviso.customer();
  const { id } = await tenant.delivery(await tenant.publish());
  const page = await signIn(` Bearer ${tenant.key}`, `/deliveries/${id}`);
  await sees(page, 'Your server accepted it.');

  await page.route('**/v1/stats*', (route) => route.abort());
  await page.getByRole('link', { name: 'Skip to the content' }).focus();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await sees(page, 'The service is not answering.');
  await page.unroute('**/v1/stats*');
  await press(page, 'Try again');
  await page.getByRole('slider').first().press('ArrowLeft');
  expect(await page.getByRole('slider').first().getAttribute('aria-valuenow')).toBe('22');
  await press(page, 'Español');
  await sees(page, 'Tasa de éxito');
});

browserTest('the admin finds a tenant, a failing endpoint and a rejected record', async () => {
  const { tenant, receiver } = await aviso.customer({ retry_schedule: [] }, 503);
  await aviso.admin.put(`/v1/tenants/${tenant.id}`, { name: 'Panadería Muñoz' });
  await tenant.delivery(await tenant.publish(), { status: 'failed' });
  await aviso.topics.produce('events', [tenant.event({ id: 'evt_mended', environment: 'prod' })]);
  await aviso.topics.find('events.rejected', 'evt_mended');

  const page = await signIn(aviso.adminKey);
  await page.getByRole('searchbox').fill('muñoz');
  await press(page, 'Search');
  await eventually(async () => expect(await page.locator('tbody tr').count()).toBe(1));
  await press(page, 'Test');
  await sees(page, 'No deliveries in this period.');
  await press(page, 'Failing endpoints');
  await press(page, receiver.url);
  await sees(page, 'HTTP 503');
  expect(await page.getByRole('banner').innerText()).toMatch(/^Live/);

  await press(page, 'Rejected records');
  await page.getByText('environment must be').click();
  await page.getByLabel('Value').fill((await page.getByLabel('Value').inputValue()).replace('prod', 'live'));
  await press(page, 'Publish again');
  await receiver.requestFor('evt_mended');
});
