import { bodyOf, eventually } from '@aviso/harness';
import { barriersOf, browserTest, press, sees } from '../browser';
import type { Stage } from './stage';

export function rejectedCases({ aviso, signIn }: Stage): void {
  browserTest('records are found, corrected and published once, on a phone in Spanish', async () => {
    const { tenant, receiver } = await aviso.customer();
    const attributes = {
      specversion: '1.0',
      id: '1',
      source: 'billing',
      type: 'invoice.issued',
      tenantid: tenant.id,
      environment: 'prod',
    };
    const headers = Object.fromEntries(
      Object.entries(attributes).map(([name, text]) => [`ce_${name}`, text]),
    );
    const inLatin1 = Buffer.from(JSON.stringify(tenant.event({ data: { name: 'Muñoz' } })), 'latin1');
    await aviso.topics.produce('events', ['{"total": 1.10}'], { headers });
    await aviso.topics.produce('events', [inLatin1, tenant.event({ type: 'no type' })]);
    const listed = async () => bodyOf(await aviso.admin.get(`/v1/rejected-records?q=${tenant.id}`)).data;
    await eventually(async () => expect(await listed()).toHaveLength(3));

    const phone = { locale: 'es-SV', viewport: { width: 360, height: 740 } };
    const page = await signIn(aviso.adminKey, `/rejected?search=${tenant.id}`, phone);
    const open = (text: string) =>
      page.getByRole('row').filter({ hasText: text }).getByRole('button').click();
    const value = page.getByLabel('Valor', { exact: true });

    await open('UTF-8');
    const shown = await value.inputValue();
    for (const [text, refusal] of [
      ['', 'El valor está vacío'],
      [`${shown} `, 'Cambia cada \uFFFD'],
    ]) {
      await value.fill(text);
      await press(page, 'Publicar de nuevo');
      await sees(page, refusal);
    }
    await press(page, 'Leer como Latin-1');
    await press(page, 'Publicar de nuevo');
    await sees(page, 'Se creó 1 entrega.');
    await receiver.received(1);
    expect(receiver.requests[0].text).toContain('Muñoz');
    await press(page, 'Listo');

    await open('environment: debe ser');
    await page.getByLabel('ce_environment', { exact: true }).fill('test');
    await page.getByLabel('ce_tenantid', { exact: true }).fill(`${tenant.id}-x`);
    expect(await barriersOf(page)).toEqual([]);
    await press(page, 'Publicar de nuevo');
    await sees(page, 'No se creó ninguna entrega');
    await press(page, 'Listo');
    await sees(page, 'Publicado, sin entregas');

    await open('no type');
    await tenant.publish({ id: 'taken', environment: 'test' });
    await value.fill(JSON.stringify(tenant.event({ id: 'taken', environment: 'test', data: {} })));
    await press(page, 'Publicar de nuevo');
    await sees(page, 'ya se usó para un evento');
    await eventually(async () => {
      const [refusal, dialog] = await Promise.all(
        [page.getByRole('alert'), page.getByRole('dialog')].map((part) => part.boundingBox()),
      );
      expect(refusal.y + refusal.height).toBeLessThan(dialog.y + dialog.height);
    });
    expect(await page.getByText('Tu intento anterior').count()).toBe(0);
    await value.fill(JSON.stringify(tenant.event({ data: { by: 'this admin' } })));
    const { id } = (await listed()).find(({ event }) => !event);
    const other = bodyOf(await aviso.admin.post(`/v1/rejected-records/${id}/redrive`, tenant.event()), 202);
    await press(page, 'Publicar de nuevo');
    await sees(page, 'Tu corrección no se publicó');
    expect(await page.getByRole('dialog').innerText()).toContain(other.id);
    expect(await tenant.deliveries()).toHaveLength(2);
  });

  browserTest('neither a search that stopped short nor unknown rejections read as nothing', async () => {
    const page = await signIn(aviso.adminKey, '/rejected');
    const stopped = { data: [], next_cursor: 'MA', searched_to: new Date() };
    await page.route(/rejected-records\?q=absent$/, (route) => route.fulfill({ json: stopped }));
    await page.getByRole('searchbox').fill('absent');
    await press(page, 'Search');
    await sees(page, 'Only the newest records have been searched');
    expect(await page.getByText('No rejected record').count()).toBe(0);

    const source = { name: 'invoices', kind: 'topic', status: 'current', waiting: 0, rejected: null };
    await page.route('**/v1/sources', (route) => route.fulfill({ json: { data: [source] } }));
    await press(page, 'Sources');
    await sees(page, 'Rejections not known');
    expect(await page.getByText('Up to date').count()).toBe(0);

    const problem = { code: 'topic_missing', message: 'There is no topic invoices.', remedy: 'Create it.' };
    Object.assign(source, { status: 'unreadable', problem });
    await page.reload();
    await page.getByRole('button', { name: 'Español' }).click();
    await sees(page, 'El topic no existe.');
    await sees(page, 'There is no topic invoices. Create it.');
  });
}
