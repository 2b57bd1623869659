import type { Page } from 'playwright-core';
import { bodyOf, expectProblem } from '@aviso/harness';
import { barriersOf, browserTest, press, sees } from '../browser';
import type { Stage } from './stage';

const PHONE = { locale: 'es-SV', viewport: { width: 360, height: 740 } } as const;

const buttonsOf = (page: Page): Promise<string[]> =>
  page.locator('main :is(button, .button)').allInnerTexts();
const placesOf = (page: Page): Promise<string[]> => page.locator('.places a').allInnerTexts();

export function roleCases({ aviso, panel, signIn }: Stage): void {
  async function staffKey(role: string): Promise<string> {
    return bodyOf(await aviso.admin.post('/v1/keys', { role, name: 'Ana Muñoz' }), 201).key;
  }

  browserTest('a viewer is offered nothing to change, and is led round the payloads', async () => {
    const { tenant, endpoint } = await aviso.customer();
    const delivery = await tenant.delivery(await tenant.publish({ subject: 'doc_1', data: { total: 168 } }));
    const realm = `/@${tenant.id}/live`;
    const page = await signIn(await staffKey('viewer'), `${realm}/endpoints/${endpoint.id}`);

    await sees(page, 'Created');
    expect(await page.getByRole('banner').innerText()).toMatch(/Ana Muñoz\s+Viewer/);
    expect(await buttonsOf(page)).toEqual([]);
    const places = await placesOf(page);
    expect(places).toEqual(expect.arrayContaining(['Deliveries', 'Tenants', 'Failing endpoints']));
    expect(places.filter((place) => /Documents|Rejected|keys/.test(place))).toEqual([]);

    await page.goto(panel(`${realm}/documents?subject=doc_1`));
    await page.locator(`a[href$="${delivery.id}"]`).click();
    await sees(page, 'Your role does not see the request');
    expect(await buttonsOf(page)).toEqual([]);

    await page.goto(panel('/rejected'));
    await sees(page, 'You may not open this page');
  });

  browserTest(
    'support disables and enables an endpoint, and can neither edit it nor see its secrets',
    async () => {
      const [tenant, receiver] = await Promise.all([aviso.tenant(), aviso.receiver()]);
      const { id } = await tenant.createEndpoint({ url: `${receiver.url}?token=hush` });
      const page = await signIn(await staffKey('support'), `/@${tenant.id}/live/endpoints/${id}`, PHONE);

      await sees(page, 'Creado');
      expect(await buttonsOf(page)).toEqual([
        'Recuperar eventos perdidos',
        'Enviar una prueba',
        'Desactivar',
      ]);
      expect(await page.content()).not.toContain('hush');
      expect(await barriersOf(page)).toEqual([]);

      await press(page, 'Desactivar');
      await page.getByRole('dialog').getByRole('button', { name: 'Desactivar' }).click();
      await press(page, 'Activar');
      await sees(page, /^Activado/);
      expect(bodyOf(await tenant.api.get(`/v1/endpoints/${id}`))).toMatchObject({
        status: 'enabled',
        url: `${receiver.url}?token=hush`,
      });
    },
  );

  browserTest('an admin makes a staff key, sees it once, and revokes it', async () => {
    const page = await signIn(await staffKey('admin'), '/staff-keys', PHONE);
    await press(page, 'Crear una clave');
    await page.getByLabel('Nombre').fill('José Ibáñez');
    await page.getByLabel('Rol').selectOption('Soporte');
    await press(page, 'Crear');
    const made = aviso.anonymous.withKey(await page.locator('dialog pre').innerText());
    expect(bodyOf(await made.get('/v1/me'))).toMatchObject({
      name: 'José Ibáñez',
      role: 'support',
      expires_at: expect.any(String),
    });
    await page.getByLabel('Ya lo copié').check();
    await press(page, 'Listo');

    await sees(page, 'José Ibáñez');
    expect(await barriersOf(page)).toEqual([]);
    await press(page, 'Revocar: José Ibáñez');
    await press(page, 'Revocar');
    await page.locator('tr', { hasText: 'José Ibáñez' }).waitFor({ state: 'detached' });
    expectProblem(await made.get('/v1/me'), 401);
  });
}
