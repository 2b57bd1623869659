import { bodyOf } from '@aviso/harness';
import { browserTest, linkFor, sees } from '../browser';
import type { Stage } from './stage';

export function auditCases({ aviso, open }: Stage): void {
  browserTest(
    'a customer sees who of the staff read its document, and goes from there to the delivery',
    async () => {
      const { tenant } = await aviso.customer();
      const { id } = await tenant.delivery(await tenant.publish({ subject: 'DTE-1' }));
      const { key } = bodyOf(
        await aviso.admin.post('/v1/keys', { role: 'support', name: 'Atención <b>' }),
        201,
      );
      bodyOf(await tenant.admin.withKey(key).get(`/v1/deliveries/${id}`));

      const page = await open(await linkFor(tenant), { locale: 'es-SV' });
      await page.getByRole('link', { name: 'Registro de auditoría' }).click();
      await page.locator('td', { hasText: 'Creó un endpoint' }).waitFor();
      await page.getByLabel('Quién').fill(' atencion <b>');
      await page.keyboard.press('Enter');
      await page.waitForFunction(() => document.querySelectorAll('tbody tr').length === 1);

      expect(await page.locator('tbody tr').innerText()).toMatch(
        /Atención <b>\s+Personal: Soporte\s+Leyó los datos de una entrega/,
      );
      await page.getByRole('link', { name: id }).click();
      await sees(page, 'DTE-1');
    },
  );
}
