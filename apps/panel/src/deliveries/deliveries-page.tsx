import { History } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useSearchParams } from 'react-router';
import type { Delivery } from '../api/client';
import { useEndpoints, useEventTypes, useList } from '../api/queries';
import { say } from '../language/language';
import { MissedNotice } from '../recoveries/missed-notice';
import { nameOf } from '../parts/endpoint-name';
import { Field, SearchForm } from '../parts/form';
import { Page } from '../parts/page';
import { useSession } from '../session/session';
import { ExportButton } from './export-button';
import { toInputValue, toInstant } from './period';
import { RecoverDialog } from '../recoveries/recover-dialog';
import { Deliveries, SearchResults } from './search-results';

/** The filters are in the address, so a view can be bookmarked or sent to a colleague. */
export function DeliveriesPage(): ReactNode {
  const [params, setParams] = useSearchParams();
  const { may, realm } = useSession();
  const [isRecovering, setRecovering] = useState(false);
  const endpoints = useEndpoints().data ?? [];
  const known = useEventTypes(realm?.tenantId).data ?? [];

  const search = params.get('search') ?? '';
  const filters = {
    ...Object.fromEntries(['status', 'endpoint_id', 'type'].map((name) => [name, params.get(name)])),
    since: toInstant(params.get('since')),
    until: toInstant(params.get('until')),
  };
  // Without a search this is the read that the table makes. It supplies the types that the catalogue lacks.
  const listed = useList<Delivery>('/v1/deliveries', filters).data ?? [];
  const types = new Set([...known, ...listed].map(({ type }) => type).concat(params.getAll('type')));
  // A deleted endpoint keeps its deliveries. Without its option, a list of only those would be labelled "All".
  const names = new Map(params.getAll('endpoint_id').map((id) => [id, id]));
  for (const endpoint of endpoints) names.set(endpoint.id, nameOf(endpoint));

  function filterBy(name: string, value: string): void {
    const next = new URLSearchParams(params);
    if (value) next.set(name, value);
    else next.delete(name);
    if (name === 'search') next.delete('as');
    setParams(next, { replace: true });
  }
  const moment = (name: string, label: string): ReactNode => (
    <Field label={label}>
      {(props) => (
        <input
          {...props}
          type="datetime-local"
          value={toInputValue(params.get(name))}
          onChange={({ target }) => filterBy(name, toInstant(target.value) ?? '')}
        />
      )}
    </Field>
  );
  const choice = (name: string, label: string, options: string[][]): ReactNode => (
    <Field label={label}>
      {(props) => (
        <select
          {...props}
          value={params.get(name) ?? ''}
          onChange={({ target }) => filterBy(name, target.value)}
        >
          <option value="">{say('All', 'Todos')}</option>
          {options.map(([value, text = value]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );

  const recover = may('webhooks:operate') && endpoints.length > 0 && (
    <button onClick={() => setRecovering(true)}>
      <History />
      {say('Recover missed events', 'Recuperar eventos perdidos')}
    </button>
  );
  const empty =
    params.size > 0 ? (
      <>
        <p>{say('No delivery matches.', 'Ninguna entrega coincide.')}</p>
        <button onClick={() => setParams({})}>{say('Clear the filters', 'Quitar los filtros')}</button>
      </>
    ) : (
      <p>
        {say(
          'No deliveries yet. Each event shows here once for every endpoint that takes it.',
          'Aún no hay entregas. Cada evento aparece aquí una vez por cada endpoint que lo recibe.',
        )}
      </p>
    );

  return (
    <Page
      title={say('Deliveries', 'Entregas')}
      actions={
        <>
          {recover}
          <ExportButton filters={filters} search={search} />
        </>
      }
    >
      <MissedNotice endpointId={endpoints.find(({ id }) => id === params.get('endpoint_id'))?.id} />
      <SearchForm
        label={say('Id of an event, document or delivery', 'Id de evento, documento o entrega')}
        value={search}
        onSearch={(text) => filterBy('search', text)}
      />
      <div className="filters">
        {choice('status', say('Status', 'Estado'), [
          ['failed', say('Failed', 'Fallidas')],
          ['pending', say('Pending', 'Pendientes')],
          ['delivered', say('Delivered', 'Entregadas')],
        ])}
        {choice('endpoint_id', 'Endpoint', [...names])}
        {choice(
          'type',
          say('Type', 'Tipo'),
          [...types].sort().map((type) => [type]),
        )}
        {moment('since', say('From', 'Desde'))}
        {moment('until', say('Until', 'Hasta'))}
      </div>
      {search ? (
        <SearchResults text={search} filters={filters} empty={empty} />
      ) : (
        <Deliveries filters={filters} empty={empty} />
      )}
      {isRecovering && (
        <RecoverDialog
          endpoints={endpoints}
          chosenId={params.get('endpoint_id')}
          onClose={() => setRecovering(false)}
        />
      )}
    </Page>
  );
}
