import { readFileSync } from 'node:fs';
import { bodyOf, eventually } from '@aviso/harness';
import { barriersOf, browserTest, linkFor, press, sees } from '../browser';
import type { Stage } from './stage';

export function partnerCases({ aviso, open, panel, signIn }: Stage): void {
  browserTest.each(['viewer', 'support'])(
    "%s is led from a taxpayer's document to its copy, and not to another taxpayer's",
    async (role) => {
      const { tenant: partner, receiver } = await aviso.customer();
      const [bakery, garage] = await Promise.all([aviso.tenant(), aviso.tenant()]);
      for (const taxpayer of [bakery, garage]) {
        bodyOf(await aviso.admin.patch(`/v1/tenants/${taxpayer.id}`, { partner_id: partner.id }));
        await taxpayer.publish({ subject: 'A-1' });
      }
      await receiver.received(2);
      const { key } = bodyOf(await aviso.admin.post('/v1/keys', { role, name: 'Ana Muñoz' }), 201);
      const page = await signIn(key, `/@${bakery.id}/live/documents?subject=A-1`);

      await sees(page, 'This page does not show whether its events arrived there.');
      await press(page, "See the partner's deliveries");
      await page.getByRole('row').filter({ hasText: bakery.id }).waitFor();
      expect(await page.locator('tbody tr').count()).toBe(1);

      await page.goto(panel(`/@${partner.id}/live/documents?subject=A-1&origin_tenant_id=${garage.id}`));
      await page.locator('tbody tr, .timeline > li').first().waitFor();
      expect(await page.locator('tbody tr, .timeline > li').count()).toBe(1);
    },
  );

  browserTest(
    "a partner tells its taxpayers' documents apart, and loses those of one that is deleted",
    async () => {
      const { tenant: partner, receiver } = await aviso.customer();
      const [bakery, garage] = await Promise.all([aviso.tenant(), aviso.tenant()]);
      for (const [taxpayer, estado] of [
        [bakery, 'SELLADO'],
        [garage, 'RECHAZADO'],
      ] as const) {
        bodyOf(await aviso.admin.patch(`/v1/tenants/${taxpayer.id}`, { partner_id: partner.id }));
        await taxpayer.publish({ subject: 'A-1', data: { estado } });
      }
      await receiver.received(2);
      const link = await linkFor(partner, { scopes: ['webhooks:read', 'events:read'] });
      const phone = { locale: 'es-SV', viewport: { width: 360, height: 740 } };
      const page = await open(link.replace(/\/?#/, '/documents?subject=A-1#'), phone);
      const rowOf = ({ id }) => page.getByRole('row').filter({ hasText: id });

      await sees(page, 'Varios contribuyentes tienen un documento con este id.');
      await rowOf(garage).getByRole('link').click();
      await sees(page, `Contribuyente: ${garage.id}`);
      await sees(page, 'RECHAZADO');
      expect(await page.locator('.timeline > li').count()).toBe(1);

      await page.goto(new URL('/panel/deliveries', page.url()).href);
      await page.getByLabel('Contribuyente').selectOption(bakery.id);
      await rowOf(garage).waitFor({ state: 'detached' });
      await rowOf(bakery).waitFor();
      expect(await barriersOf(page)).toEqual([]);
      await press(page, 'A-1');
      await sees(page, 'SELLADO');

      const receipts = async () => bodyOf(await partner.api.get('/v1/evidence/receipts?subject=A-1'));
      await eventually(async () => expect((await receipts()).data).toHaveLength(2));
      const [download] = await Promise.all([
        page.waitForEvent('download'),
        press(page, 'Descargar la evidencia'),
      ]);
      const [header, receipt, end] = readFileSync(await download.path(), 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      expect([header.scope, end.receipts]).toEqual([{ subject: 'A-1', origin_tenant_id: bakery.id }, 1]);
      expect(JSON.parse(atob(receipt.entry)).origin_tenant_id).toBe(bakery.id);
      expect(atob(receipt.body)).toBe(receiver.requests.find(({ text }) => text.includes('SELLADO')).text);
      await press(page, 'Informe para imprimir');
      await sees(page, 'Notificación entregada');
      expect((await page.locator('.report').innerText()).match(/Notificación entregada/g)).toHaveLength(1);
      await sees(page, bakery.id);

      bodyOf(await aviso.admin.delete(`/v1/tenants/${bakery.id}`), 202);
      await eventually(async () => expect(await receipts()).toMatchObject({ data: [{}], altered: [] }));
      await page.goto(new URL('/panel/documents?subject=A-1', page.url()).href);
      await sees(page, `Contribuyente: ${garage.id}`);
    },
  );
}
