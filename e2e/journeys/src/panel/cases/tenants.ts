import { bodyOf, uniqueName } from '@aviso/harness';
import { barriersOf, browserTest, press, sees } from '../browser';
import type { Stage } from './stage';

export function tenantCases({ aviso, panel, signIn }: Stage): void {
  browserTest("an admin edits a tenant's settings, and undoes nobody else's change", async () => {
    const id = uniqueName('tenant');
    const path = `/v1/tenants/${id}`;
    bodyOf(await aviso.admin.patch(path, { name: 'Óptica Ibáñez', retention_days: 365 }));
    const phone = { locale: 'es-SV', viewport: { width: 360, height: 740 } };
    const page = await signIn(aviso.adminKey, `/tenants?search=${id}`, phone);

    await press(page, 'Editar: Óptica Ibáñez');
    await page.getByLabel('Contactos').fill('Ana <ana@acme.test>\n\nluis.acme.test\n');
    await page.getByLabel('Idioma de su correo').selectOption('Español');
    await page.getByLabel('Días de historial').fill('30');
    await sees(page, 'se elimine para siempre');
    await press(page, 'Guardar');
    await sees(page, 'la número 2 no lo es');
    expect(await barriersOf(page)).toEqual([]);

    bodyOf(await aviso.admin.patch(path, { legal_hold: true }));
    await page.getByLabel('Contactos').fill('Ana <ana@acme.test>\n\nluis@acme.test\n');
    await press(page, 'Guardar');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(bodyOf(await aviso.admin.get(path))).toMatchObject({
      contacts: ['ana@acme.test', 'luis@acme.test'],
      locale: 'es',
      retention_days: 30,
      legal_hold: true,
    });

    await page.goto(panel(`/audit?tenant_id=${id}`));
    await sees(page, 'Retención legal: sí');
    await sees(page, /Campos: .*Idioma de su correo/);
  });

  browserTest('an admin is told whom a partner id names, before the link is saved', async () => {
    const [id, partnerId] = [uniqueName('tenant'), uniqueName('partner')];
    bodyOf(await aviso.admin.patch(`/v1/tenants/${id}`, { name: 'Panadería' }));
    bodyOf(await aviso.admin.patch(`/v1/tenants/${partnerId}`, { name: 'Despacho Muñoz' }));
    const page = await signIn(aviso.adminKey, `/tenants?search=${id}`);

    await press(page, 'Edit: Panadería');
    await page.getByLabel("Partner's id").fill(`${partnerId}x`);
    await sees(page, `No tenant with a name has the id ${partnerId}x.`);
    await page.getByLabel("Partner's id").fill(partnerId);
    await sees(page, 'Despacho Muñoz will be able to read every new event');
  });

  browserTest("a viewer reads a tenant's contacts, and is offered no way to change them", async () => {
    const id = uniqueName('tenant');
    bodyOf(await aviso.admin.patch(`/v1/tenants/${id}`, { contacts: ['ana@acme.test'] }));
    const { key } = bodyOf(await aviso.admin.post('/v1/keys', { role: 'viewer', name: 'Ana Muñoz' }), 201);
    const page = await signIn(key, `/tenants?search=${id}`);

    await press(page, `View: ${id}`);
    await sees(page, 'ana@acme.test');
    expect(await page.locator('dialog :is(input, textarea, select)').count()).toBe(0);
  });
}
