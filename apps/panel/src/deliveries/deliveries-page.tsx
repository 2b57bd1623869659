import { History } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useSearchParams } from 'react-router';
import type { Delivery } from '../api/client';
import { useEndpoints, useEventTypes, useList } from '../api/queries';
import { say } from '../language/language';
import { MissedNotice } from '../recoveries/missed-notice';
import { nameOf } from '../parts/endpoint-name';
import { ChoiceFilter, MomentFilter } from '../parts/filters';
import { SearchForm } from '../parts/form';
import { Page } from '../parts/page';
import { PartnerNotice } from './partner-notice';
import { toInstant } from '../parts/period';
import { useSession } from '../session/session';
import { ExportButton } from './export-button';
import { RecoverDialog } from '../recoveries/recover-dialog';
import { Deliveries, SearchResults } from './search-results';
import { sayOwnAccount, sayTaxpayer } from '../parts/taxpayer';

/** The filters are in the address, so a view can be bookmarked or sent to a colleague. */
export function DeliveriesPage(): ReactNode {
  const [params, setParams] = useSearchParams();
  const { may, realm } = useSession();
  const [isRecovering, setRecovering] = useState(false);
  const endpoints = useEndpoints().data ?? [];
  const known = useEventTypes(realm?.tenantId).data ?? [];

  const search = params.get('search') ?? '';
  const filters = {
    ...Object.fromEntries(
      ['status', 'endpoint_id', 'type', 'origin_tenant_id'].map((name) => [name, params.get(name)]),
    ),
    since: toInstant(params.get('since')),
    until: toInstant(params.get('until')),
  };
  // Without a search this is the read that the table makes. It supplies the types that the catalogue lacks.
  const listed = useList<Delivery>('/v1/deliveries', filters).data ?? [];
  const types = new Set([...known, ...listed].map(({ type }) => type).concat(params.getAll('type')));
  // A deleted endpoint keeps its deliveries. Without its option, a list of only those would be labelled "All".
  const names = new Map(params.getAll('endpoint_id').map((id) => [id, id]));
  for (const endpoint of endpoints) names.set(endpoint.id, nameOf(endpoint));
  // A partner chooses among the taxpayers that are in sight.
  const origins = new Set(
    listed.flatMap((each) => each.origin_tenant_id ?? []).concat(params.getAll('origin_tenant_id')),
  );
  if (realm && origins.size > 0) origins.add(realm.tenantId);

  function searchFor(text: string): void {
    const next = new URLSearchParams(params);
    if (text) next.set('search', text);
    else next.delete('search');
    next.delete('as');
    setParams(next, { replace: true });
  }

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
      {!search && <PartnerNotice />}
      <SearchForm
        label={say('Id of an event, document or delivery', 'Id de evento, documento o entrega')}
        value={search}
        onSearch={searchFor}
      />
      <div className="filters">
        <ChoiceFilter
          name="status"
          label={say('Status', 'Estado')}
          options={[
            ['failed', say('Failed', 'Fallidas')],
            ['pending', say('Pending', 'Pendientes')],
            ['delivered', say('Delivered', 'Entregadas')],
          ]}
        />
        <ChoiceFilter name="endpoint_id" label="Endpoint" options={[...names]} />
        <ChoiceFilter
          name="type"
          label={say('Type', 'Tipo')}
          options={[...types].sort().map((type) => [type])}
        />
        {origins.size > 0 && (
          <ChoiceFilter
            name="origin_tenant_id"
            label={sayTaxpayer()}
            options={[...origins].sort().map((id) => [id, id === realm?.tenantId ? sayOwnAccount() : id])}
          />
        )}
        <MomentFilter name="since" label={say('From', 'Desde')} />
        <MomentFilter name="until" label={say('Until', 'Hasta')} />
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
