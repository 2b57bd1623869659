import { useLedger } from '@aviso/harness/ledger';
import { findFeed } from '@aviso/ledger-core';
import { ledgerPort } from './ledger-port';

const ledger = useLedger();
const TEST = { id: 'evt_test', type: 'webhook.test', data: Buffer.from('{}') };
const endpointOf = (tenantId) => ({ tenantId, environment: 'live', endpointId: `ep_${tenantId}` });
const inTransaction = (work) => ledger.database.unitOfWork(work);

it('stores a test event with one delivery, and returns its wake', async () => {
  const wakes = await inTransaction((unit) => ledgerPort.addTestEvent(unit, endpointOf('acme'), TEST));

  expect(wakes).toMatchObject([{ endpointId: 'ep_acme', tenantId: 'acme', deliveryIds: { length: 1 } }]);
  expect(
    await ledger.server.query(
      `SELECT kind FROM ledger.queue JOIN ledger.events USING (feed_id, position) WHERE endpoint_id = 'ep_acme'`,
    ),
  ).toEqual([{ kind: 'test' }]);
});

it("puts a test ahead of its endpoint's backlog, and tells the lane how far back to look", async () => {
  const add = (id) =>
    inTransaction((unit) => ledgerPort.addTestEvent(unit, endpointOf('busy'), { ...TEST, id }));
  await add('evt_waiting');
  await ledger.server.query(`UPDATE ledger.queue SET due_at = '2026-01-01Z' WHERE endpoint_id = 'ep_busy'`);

  const [{ dueAtMs }] = await add('evt_first');

  expect(dueAtMs).toBeLessThan(Date.parse('2026-01-01T00:00:00Z'));
  expect(
    await ledger.server.query(
      `SELECT id FROM ledger.queue JOIN ledger.events USING (feed_id, position) WHERE endpoint_id = 'ep_busy' ORDER BY due_at`,
    ),
  ).toEqual([{ id: 'evt_first' }, { id: 'evt_waiting' }]);
});

it("leaves nothing behind when its caller's transaction rolls back", async () => {
  const undone = inTransaction(async (unit) => {
    await ledgerPort.addTestEvent(unit, endpointOf('undone'), TEST);
    await ledgerPort.reportDisabled(unit, endpointOf('undone'), { reason: 'manual' });
    throw new Error('Undone');
  });

  await expect(undone).rejects.toThrow('Undone');
  expect(await ledger.server.dump()).not.toContain('undone');
});

it("puts a forgotten tenant's feed out of reach, and no other tenant's", async () => {
  for (const tenantId of ['gone', 'kept'])
    await inTransaction((unit) => ledgerPort.addTestEvent(unit, endpointOf(tenantId), TEST));

  await inTransaction((unit) => ledgerPort.forgetTenant(unit, 'gone'));

  expect(await findFeed(ledger.database, endpointOf('gone'))).toBeUndefined();
  expect(await findFeed(ledger.database, endpointOf('kept'))).toMatchObject({ position: 1 });
});
