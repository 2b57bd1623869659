import { readAuditEntries } from '@aviso/audit-log';
import { ADMIN, newRealm, useSubscriptions } from '../test/use-subscriptions';
import { EndpointStream, SYSTEM } from './endpoints/stream/endpoint-stream';

const service = useSubscriptions();
const keyed = ({ caller }, key) => ({ key, asSent: key, route: key, fingerprint: 'same', caller });

/** Oldest first. */
const entriesOf = async ({ tenantId }) =>
  (await readAuditEntries(service.database.planned, { tenantId }, 100)).reverse();
const actionsOf = async (realm) => (await entriesOf(realm)).map(({ action }) => action);

test("an endpoint's entries name who changed which fields, hold no value, and outlive the tenant", async () => {
  const { admin, id, edit } = await service.endpoint({ url: 'https://erp.test/hooks?token=hush' });
  await edit({
    url: 'https://erp.test/hooks?token=hush-2',
    headers: { 'X-Key': 'hush' },
    description: 'hush',
  });
  await edit({ description: 'hush' });
  await expect(edit({ profile: 'dte' })).rejects.toMatchObject({ kind: 'forbidden' });
  await service.database.unitOfWork(async (unit) => {
    const stream = await EndpointStream.open(unit, { ...admin, caller: SYSTEM }, id);
    await stream.execute({ type: 'give_up', reason: 'gone', epoch: stream.endpoint.epoch });
  });
  await service.eraser.erase(ADMIN, admin.tenantId);

  const entries = await entriesOf(admin);
  expect(entries).toMatchObject([
    { action: 'endpoint.created', actor: { kind: 'admin' }, target: id, environment: 'live' },
    {
      action: 'endpoint.edited',
      actor: { kind: 'token', id: 'oauth:ana' },
      details: { fields: ['url', 'description', 'headers'] },
    },
    { action: 'endpoint.disabled', actor: { kind: 'system' }, details: { reason: 'gone' } },
    { action: 'tenant.erased', target: admin.tenantId, environment: null },
  ]);
  expect(JSON.stringify(entries)).not.toMatch(/hush|whsec_|erp\.test/);
});

test('a repeated request changes nothing, and has an entry only if it shows a secret again', async () => {
  const { admin } = newRealm();
  const key = { tenant_id: admin.tenantId, environment: 'live', scopes: ['webhooks:read'] };
  const twice = async (request) => (await request()) && request();

  const { id } = await twice(() =>
    service.commands.create(admin, { url: 'https://erp.test' }, keyed(admin, 'create')),
  );
  await twice(() =>
    service.commands.edit(admin, id, { description: 'ERP' }, { keyed: keyed(admin, 'edit') }),
  );
  await twice(() => service.secrets.roll(admin, id, {}, keyed(admin, 'roll')));
  await twice(() => service.keys.create(ADMIN, key, keyed(admin, 'key')));
  await twice(() => service.links.create(admin, {}, 'https://aviso.test', keyed(admin, 'link')));

  expect(await actionsOf(admin)).toEqual([
    ...['endpoint.created', 'endpoint.secret_revealed'],
    'endpoint.edited',
    ...['endpoint.secret_rolled', 'endpoint.secret_revealed'],
    ...['key.created', 'key.revealed'],
    ...['panel_link.created', 'panel_link.revealed'],
  ]);
});

test("every reveal by staff has an entry, and a tenant's program has one an hour", async () => {
  const { admin, tenant, id } = await service.endpoint();

  for (const actor of [admin, admin, tenant, tenant]) await service.secrets.reveal(actor, id);

  const reveals = (await entriesOf(admin)).filter(({ action }) => action === 'endpoint.secret_revealed');
  expect(reveals.map(({ actor }) => actor.id)).toEqual(['admin', 'admin', 'oauth:ana']);
});

test("a tenant's entries give the new hold, retention and partner, and only the names of other settings", async () => {
  const { admin } = newRealm();
  const patch = (request) => service.tenants.patch(ADMIN, admin.tenantId, request);

  await patch({ name: 'Ferretería Sol', partner_id: 'accountants' });
  await patch({ name: 'Ferretería Sol', partner_id: 'accountants' });
  await patch({ legal_hold: true, partner_id: null });

  expect((await entriesOf(admin)).map(({ details }) => details)).toEqual([
    { fields: ['name', 'partner_id'], partner_id: 'accountants' },
    { fields: ['legal_hold', 'partner_id'], legal_hold: true, partner_id: null },
  ]);
});
