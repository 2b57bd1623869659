import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import { path, withParams } from '../api/client';
import { known, useEndpoints } from '../api/queries';
import { useWrite } from '../api/writes';
import { DocumentLink } from './document-link';
import { dateTime } from '../language/format';
import { say } from '../language/language';
import { Facts, Page, Section } from '../parts/page';
import { Failure, Loaded, Notice } from '../parts/states';
import { When } from '../parts/values';
import { useSession } from '../session/session';
import { AttemptTimeline } from './attempts';
import { EndpointLink, StatusBadge } from './deliveries-table';
import { explainReason } from './explanations';
import { SentRequest } from './sent-request';
import { sayTaxpayer } from '../parts/taxpayer';
import { type DeliveryDetail, useDelivery } from './use-delivery';
import { useWayBack } from './way-back';

export function DeliveryPage(): ReactNode {
  const { id = '' } = useParams();
  const { may } = useSession();
  const query = useDelivery(id);
  const resend = useWrite((send) => send('POST', path`/v1/deliveries/${id}/resend`));
  const { listQuery = '' } = useWayBack();
  const isDeleted = known(useEndpoints())?.every((endpoint) => endpoint.id !== query.data?.endpoint_id);

  const actions = query.data && !isDeleted && may('webhooks:operate') && (
    <button className="primary" disabled={resend.isPending} onClick={() => resend.mutate()}>
      <RotateCw />
      {say('Resend', 'Reenviar')}
    </button>
  );
  return (
    <Page
      title={query.data?.type ?? say('Delivery', 'Entrega')}
      back={[`/deliveries${listQuery}`, say('Deliveries', 'Entregas')]}
      actions={actions}
    >
      <Failure error={resend.error} />
      <Loaded query={query}>{(delivery) => <Details delivery={delivery} />}</Loaded>
      {query.error?.status === 404 && (
        <p>
          {say(
            "An old delivery may have been archived. If so, it is in the export of deliveries and in its document's evidence.",
            'Una entrega antigua puede haberse archivado. En ese caso figura en la exportación de entregas y en la evidencia de su documento.',
          )}
        </p>
      )}
    </Page>
  );
}

function Details({ delivery }: { delivery: DeliveryDetail }): ReactNode {
  const { event_id, endpoint_id, subject, origin_tenant_id, created_at } = delivery;
  return (
    <>
      <WhyFailed delivery={delivery} />
      <div className="card">
        <Facts
          facts={[
            [
              say('Status', 'Estado'),
              <span role="status">
                <StatusBadge delivery={delivery} />
              </span>,
            ],
            ['Endpoint', <EndpointLink id={endpoint_id} />],
            [
              say('Document', 'Documento'),
              subject && <DocumentLink subject={subject} origin_tenant_id={origin_tenant_id} />,
            ],
            [
              sayTaxpayer(),
              origin_tenant_id && (
                <Link className="subtle name" to={withParams('/deliveries', { origin_tenant_id })}>
                  {origin_tenant_id}
                </Link>
              ),
            ],
            [say('Created', 'Creada'), <When time={created_at} exact />],
            [say('Event', 'Evento'), <code>{event_id}</code>],
          ]}
        />
      </div>
      <div className="columns">
        <Section title={say('Attempts', 'Intentos')}>
          <AttemptTimeline delivery={delivery} />
        </Section>
        {delivery.attempts.length > 0 && <SentRequest delivery={delivery} />}
      </div>
    </>
  );
}

function WhyFailed({ delivery: { reason, delivered_at } }: { delivery: DeliveryDetail }): ReactNode {
  if (!reason) return null;
  if (!delivered_at) return <Notice tone="bad">{explainReason(reason)}</Notice>;
  const date = dateTime(delivered_at);
  return (
    <Notice tone="warn">
      <strong>
        {say(
          `It was delivered on ${date}. A later resend failed.`,
          `Un reenvío falló, pero ya se había entregado el ${date}`,
        )}
      </strong>
      {reason !== 'exhausted' && <p>{explainReason(reason)}</p>}
    </Notice>
  );
}
