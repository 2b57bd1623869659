import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { useList } from '../api/queries';
import { count } from '../language/format';
import { say } from '../language/language';
import { Page } from '../parts/page';
import { type Column, ListTable } from '../parts/table';
import { Badge, When } from '../parts/values';
import { useOpenTenant } from './open-tenant';

type Failing = Schemas['FailingEndpointView'];

export function FailingPage(): ReactNode {
  const list = useList<Failing>('/v1/failing-endpoints', { limit: 100 });
  const open = useOpenTenant();
  const columns: Column<Failing>[] = [
    [
      'Endpoint',
      ({ endpoint_id, tenant_id, environment, url }) => (
        <button
          className="link"
          onClick={() => open({ tenantId: tenant_id, environment }, `/endpoints/${endpoint_id}`)}
        >
          {url}
        </button>
      ),
      'wide',
    ],
    [say('Tenant', 'Cliente'), ({ tenant_id }) => <span className="clipped">{tenant_id}</span>],
    [
      say('Environment', 'Entorno'),
      ({ environment }) => (environment === 'live' ? say('Live', 'Producción') : say('Test', 'Pruebas')),
    ],
    [
      say('Status', 'Estado'),
      ({ status }) =>
        status === 'enabled' ? (
          <Badge tone="bad">{say('Failing', 'Con fallos')}</Badge>
        ) : (
          <Badge tone="plain">{say('Disabled', 'Desactivado')}</Badge>
        ),
    ],
    [say('Failures', 'Fallos'), ({ failed_attempts }) => count(failed_attempts), 'number'],
    [say('Began', 'Empezó'), ({ failing_since }) => <When time={failing_since} />, 'number'],
  ];
  return (
    <Page
      title={say('Failing endpoints', 'Endpoints con fallos')}
      lead={say(
        'Those of every tenant whose last attempt failed.',
        'Endpoints cuyo último intento falló, de todos los clientes.',
      )}
    >
      <div className="card stack">
        <ListTable
          list={list}
          columns={columns}
          keyOf={({ endpoint_id }) => endpoint_id}
          empty={<p>{say('No endpoint is failing.', 'Ningún endpoint está fallando.')}</p>}
        />
      </div>
    </Page>
  );
}
