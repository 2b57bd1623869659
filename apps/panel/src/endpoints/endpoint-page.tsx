import { History, Pencil, Send } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useParams } from 'react-router';
import { type ApiError, type Delivery, type Endpoint, path, type Schemas } from '../api/client';
import { useList, useProfiles, useRead } from '../api/queries';
import { DeliveriesTable } from '../deliveries/deliveries-table';
import { RecoverDialog } from '../recoveries/recover-dialog';
import { say } from '../language/language';
import { nameOf } from '../parts/endpoint-name';
import { Facts, Page, Section } from '../parts/page';
import { Failure, Loaded, Loading, Notice } from '../parts/states';
import { Patterns, When } from '../parts/values';
import { useSession } from '../session/session';
import { ExpiryNotices } from './certificate-expiry';
import { HealthBadge } from './health';
import { Changes, doerOf } from './changes';
import { Lifecycle } from './lifecycle';
import { optionFields } from './option-fields';
import { SecretSection } from './secret';
import { TestDialog, useTestEvent } from './test-dialog';
import { Trouble } from './trouble';
import { useHealth } from './use-health';

export function EndpointPage(): ReactNode {
  const { id = '' } = useParams();
  const query = useRead<Endpoint>(path`/v1/endpoints/${id}`);
  const { data: endpoint } = query;
  const actions = useSession().may('webhooks:operate') && endpoint && <Actions endpoint={endpoint} />;
  return (
    <Page
      title={endpoint ? nameOf(endpoint) : 'Endpoint'}
      back={['/endpoints', 'Endpoints']}
      actions={actions}
    >
      {query.error?.status === 404 ? (
        <Gone id={id} failure={query.error} />
      ) : (
        <Loaded query={query}>{(loaded) => <Details key={id} endpoint={loaded} />}</Loaded>
      )}
    </Page>
  );
}

/** A deleted endpoint keeps its history, which tells it from one that was never here. */
function Gone({ id, failure }: { id: string; failure: ApiError }): ReactNode {
  const history = useRead<Schemas['ChangePage']>(
    path`/v1/endpoints/${id}/changes?order=newest&limit=1`,
    () => false,
  );
  const [last] = history.data?.data ?? [];
  if (history.isPending) return <Loading />;
  if (last?.type !== 'deleted') return <Failure error={failure} />;
  return (
    <Notice tone="warn">
      <strong>{say('This endpoint has been deleted.', 'Este endpoint fue eliminado.')}</strong>
      <p>
        {doerOf(last)} · <When time={last.occurred_at} exact />
      </p>
    </Notice>
  );
}

function Actions({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const mayEdit = useSession().may('webhooks:write');
  const test = useTestEvent(endpoint.id);
  const [isRecovering, setRecovering] = useState(false);
  const isDisabled = endpoint.status === 'disabled';
  return (
    <>
      {mayEdit && (
        <Link className="button" to={`/endpoints/${endpoint.id}/edit`}>
          <Pencil />
          {say('Edit', 'Editar')}
        </Link>
      )}
      <button disabled={isDisabled} onClick={() => setRecovering(true)}>
        <History />
        {say('Recover missed events', 'Recuperar eventos perdidos')}
      </button>
      <button className="primary" disabled={isDisabled} onClick={() => test.mutate()}>
        <Send />
        {say('Send a test', 'Enviar una prueba')}
      </button>
      {!test.isIdle && <TestDialog test={test} />}
      {isRecovering && <RecoverDialog endpoints={[endpoint]} onClose={() => setRecovering(false)} />}
    </>
  );
}

function Details({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const { id, url, events: patterns } = endpoint;
  const { may, role } = useSession();
  const mayOperate = may('webhooks:operate');
  const report = useHealth(id)(endpoint);
  const profile = useProfiles(endpoint.profile).find(({ name }) => name === endpoint.profile);
  const deliveries = useList<Delivery>('/v1/deliveries', { endpoint_id: id, limit: 8 }, 5_000);
  // An endpoint with no retry schedule of its own is shown with its profile's.
  const shown = { ...endpoint, retry_schedule: endpoint.retry_schedule ?? profile?.retry_schedule ?? null };

  return (
    <>
      <Trouble endpoint={endpoint} report={report} />
      <ExpiryNotices endpoint={endpoint} />
      <div className="card">
        <Facts
          facts={[
            [say('Health', 'Estado'), <HealthBadge endpoint={endpoint} report={report} />],
            [
              'URL',
              <>
                <code>{url}</code>
                {role && !may('webhooks:write') && (
                  <div className="muted">
                    {say(
                      'If it has a query, your role does not see it.',
                      'Si tiene parámetros, tu rol no los ve.',
                    )}
                  </div>
                )}
              </>,
            ],
            [say('Events', 'Eventos'), <Patterns patterns={patterns} />],
            [say('Format', 'Formato'), endpoint.profile],
            ...optionFields().map(([name, control]) => control.fact(shown[name], shown)),
          ]}
        />
      </div>
      <Section
        title={say('Recent deliveries', 'Entregas recientes')}
        actions={
          <Link to={`/deliveries?endpoint_id=${id}`}>{say('Filter and search', 'Filtrar y buscar')}</Link>
        }
      >
        <DeliveriesTable
          list={deliveries}
          ofOneEndpoint
          empty={<p>{say('Nothing has been sent here yet.', 'Aún no se ha enviado nada aquí.')}</p>}
        />
      </Section>
      <div className="columns">
        <Changes endpoint={endpoint} />
        <div className="stack">
          {profile && <SecretSection endpoint={endpoint} profile={profile} />}
          {mayOperate && <Lifecycle endpoint={endpoint} />}
        </div>
      </div>
    </>
  );
}
