import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import type { Schemas } from '../api/client';
import { useList } from '../api/queries';
import { explainAttempt } from '../deliveries/explanations';
import { count } from '../language/format';
import { say } from '../language/language';
import { ChoiceFilter, useFilter } from '../parts/filters';
import { SearchForm } from '../parts/form';
import { Page } from '../parts/page';
import { RealmLink } from '../parts/realm-link';
import { type Column, ListTable } from '../parts/table';
import { Badge, When } from '../parts/values';

type Failing = Schemas['FailingEndpointView'];

const FILTERS = ['search', 'environment', 'status', 'cause'];

export function FailingPage(): ReactNode {
  const [params, setParams] = useSearchParams();
  const filters = Object.fromEntries(FILTERS.map((name) => [name, params.get(name) ?? '']));
  const list = useList<Failing>('/v1/failing-endpoints', { ...filters, limit: 100 });
  const [search, setSearch] = useFilter('search');

  const empty = Object.values(filters).some(Boolean) ? (
    <>
      <p>{say('No failing endpoint matches.', 'No coincide ningún endpoint con fallos.')}</p>
      <button onClick={() => setParams({})}>{say('Clear the filters', 'Quitar los filtros')}</button>
    </>
  ) : (
    <p>{say('No endpoint is failing.', 'Ningún endpoint está fallando.')}</p>
  );

  return (
    <Page
      title={say('Failing endpoints', 'Endpoints con fallos')}
      lead={say(
        'Those of every tenant whose last attempt failed. Live ones come first, and then the newest outages.',
        'Endpoints cuyo último intento falló, de todos los clientes. Primero los de producción y los fallos más recientes.',
      )}
    >
      <SearchForm
        label={say('Tenant, endpoint or URL', 'Cliente, endpoint o URL')}
        value={search}
        onSearch={setSearch}
      />
      <div className="filters">
        <ChoiceFilter
          name="environment"
          label={say('Environment', 'Entorno')}
          options={Object.entries(environments())}
        />
        <ChoiceFilter
          name="status"
          label={say('Status', 'Estado')}
          options={Object.entries({
            enabled: say('Enabled', 'Activo'),
            disabled: say('Disabled', 'Desactivado'),
          })}
        />
        <ChoiceFilter
          name="cause"
          label={say('Cause', 'Causa')}
          options={Object.entries({
            no_answer: say('No HTTP answer', 'Sin respuesta HTTP'),
            '5xx': say('Server error (5xx)', 'Error del servidor (5xx)'),
            '4xx': say('Refused (4xx)', 'Rechazo (4xx)'),
            '3xx': say('Redirect (3xx)', 'Redirección (3xx)'),
          })}
        />
      </div>
      <div className="card stack">
        <ListTable list={list} columns={columns()} keyOf={({ endpoint_id }) => endpoint_id} empty={empty} />
      </div>
    </Page>
  );
}

function environments(): Record<Failing['environment'], string> {
  return { live: say('Live', 'Producción'), test: say('Test', 'Pruebas') };
}

function columns(): Column<Failing>[] {
  return [
    [
      'Endpoint',
      ({ endpoint_id, endpoint_name, tenant_id, tenant_name, environment }) => (
        <>
          <RealmLink realm={{ tenantId: tenant_id, environment }} to={`/endpoints/${endpoint_id}`}>
            {endpoint_name}
          </RealmLink>
          <small>{tenant_name ? `${tenant_name} (${tenant_id})` : tenant_id}</small>
        </>
      ),
      'wide',
    ],
    [
      say('Environment', 'Entorno'),
      ({ environment, status }) => (
        <span className="badges">
          <Badge tone={environment === 'live' ? 'bad' : 'plain'}>{environments()[environment]}</Badge>
          {status === 'disabled' && <Badge tone="plain">{say('Disabled', 'Desactivado')}</Badge>}
        </span>
      ),
    ],
    [say('Cause', 'Causa'), ({ last_failure }) => <Cause failure={last_failure} />, 'wide'],
    [say('Failures', 'Fallos'), ({ failed_attempts }) => count(failed_attempts), 'number'],
    [say('Began', 'Empezó'), ({ failing_since }) => <When time={failing_since} />, 'number'],
  ];
}

function Cause({ failure }: { failure: Failing['last_failure'] }): ReactNode {
  if (!failure) return say('Unknown', 'Se desconoce');
  return (
    <>
      {failure.status_code === null
        ? say('No HTTP answer', 'Sin respuesta HTTP')
        : `HTTP ${failure.status_code}`}
      <small>{explainAttempt({ ...failure, succeeded: false })}</small>
    </>
  );
}
