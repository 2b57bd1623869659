import { type ReactNode, useState } from 'react';
import { useSearchParams } from 'react-router';
import type { Schemas } from '../api/client';
import { useList } from '../api/queries';
import { say } from '../language/language';
import { SearchForm } from '../parts/form';
import { Page } from '../parts/page';
import { RealmLink } from '../parts/realm-link';
import { type Column, ListTable } from '../parts/table';
import { useSession } from '../session/session';
import { TenantDialog } from './tenant-dialog';
import { TenantFacts } from './tenant-facts';

type Tenant = Schemas['TenantView'];

export function TenantsPage(): ReactNode {
  const [params, setParams] = useSearchParams();
  const search = params.get('search') ?? '';
  const list = useList<Tenant>('/v1/tenants', { search }, false);
  const { may } = useSession();
  const [opened, open] = useState<Tenant>();
  const Settings = may('admin') ? TenantDialog : TenantFacts;

  const doors = (tenantId: string): ReactNode => (
    <div className="doors">
      <RealmLink className="button small" realm={{ tenantId, environment: 'test' }}>
        {say('Test', 'Pruebas')}
      </RealmLink>
      <RealmLink className="button small" realm={{ tenantId, environment: 'live' }}>
        {say('Live', 'Producción')}
      </RealmLink>
    </div>
  );
  const columns: Column<Tenant>[] = [
    [say('Name', 'Nombre'), ({ id, name }) => name || id, 'wide'],
    ['Id', ({ id }) => <code>{id}</code>],
    [say('Open', 'Abrir'), ({ id }) => doors(id), 'number'],
  ];
  const settingsLabel = may('admin') ? say('Edit', 'Editar') : say('View', 'Ver');
  const settingsButton = (tenant: Tenant): ReactNode => (
    <button
      className="small"
      aria-label={`${settingsLabel}: ${tenant.name || tenant.id}`}
      onClick={() => open(tenant)}
    >
      {settingsLabel}
    </button>
  );
  columns.push([say('Settings', 'Ajustes'), settingsButton, 'number']);
  const empty = (
    <>
      <p>
        {search
          ? say('No tenant matches.', 'No coincide ningún cliente.')
          : say('No tenants yet.', 'Aún no hay clientes.')}
      </p>
      <small>
        {say(
          'A tenant shows here once it has settings, a key, an endpoint or an event.',
          'Un cliente aparece aquí en cuanto tiene ajustes, una clave, un endpoint o un evento.',
        )}
      </small>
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
      {opened && <Settings tenant={opened} onClose={() => open(undefined)} />}
    </Page>
  );
}
