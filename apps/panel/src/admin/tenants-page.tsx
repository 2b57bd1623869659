import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import type { Schemas } from '../api/client';
import { useList } from '../api/queries';
import { say } from '../language/language';
import { SearchForm } from '../parts/form';
import { Page } from '../parts/page';
import { type Column, ListTable } from '../parts/table';
import { useOpenTenant } from './open-tenant';

type Tenant = Schemas['TenantView'];

export function TenantsPage(): ReactNode {
  const [params, setParams] = useSearchParams();
  const search = params.get('search') ?? '';
  const list = useList<Tenant>('/v1/tenants', { search }, false);
  const open = useOpenTenant();

  const doors = (tenantId: string): ReactNode => (
    <div className="doors">
      <button className="small" onClick={() => open({ tenantId, environment: 'test' })}>
        {say('Test', 'Pruebas')}
      </button>
      <button className="small" onClick={() => open({ tenantId, environment: 'live' })}>
        {say('Live', 'Producción')}
      </button>
    </div>
  );
  const columns: Column<Tenant>[] = [
    [say('Name', 'Nombre'), ({ id, name }) => name || id, 'wide'],
    ['Id', ({ id }) => <code>{id}</code>],
    [say('Open', 'Abrir'), ({ id }) => doors(id), 'number'],
  ];
  const empty = (
    <>
      <p>
        {say(
          'No tenant with settings, a key or an endpoint matches.',
          'No coincide ningún cliente con ajustes, claves o endpoints.',
        )}
      </p>
      {/^[\w.:-]{1,64}$/.test(search) && doors(search)}
    </>
  );

  return (
    <Page
      title={say('Tenants', 'Clientes')}
      lead={say('Open one to see what it sees.', 'Abre uno para ver lo mismo que él.')}
    >
      <SearchForm
        label={say('Id or name', 'Id o nombre')}
        value={search}
        onSearch={(text) => setParams({ search: text }, { replace: true })}
      />
      <div className="card stack">
        <ListTable list={list} columns={columns} keyOf={({ id }) => id} empty={empty} />
      </div>
    </Page>
  );
}
