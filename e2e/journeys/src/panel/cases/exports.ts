import { readFileSync } from 'node:fs';
import { barriersOf, browserTest, linkFor, press, sees } from '../browser';
import type { Stage } from './stage';

export function exportCases({ aviso, open }: Stage): void {
  browserTest(
    'a reader in Spain gets what the page lists, for their Excel, and never a part of it',
    async () => {
      const { tenant } = await aviso.customer();
      for (const subject of ['Muñoz', 'other']) await tenant.delivery(await tenant.publish({ subject }));
      const page = await open(await linkFor(tenant), {
        locale: 'es-ES',
        viewport: { width: 360, height: 740 },
      });
      const saved = [];
      page.on('download', (download) => saved.push(download));
      await page.goto(new URL('/panel/deliveries?search=Muñoz', page.url()).href);
      await press(page, 'Exportar');

      const headers = { 'content-disposition': 'attachment; filename="a.csv"' };
      await page.route('**/v1/exports/**', (route) => route.fulfill({ headers, body: 'a;b\r\n"' }), {
        times: 1,
      });
      await press(page, 'Descargar');
      await sees(page, 'no se guardó ningún archivo');

      const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Descargar')]);
      await sees(page, 'La exportación está completa.');
      expect(saved).toEqual([download]);
      expect(download.suggestedFilename()).toBe(`deliveries-${tenant.id}-${tenant.environment}.csv`);
      expect(readFileSync(await download.path(), 'utf8')).toMatch(
        /^\uFEFFcreated_at;.*\r\n.*;"Muñoz";.*\r\n$/,
      );
      expect(await barriersOf(page)).toEqual([]);
    },
  );
}
