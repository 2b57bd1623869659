import { bodyOf } from '@aviso/harness';
import { barriersOf, browserTest, press, sees } from '../browser';
import type { Stage } from './stage';

export function searchCases({ aviso, panel, signIn }: Stage): void {
  browserTest(
    "one box leads staff to any tenant's document, event or delivery, and lists several matches",
    async () => {
      const [{ tenant }, other] = await Promise.all([aviso.customer(), aviso.tenant()]);
      bodyOf(await aviso.admin.put(`/v1/tenants/${tenant.id}`, { name: 'Pupusería Zúñiga' }));
      bodyOf(await aviso.admin.put(`/v1/tenants/${other.id}`, { name: 'Zúñiga e Hijos' }));
      const eventId = await tenant.publish({ subject: 'CCF 9/2026' });
      const { id } = await tenant.delivery(eventId);
      const { key } = bodyOf(await aviso.admin.post('/v1/keys', { name: 'Marta', role: 'support' }), 201);
      const page = await signIn(key, '', { locale: 'es-SV', viewport: { width: 360, height: 740 } });
      const home = panel(`/@${tenant.id}/live`);

      async function search(text: string): Promise<void> {
        await page.getByRole('textbox', { name: 'Buscar en todos los clientes' }).fill(text);
        await page.keyboard.press('Enter');
      }

      await search('zuniga');
      await sees(page, 'Zúñiga e Hijos');
      expect(await barriersOf(page)).toEqual([]);
      await press(page, 'Pupusería Zúñiga');
      await page.waitForURL(home);
      await search(' "CCF 9/2026" ');
      await sees(page, 'Estado actual');
      await search(eventId);
      await page.waitForURL(`${home}/deliveries?search=${eventId}&*`);
      await search(id);
      await page.waitForURL(`${home}/deliveries/${id}`);
      await page.goBack();
      await page.waitForURL(`${home}/deliveries?search=${eventId}&*`);
    },
  );
}
