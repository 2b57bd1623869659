import { bodyOf, eventually } from '@aviso/harness';
import { browserTest, linkFor, press, sees } from '../browser';
import type { Stage } from './stage';

const AGE = `
  WITH endpoints AS (UPDATE subscriptions.endpoints SET created_at = created_at - $2::interval WHERE tenant_id = $1),
    streams AS (UPDATE subscriptions.events SET recorded_at = recorded_at - $2::interval WHERE owner = $1)
  UPDATE ledger.events SET accepted_at = accepted_at - $2::interval
  WHERE feed_id IN (SELECT id FROM ledger.feeds WHERE tenant_id = $1)`;

export function recoveryCases({ aviso, open }: Stage): void {
  browserTest(
    'what a disable of several days lost is named, recovered and followed until it arrives',
    async () => {
      const { tenant } = await aviso.customer({ description: 'Shop' });
      const receiver = await aviso.receiver(500);
      const options = { url: receiver.url, description: 'ERP', retry_schedule: ['1h'] };
      const { id } = bodyOf(await tenant.api.post('/v1/endpoints', options), 201);
      const setStatus = async (status) => bodyOf(await tenant.api.patch(`/v1/endpoints/${id}`, { status }));
      await setStatus('disabled');
      for (let count = 0; count < 3; count++) await tenant.publish();
      await aviso.database.query(AGE, [tenant.id, '4 days']);
      await tenant.publish();
      await setStatus('enabled');

      const page = await open(await linkFor(tenant));
      const dialog = page.getByRole('dialog');
      await sees(page, /ERP: 4 missed events since/);
      await press(page, 'Deliveries');
      await press(page, 'Recover missed events');
      expect(await dialog.getByLabel('Endpoint').inputValue()).toBe(id);
      await press(page, '24 hours');
      await sees(page, 'Some older events did not arrive either');
      await press(page, 'The first missed event');
      await press(page, 'Recover');
      await dialog.getByText('Delivered: 0. Pending: 4. Failed: 0.').waitFor();
      await sees(page, 'Some events have not arrived yet');
      expect(await dialog.innerText()).toContain('ERP');
      expect(await dialog.locator('.good').count()).toBe(0);

      await page.reload();
      await press(page, 'See its progress');
      await expectAttempted();
      receiver.behaviour = 200;
      bodyOf(await tenant.api.post('/v1/recoveries', { endpoint_id: id, include_pending: true }), 202);
      await dialog.locator('.good').getByText('Everything that this recovery sent has arrived.').waitFor();
      await sees(page, 'Delivered: 4. Pending: 0. Failed: 0.');

      /** A recovery leaves alone a delivery whose first attempt is still in flight. */
      function expectAttempted(): Promise<void> {
        return eventually(async () => {
          const { data } = bodyOf(await tenant.api.get(`/v1/deliveries?endpoint_id=${id}`));
          expect(data).toMatchObject(Array(4).fill({ attempt_count: 1 }));
        });
      }
    },
  );
}
