import { bodyOf, eventually, run, SERVICES, useInstallation } from '@aviso/harness';
import { describeWith, useMailServer } from '@aviso/harness/mailpit';
import { useBrowser } from '../panel/browser';
import { TestIssuer } from './issuer';
import { issuerCases } from './issuer-cases';
import { embeddingCases, useProviderSite } from './embedding';

// One installation, set up as a provider with staff and customers sets it up. Whatever a feature needs before the
// services start goes in a `beforeAll` above `useInstallation`, which puts its variables here.
const env: Record<string, string> = {};

const mailpit = useMailServer(env);
const issuer = new TestIssuer();
beforeAll(async () => void Object.assign(env, await issuer.variables()));
const siteUrl = useProviderSite(env);

const aviso = useInstallation({ layout: [SERVICES], env });
const open = useBrowser();

describe("staff sign-in, and the provider's own keys", () => issuerCases(aviso, issuer, open));

describeWith('mailpit')("mail to a customer's contacts", () => {
  test('tells of an outage, of its end and of a disabling, over TLS and with a password', async () => {
    const { tenant, receiver } = await aviso.customer({ retry_schedule: Array(30).fill('1s') }, 503);
    const asAdmin = { AVISO_URL: aviso.processes[0].url, AVISO_KEY: aviso.adminKey };
    const settings = ['--contacts', 'Ana <ana@ACME.test>', '--locale', 'es', '--json'];
    const { json } = await run(['tenants', 'set', tenant.id, ...settings], asAdmin);
    expect(json).toMatchObject([{ contacts: ['ana@acme.test'], locale: 'es' }]);
    const lastSays = (words: string) =>
      eventually(async () => expect((await mailpit.inbox('ana@acme.test')).at(-1)?.Text).toContain(words));

    await Promise.all([tenant.publish(), tenant.publish()]);
    await lastSays('La última respuesta fue HTTP 503');
    receiver.behaviour = 200;
    await lastSays('1 endpoint se recuperó');
    receiver.behaviour = 410;
    await tenant.publish();
    await lastSays('respondió que ya no existe');

    bodyOf(await aviso.admin.delete(`/v1/tenants/${tenant.id}`), 202);
    expect(await aviso.database.query('SELECT FROM ledger.mailboxes')).toEqual([]);
  });

  test('waits for a server that takes none, which the doctor tells of', async () => {
    const { tenant, endpoint } = await aviso.customer();
    bodyOf(await aviso.admin.patch(`/v1/tenants/${tenant.id}`, { contacts: ['luis@acme.test'] }));
    await mailpit.answer({ Sender: 451 });
    bodyOf(await tenant.api.patch(`/v1/endpoints/${endpoint.id}`, { status: 'disabled' }));
    const age = `UPDATE ledger.mailboxes SET waiting_since = now() - interval '1 hour' WHERE failures > 0 RETURNING id`;
    await eventually(async () => expect(await aviso.database.query(age)).toHaveLength(1));

    const { output } = await run(['doctor'], aviso.env);
    expect(output).toMatch(new RegExp(`contacts has been due for 3\\d{3} s.*${tenant.id}: .*451`));
    await mailpit.answer();
    await eventually(async () => expect(await mailpit.inbox('luis@acme.test')).toHaveLength(1));
  });

  test('can be tried by an operator', async () => {
    expect(await run(['mail', 'trial', 'operator@dte.test'], env)).toMatchObject({ code: 0 });
    expect(await mailpit.inbox('operator@dte.test')).toMatchObject([
      { Subject: expect.stringMatching(/^\[Test\] .* is failing \(Made-up company\)$/) },
    ]);
  });
});

describe("the panel in the provider's own site", () => embeddingCases(aviso, open, siteUrl));
