import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import {
  blocksOf,
  bodyOf,
  eventually,
  inTurn,
  run,
  SERVICES,
  type Tenant,
  useInstallation,
} from '@aviso/harness';
import { judgeInGo, testWithSumdb } from '@aviso/harness/sumdb';
import { barriersOf, browserTest, linkFor, press, sees, useBrowser } from '../panel/browser';

/** A folder to save a picture of each page in. */
const { AVISO_TEST_SCREENSHOTS } = process.env;
const SUBJECT = 'DTE-03-M001P001-000000000000057';

const folder = mkdtempSync(join(tmpdir(), 'aviso-evidence-'));
const archive = join(folder, 'archive');
const aviso = useInstallation({
  layout: [SERVICES],
  env: { AVISO_ARCHIVE_URL: archive, AVISO_PURGE_INTERVAL: '200ms' },
});
const open = useBrowser();
afterAll(() => rmSync(folder, { recursive: true }));

/** A document's receipts, once it has this many. */
function receiptsOf(tenant: Tenant, count: number, subject = SUBJECT) {
  return eventually(async () => {
    const { data } = bodyOf(await tenant.api.get(`/v1/evidence/receipts?subject=${subject}`));
    expect(data).toHaveLength(count);
    return data;
  });
}

/** A customer who was told that an invoice was rejected, at the second attempt. Both attempts are sealed. */
async function toldCustomer() {
  const replies = inTurn(
    { status: 502, body: '<h1>Servicio no disponible</h1>' },
    { status: 200, body: 'Recibido, señores' },
  );
  const { tenant, receiver, endpoint } = await aviso.customer({ retry_schedule: ['1s'] }, replies);
  const data = '{"estado": "RECHAZADO", "total": 168.00}';
  const eventId = await tenant.publish(
    tenant.eventWithData(data, { subject: SUBJECT, type: 'documento.rechazado' }),
  );
  const delivery = await tenant.delivery(eventId);
  return { tenant, receiver, endpoint, delivery, receipts: await receiptsOf(tenant, 2) };
}

async function publicKey(): Promise<string> {
  return bodyOf(await aviso.anonymous.get('/v1/evidence/keys')).data[0].verifier_key;
}

/** Makes the refused attempt look accepted, as somebody with the database could. */
function forgeFirstAttempt({ id }) {
  return aviso.database.query(
    'UPDATE ledger.attempts SET status_code = 200, succeeded = true WHERE delivery_id = $1 AND number = 1',
    [id.slice('dlv_'.length)],
  );
}

test('a receipt has the bytes that arrived, also once the endpoint is gone', async () => {
  const { tenant, receiver, endpoint } = await toldCustomer();
  await tenant.api.delete(`/v1/endpoints/${endpoint.id}`);

  const receipts = await receiptsOf(tenant, 2);

  const arrived = await receiver.received(2);
  expect(receipts.map(({ body }) => Buffer.from(body, 'base64').toString())).toEqual(
    arrived.map(({ text }) => text),
  );
  expect(receipts.map(({ entry }) => JSON.parse(atob(entry)))).toMatchObject(
    [502, 200].map((status_code) => ({ status_code, url: receiver.url, remote_address: '127.0.0.1' })),
  );
});

test('the audit needs only to read the database, and names a row that was edited', async () => {
  const { tenant, delivery } = await toldCustomer();
  const readOnly = Object.assign(new URL(aviso.database.url), {
    search: 'options=-c default_transaction_read_only=on',
  });
  const audit = () =>
    run(['evidence', 'audit', '--tenant', tenant.id], { AVISO_DATABASE_URL: readOnly.href });
  expect(await audit()).toMatchObject({ code: 0, output: expect.stringContaining('Entries: 2. Intact: 2.') });

  await forgeFirstAttempt(delivery);

  expect(await audit()).toMatchObject({
    code: 1,
    output: expect.stringContaining(`CHANGED: Attempt 1 of ${delivery.id}`),
  });
});

test('archived history gives the same receipts and export, is never served altered, and goes with its tenant', async () => {
  const { tenant, delivery, receipts } = await toldCustomer();
  const exported = async () => (await tenant.api.get('/v1/exports/deliveries?format=csv')).text;
  const before = await exported();
  bodyOf(await aviso.admin.patch(`/v1/tenants/${tenant.id}`, { archive_years: 10 }));
  await aviso.database.query(
    `WITH aged AS (UPDATE ledger.deliveries SET closed_at = closed_at - interval '91 days' WHERE id = $1 RETURNING *)
     UPDATE ledger.events SET accepted_at = accepted_at - interval '91 days'
     FROM aged WHERE (events.feed_id, events.position) = (aged.feed_id, aged.position)`,
    [delivery.id.slice('dlv_'.length)],
  );
  await eventually(async () => bodyOf(await tenant.api.get(`/v1/deliveries/${delivery.id}`), 404));
  const [{ key }] = await aviso.database.query('SELECT key FROM ledger.segments');
  const segment = readFileSync(join(archive, key));

  writeFileSync(join(archive, key), segment.subarray(1));
  const refusal = bodyOf(await tenant.api.get(`/v1/evidence/receipts?subject=${SUBJECT}`), 503);
  expect(refusal.code).toBe('archive_unavailable');
  expect((await run(['doctor'], aviso.env)).output).toMatch(/FAILED +archive +1 segment.*\n.*other bytes/);
  writeFileSync(join(archive, key), segment);

  expect(await receiptsOf(tenant, 2)).toEqual(receipts);
  expect(before).toContain(delivery.id);
  expect(await exported()).toBe(before);
  expect(await run(['evidence', 'audit', '--tenant', tenant.id], aviso.env)).toMatchObject({ code: 0 });

  bodyOf(await aviso.admin.delete(`/v1/tenants/${tenant.id}`), 202);
  await eventually(() => expect(readdirSync(archive)).toEqual([]));
});

browserTest("a document's page gives a file that verifies offline, and a report to print", async () => {
  const { tenant, delivery } = await toldCustomer();
  const accepting = await aviso.receiver();
  await tenant.createEndpoint({ url: accepting.url, events: ['documento.sellado'] });
  await tenant.publishBatch(Array(2).fill({ subject: SUBJECT, type: 'documento.sellado' }));
  await receiptsOf(tenant, 6);
  const link = (await linkFor(tenant)).replace(/\/?#/, `/documents?subject=${SUBJECT}#`);
  const page = await open(link, {
    locale: 'es-SV',
    colorScheme: 'dark',
    viewport: { width: 360, height: 740 },
  });
  async function picture(name: string) {
    if (!AVISO_TEST_SCREENSHOTS) return;
    await page.evaluate('scrollTo(0, 0)');
    await page.screenshot({ path: `${AVISO_TEST_SCREENSHOTS}/receipts-${name}.png`, fullPage: true });
  }
  const downloads = [];
  page.on('download', (download) => downloads.push(download));

  // The link fails between two pages of receipts.
  await page.route(/receipts.+cursor=/, (route) => route.abort(), { times: 1 });
  await press(page, 'Descargar la evidencia');
  await sees(page, 'El servicio no responde.');
  await press(page, 'Descargar la evidencia');
  await sees(page, 'Comprobantes en el archivo: 6.');
  await picture('document');
  await eventually(() => expect(downloads).toHaveLength(1));
  const file = join(folder, downloads[0].suggestedFilename());
  await downloads[0].saveAs(file);
  expect(file).toBe(join(folder, `${SUBJECT}.evidence.jsonl`));
  expect(await run(['evidence', 'verify', file, '--public-key', await publicKey()])).toMatchObject({
    code: 0,
  });

  await press(page, 'Informe para imprimir');
  await sees(page, 'Intento 1: fallido (HTTP 502)');
  await sees(page, '<h1>Servicio no disponible</h1>');
  await sees(page, 'Recibido, señores');
  await sees(page, /Notificación entregada: .+ GMT-6/);
  expect(await barriersOf(page)).toEqual([]);
  await picture('report');
  if (AVISO_TEST_SCREENSHOTS)
    await page.pdf({ path: `${AVISO_TEST_SCREENSHOTS}/receipts-report.pdf`, format: 'A4' });

  await forgeFirstAttempt(delivery);
  await page.reload();
  await page.emulateMedia({ media: 'print' });
  await sees(page, `Intento 1 de ${delivery.id}. No coincide con lo que se selló.`);
  await picture('altered');
  expect(await page.locator('.report section').first().locator('h3').allInnerTexts()).toEqual([
    'Intento 2: entregado (HTTP 200)',
  ]);
  expect(await page.locator('nav:visible, button:visible').count()).toBe(0);
});

describe('an evidence file', () => {
  const cliEnv = (tenant: Tenant) => ({ AVISO_URL: aviso.processes[0].url, AVISO_KEY: tenant.key });

  test("is made by the docs' commands, verifies after a change of key, and fails once a row is edited", async () => {
    const { tenant, delivery } = await toldCustomer();
    const cwd = mkdtempSync(join(folder, 'docs-'));
    const script = blocksOf('receipts', 'sh')
      .join('\n')
      .replaceAll('--subject A-1001', `--subject ${SUBJECT}`);
    const { stdout } = await promisify(execFile)(
      'bash',
      ['-ec', `aviso() { "${process.execPath}" "${resolve('bin/aviso.js')}" "$@"; }\n${script}`],
      { cwd, env: { PATH: process.env.PATH, ...cliEnv(tenant) } },
    );
    expect(stdout.match(/^VERIFIED/gm)).toHaveLength(3);
    expect(stdout).toMatch(/failed, status 502.+delivered, status 200.+"Recibido, señores"/s);
    expect(stdout).toContain('The record of 2 attempts existed when you got your checkpoint');

    const evidence = (...args: string[]) => run(['evidence', ...args], cliEnv(tenant));
    const [earlier, file, keys] = ['A-1001.evidence.jsonl', 'later.jsonl', 'keys.txt'].map((name) =>
      join(cwd, name),
    );
    const verify = () => evidence('verify', file, '--public-key', keys, '--checkpoint', earlier);
    expect(await run(['evidence', 'rotate-key'], aviso.env)).toMatchObject({ code: 0 });
    await tenant.publish({ subject: SUBJECT });
    await receiptsOf(tenant, 3);
    await evidence('keys', '--out', keys);
    await evidence('export', '--since', '1h', '--checkpoint', earlier, '--out', file);
    expect(await verify()).toMatchObject({
      code: 0,
      output: expect.stringContaining('since when the record of 1 attempt has existed'),
    });

    await forgeFirstAttempt(delivery);
    expect(
      await evidence('export', '--delivery', delivery.id, '--checkpoint', earlier, '--out', file),
    ).toMatchObject({
      code: 1,
    });
    expect(await verify()).toMatchObject({
      code: 1,
      output: expect.stringContaining(
        `Line 2: The record of this attempt (${delivery.id}) is not what the log sealed`,
      ),
    });
  });

  testWithSumdb("holds receipts and proofs that Go's sumdb packages accept", async () => {
    const { tenant, receipts } = await toldCustomer();
    await tenant.publishBatch(Array(5).fill({ subject: SUBJECT }));
    const later = await receiptsOf(tenant, 7);
    const { proof } = bodyOf(await tenant.api.get('/v1/evidence/consistency?from=2&to=7'));
    const keys = bodyOf(await aviso.anonymous.get('/v1/evidence/keys')).data.map((key) => key.verifier_key);
    const grown = { earlier: receipts[0].checkpoint, proof, checkpoint: later[0].checkpoint };
    const swapped = { ...later[0], entry: later[1].entry };

    expect(judgeInGo(keys, [...receipts, ...later, grown, swapped])).toEqual([
      ...Array(10).fill('ok'),
      'invalid transparency proof',
    ]);
  });
});
