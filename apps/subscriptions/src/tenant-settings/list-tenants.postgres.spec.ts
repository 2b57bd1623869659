import { useLedger } from '@aviso/harness/ledger';
import { listTenants } from './list-tenants';

const ledger = useLedger();
const find = async (search, afterId = '', limit = 25) =>
  (await listTenants(ledger.database.planned, afterId, search, limit)).map(({ id }) => id);

beforeAll(async () => {
  await ledger.database.orm.query(`
    INSERT INTO subscriptions.tenants (id, name) SELECT 't' || n, 'Ferretería ' || n FROM generate_series(10000, 19999) n;
    INSERT INTO subscriptions.tenants (id, name)
    VALUES ('z1', 'ÓPTICA IBÁÑEZ, S.A.'), ('z2', '${'Panadería Muñoz'.normalize('NFD')}'), ('z3', 'Großhandel 100%');
    INSERT INTO ledger.feeds (tenant_id, environment, position) VALUES ('Only-Events', 'live', 1), ('only-read', 'live', 0)`);
  await ledger.addEndpoint({ tenant_id: 'only-endpoint' });
});

test.each([
  ['Ibáñez', 'z1'],
  ['optica', 'z1'],
  ['Ibáñez'.normalize('NFD'), 'z1'],
  [' ibanez\u00a0 óptica SA ', 'z1'],
  ['MUÑOZ', 'z2'],
  ['grosshandel', 'z3'],
  ['%', 'z3'],
  ['Z2', 'z2'],
])('%j finds %s behind 10,000 others', async (search, id) => expect(await find(search)).toEqual([id]));

test('a tenant exists by an endpoint or an event, and not by having been looked at', async () => {
  expect(await find('ONLY')).toEqual(['Only-Events', 'only-endpoint']);
  expect(await find('nobody')).toEqual([]);
});

test('a search is paged', async () => {
  expect(await find('ferreteria 999', '', 2)).toEqual(['t10999', 't11999']);
  expect(await find('ferreteria 999', 't11999', 2)).toEqual(['t12999', 't13999']);
});
