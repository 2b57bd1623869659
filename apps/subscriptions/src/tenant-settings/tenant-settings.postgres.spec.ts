import { lockAccess, TENANTS } from '@aviso/directory';
import { readInput } from '@aviso/rest';
import { accept, copyFor } from '@aviso/ledger-intake';
import { eventually } from '@aviso/testbed';
import { ADMIN, invalid, newRealm, useSubscriptions } from '../../test/use-subscriptions';
import { PatchTenant, PutTenant } from './shapes';

const service = useSubscriptions();
const query = (sql, values = []) => service.database.orm.query(sql, values);
const patch = async (id, body) => service.tenants.patch(ADMIN, id, readInput(PatchTenant, body));
const put = async (id, body) => service.tenants.put(ADMIN, id, readInput(PutTenant, body));
const newId = () => newRealm().admin.tenantId;

describe("a tenant's settings", () => {
  test('change by a patch only where it gives them, and other services see them', async () => {
    const id = newId();
    await patch(id, { name: 'Acme', retention_days: 30, legal_hold: true });

    const expected = { id, retention_days: null, archive_years: 10, legal_hold: true };
    expect(await patch(id, { retention_days: null, archive_years: 10 })).toEqual({
      ...expected,
      name: 'Acme',
      default_profile: null,
      contacts: [],
      locale: null,
      time_zone: null,
      partner_id: null,
    });
    expect(await query(`SELECT * FROM ${TENANTS} WHERE id = $1`, [id])).toEqual([expected]);
  });

  test('keep every one of several patches that come at once', async () => {
    const id = newId();
    const changes = [{ name: 'Acme' }, { retention_days: 7 }, { archive_years: 5 }, { legal_hold: true }];

    await Promise.all(changes.map((change) => patch(id, change)));

    expect(await service.tenants.get(id)).toMatchObject(Object.assign({}, ...changes));
  });

  test('keep the archive and the hold through a put that leaves them out, and take back what was read', async () => {
    const id = newId();
    await patch(id, { retention_days: 30, archive_years: 10, legal_hold: true });

    const { id: _, ...read } = await put(id, { name: 'Acme' });

    expect(read).toMatchObject({ name: 'Acme', retention_days: null, archive_years: 10, legal_hold: true });
    expect(await put(id, { ...read, archive_years: null })).toEqual({ id, ...read, archive_years: null });
  });

  test('keep contacts, locale and time zone tidied, also through a put that leaves them out', async () => {
    const id = newId();
    await patch(id, {
      contacts: [' Ana <ana@ACME.test>'],
      locale: 'ES_sv',
      time_zone: 'america/el_salvador ',
    });

    const kept = { contacts: ['ana@acme.test'], locale: 'es-SV', time_zone: 'America/El_Salvador' };
    expect(await put(id, { name: 'Acme' })).toMatchObject(kept);
    expect((await service.tenants.page({ search: id })).data).toMatchObject([kept]);
    expect(await patch(id, { contacts: null, locale: null, time_zone: 'Asia/Kolkata' })).toMatchObject({
      contacts: [],
      locale: null,
      time_zone: 'Asia/Kolkata',
    });
  });

  test.each([
    ['contacts', ['ana']],
    ['locale', 'pt-BR'],
    ['locale', ''],
    ['time_zone', '-06:00'],
    ['legal_hold', null],
    ['legal_hold', 'false'],
    ['archive_years', 0],
    ['archive_years', 101],
    ['default_profile', 'stripe'],
  ])('refuse a %s of %j', async (field, value) => {
    await expect(patch(newId(), { [field]: value })).rejects.toMatchObject(invalid(field));
  });
});

describe('a link to a partner', () => {
  const link = (id, partner_id) => patch(id, { partner_id });
  const partnerOf = async (id) => (await service.tenants.get(id)).partner_id;
  const revisionsOf = (id) =>
    query('SELECT revision FROM subscriptions.revisions WHERE tenant_id = $1', [id]);

  test("stays through other changes, and moves both realms' revisions only when it changes", async () => {
    const [id, partnerId] = [newId(), newId()];
    expect(await link(id, partnerId)).toMatchObject({ partner_id: partnerId });
    const linked = await revisionsOf(id);
    expect(linked).toHaveLength(2);

    await link(id, partnerId);
    expect(await put(id, { name: 'Acme' })).toMatchObject({ partner_id: partnerId });
    expect(await revisionsOf(id)).toEqual(linked);

    await link(id, null);
    expect(await partnerOf(id)).toBeNull();
    for (const revision of await revisionsOf(id)) expect(linked).not.toContainEqual(revision);
  });

  test('is refused for a chain, a loop or the operations tenant, and then nothing else changes', async () => {
    const [taxpayer, partner, other] = [newId(), newId(), newId()];
    await link(taxpayer, partner);

    for (const [id, partner_id, hint] of [
      [other, other, 'another tenant'],
      [other, taxpayer, `has ${partner}`],
      [partner, other, `of ${taxpayer}`],
      [partner, taxpayer, 'partner itself'],
      [other, 'aviso:operations', 'operations'],
      ['aviso:operations', other, 'operations'],
      [other, 'a b', 'letters'],
    ]) {
      await expect(patch(id, { partner_id, name: 'Acme' })).rejects.toMatchObject(
        invalid('partner_id', hint),
      );
      expect(await service.tenants.get(id)).toMatchObject({ name: null, partner_id: null });
    }
  });

  test('forms no chain from requests that come at once', async () => {
    const rings = Array.from({ length: 5 }, () => [newId(), newId(), newId()]);

    for (const ring of rings) {
      const results = await Promise.allSettled(ring.map((id, place) => link(id, ring[(place + 1) % 3])));

      expect(results.map(({ reason }) => reason?.kind ?? 'linked').sort()).toEqual([
        'invalid',
        'invalid',
        'linked',
      ]);
    }
  });

  test('ends when the partner is erased', async () => {
    const [id, partnerId] = [newId(), newId()];
    await link(id, partnerId);

    await service.eraser.erase(ADMIN, partnerId);

    expect(await partnerOf(id)).toBeNull();
  });
});

describe('a legal hold', () => {
  test('stops the deletion until it is lifted', async () => {
    const { admin, read } = await service.endpoint();
    await patch(admin.tenantId, { legal_hold: true });

    await expect(service.eraser.erase(ADMIN, admin.tenantId)).rejects.toMatchObject({
      kind: 'conflict',
      code: 'legal_hold',
    });
    await read();

    await patch(admin.tenantId, { legal_hold: false });
    await service.eraser.erase(ADMIN, admin.tenantId);
    await expect(read()).rejects.toMatchObject({ kind: 'not_found' });
  });

  test("of a partner stops its taxpayer's deletion, as does that of a former one that got copies", async () => {
    const [taxpayer, former, partner] = [newId(), newId(), newId()];
    const event = {
      tenantId: taxpayer,
      environment: 'live',
      kind: 'published',
      type: 'a.b',
      data: Buffer.from('{}'),
    } as const;
    await accept(service.database, [
      [{ event, endpoints: [], faults: [], copy: { event: copyFor(former, event), endpoints: [] } }],
    ]);
    await patch(taxpayer, { partner_id: partner });
    const ordered = () => query('SELECT FROM ledger.copy_erasures WHERE origin_tenant_id = $1', [taxpayer]);

    for (const held of [former, partner]) {
      await patch(held, { legal_hold: true });
      await expect(service.eraser.erase(ADMIN, taxpayer)).rejects.toMatchObject({
        code: 'legal_hold',
        message: expect.stringContaining(held),
      });
      await patch(held, { legal_hold: false });
    }
    expect(await ordered()).toHaveLength(0);
    expect(await service.tenants.get(taxpayer)).toMatchObject({ partner_id: partner });

    await service.eraser.erase(ADMIN, taxpayer);
    expect(await ordered()).toHaveLength(1);
  });

  test('stops a release that knows no holds', async () => {
    const id = newId();
    await patch(id, { legal_hold: true });

    await expect(query('DELETE FROM subscriptions.tenants WHERE id = $1', [id])).rejects.toThrow(
      `The tenant ${id} is under a legal hold.`,
    );
  });

  test('stops a deletion that was asked for just after it, while it was still waiting to be stored', async () => {
    const { admin, read } = await service.endpoint();
    const waiting = (count) =>
      eventually(async () =>
        expect(
          await query(
            `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`,
          ),
        ).toHaveLength(count),
      );
    let hold, erasure;

    await service.database.unitOfWork(async (unit) => {
      await lockAccess(unit, admin.tenantId);
      hold = patch(admin.tenantId, { legal_hold: true });
      await waiting(1);
      erasure = service.eraser.erase(ADMIN, admin.tenantId).catch((refusal) => refusal.code);
      await waiting(2);
    });

    expect([(await hold).legal_hold, await erasure]).toEqual([true, 'legal_hold']);
    await read();
  });
});
