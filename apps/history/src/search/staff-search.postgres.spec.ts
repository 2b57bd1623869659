import { bodyOf } from '@aviso/testbed';
import { findIdEverywhere } from '@aviso/ledger-history';
import { useHistory } from '../../test/use-history';

const { ledger, admin, newRealm } = useHistory();

const sql = (text, values = []) => ledger.database.orm.query(text, values);
const search = async (q) => bodyOf(await admin().get(`/v1/search?${new URLSearchParams({ q })}`));
const found = async (q) => (await search(q)).data.map(({ kind, tenant_id }) => `${kind} ${tenant_id}`);
const name = (id, text) => sql('INSERT INTO subscriptions.tenants (id, name) VALUES ($1, $2)', [id, text]);

test('an id is found in whichever tenant has it, however it was pasted', async () => {
  const [{ realm }, { realm: other }] = [newRealm(), newRealm()];
  await name(realm.tenantId, 'La Ceiba');
  const code = 'A1B2C3D4-0000-4000-8000-00000000ABCD';
  const to = [await realm.addEndpoint()];
  await realm.publish({ id: 'sale-7', subject: code, to, data: { total: 168 } });
  await other.publish({ subject: 'FAC 001/2026' });
  const [{ id }] = await realm.deliveries();

  expect(await search(code)).toEqual({
    data: [
      {
        kind: 'subject',
        id: code,
        tenant_id: realm.tenantId,
        tenant_name: 'La Ceiba',
        environment: 'live',
        origin_tenant_id: null,
      },
    ],
    has_more: false,
  });
  for (const text of [
    code.toLowerCase(),
    `{${code}}`,
    `“${code}”.`,
    code.replaceAll('-', ''),
    `\uFEFF${code}\r\n`,
  ])
    expect(await found(text)).toEqual([`subject ${realm.tenantId}`]);
  expect(await found(' "FAC 001/2026", ')).toEqual([`subject ${other.tenantId}`]);
  expect(await found('`sale-7`')).toEqual([`event ${realm.tenantId}`]);
  expect(await found(` ${id.toUpperCase()}\t`)).toEqual([`delivery ${realm.tenantId}`]);
  for (const text of ['FAC 001', 'sale-8', `dlv_${'0'.repeat(32)}`, '%', '_', ' ', '""', "'; --"])
    expect(await found(text)).toEqual([]);
});

test('a tenant is found by the words of its name or id, the closest first', async () => {
  await name('a', 'Café Ibáñez, S.A. de C.V.');
  await name('b', 'Ibáñez Hermanos');
  await name('0614-010190-101-3', 'IBÁÑEZ');
  const [{ realm: withEndpoint }, { realm: withEvent }] = [newRealm(), newRealm()];
  await withEndpoint.addEndpoint();
  await withEvent.publish({});

  expect(await found('ibanez')).toEqual(['tenant 0614-010190-101-3', 'tenant b', 'tenant a']);
  expect(await found('"sa de cv" IBÁÑEZ'.normalize('NFD'))).toEqual(['tenant a']);
  await name('c', "Großmann & O'Neill Łódź");
  await name('d', "D'Ávila");
  for (const text of ['grossmann', 'ONEILL lodz', 'Großmann'])
    expect(await found(text)).toEqual(['tenant c']);
  expect(await found('davila')).toEqual(['tenant d']);
  expect((await search('06140101901013')).data).toMatchObject([{ tenant_name: 'IBÁÑEZ', environment: null }]);
  for (const { tenantId } of [withEndpoint, withEvent])
    expect(await found(tenantId)).toEqual([`tenant ${tenantId}`]);
});

test('a document is found after its events are purged, and not after its tenant is erased', async () => {
  const { realm } = newRealm();
  await realm.publish({ id: 'old-event', subject: 'old-document' });
  await sql(`DELETE FROM ledger.events WHERE id = 'old-event'`);
  expect(await found('old-document')).toEqual([`subject ${realm.tenantId}`]);

  await realm.publish({ id: 'last-event', to: [await realm.addEndpoint()] });
  const [{ id }] = await realm.deliveries();
  await sql('UPDATE ledger.feeds SET tenant_id = NULL WHERE tenant_id = $1', [realm.tenantId]);
  for (const text of ['old-document', 'last-event', id]) expect(await found(text)).toEqual([]);
});

test("a partner's copy is given only when the original is gone", async () => {
  const { realm } = newRealm();
  const { realm: firm } = newRealm();
  await name(firm.tenantId, 'Contadores');
  await sql(`INSERT INTO subscriptions.tenants (id, partner_id) VALUES ($1, $2)`, [
    realm.tenantId,
    firm.tenantId,
  ]);
  const eventId = await firm.publishFrom(realm.tenantId, { subject: 'copied' });
  expect([await found('copied'), await found(eventId)]).toEqual([
    [`subject ${realm.tenantId}`],
    [`event ${realm.tenantId}`],
  ]);

  for (const table of ['events', 'subjects'])
    await sql(`DELETE FROM ledger.${table} WHERE feed_id = $1`, [(await realm.feed()).id]);
  for (const id of ['copied', eventId])
    expect((await search(id)).data).toMatchObject([
      { id, tenant_id: firm.tenantId, origin_tenant_id: realm.tenantId },
    ]);
});

test('half a pair of tenant headers is refused, and does not widen the search', async () => {
  const answer = await admin().with({ 'aviso-tenant': 'a' }).get('/v1/search?q=a');
  expect(bodyOf(answer, 400).code).toBe('tenant_required');
});

test('matches are bounded with live ones first, and no table is read through', async () => {
  await sql(
    `INSERT INTO ledger.feeds (tenant_id, environment, position)
     SELECT 'many_' || n, environment, 200 FROM generate_series(1, 20) n, unnest('{test,live}'::text[]) environment;
     INSERT INTO ledger.subjects (feed_id, position, occurred_at, subject)
     SELECT id, n, now(), 'FAC-' || n FROM ledger.feeds, generate_series(1, 200) n WHERE tenant_id LIKE 'many%';
     INSERT INTO ledger.deliveries (feed_id, id, position, route, endpoint_id)
     SELECT feed_id, gen_random_uuid(), position, 1, 'ep_1' FROM ledger.subjects WHERE subject LIKE 'FAC-%';
     ANALYZE ledger.feeds, ledger.subjects, ledger.deliveries`,
  );

  const { data, has_more } = await search('FAC-1');
  expect(data.map(({ environment }) => environment)).toEqual([
    ...Array(20).fill('live'),
    ...Array(5).fill('test'),
  ]);
  expect(has_more).toBe(true);
  const { result, rowsRead } = await ledger.measure((session) =>
    Promise.all(['FAC-7', `dlv_${'0'.repeat(32)}`].map((id) => findIdEverywhere(session, id, 100))),
  );
  expect(result.flat()).toHaveLength(40);
  expect(rowsRead).toBeLessThan(400);
});
