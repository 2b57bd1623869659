import { newRealm, useSubscriptions } from '../../test/use-subscriptions';

const service = useSubscriptions();

const create = (actor, request = {}) => service.links.create(actor, request, 'https://aviso.test');
const inMs = (delayMs) => new Date(service.clock.nowMs() + delayMs).toISOString();

test('a link lasts an hour by default, and never longer than the credential that makes it', async () => {
  const { admin, tenant } = newRealm();
  const expiring = { ...tenant, caller: { ...tenant.caller, expiresAtMs: service.clock.nowMs() + 5_000 } };

  expect(await create(admin)).toMatchObject({ expires_at: inMs(3_600_000) });
  expect(await create(admin, { expires_in_seconds: 60 })).toMatchObject({ expires_at: inMs(60_000) });
  expect(await create(expiring, { expires_in_seconds: 60 })).toMatchObject({ expires_at: inMs(5_000) });
  const vouched = { ...tenant, caller: { ...tenant.caller, id: 'vouched:erp' } };
  expect(await create(vouched, { expires_in_seconds: 86_400 })).toMatchObject({
    expires_at: inMs(3_600_000),
  });
});

test('a link is listed until it expires, and is removed when the next one is made', async () => {
  const { admin } = newRealm();
  const listed = async () => (await service.links.page(admin, {})).data.map(({ id }) => id);
  const { id } = await create(admin, { expires_in_seconds: 86_400 });

  service.clock.advance(86_399_999);
  expect(await listed()).toEqual([id]);
  service.clock.advance(2);
  expect(await listed()).toEqual([]);

  await create(admin);
  expect(await service.server.query('SELECT FROM subscriptions.keys WHERE id = $1', [id])).toEqual([]);
});
