import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Schemas } from '../api/client';
import { say } from '../language/language';
import { Badge } from '../parts/values';
import { EndpointLink, StatusBadge } from './deliveries-table';
import { useWayBack } from './way-back';

export type TimelineEvent = Schemas['TimelineEvent'];
type Unsent = Schemas['UnsentView'];

/** More endpoints than this that did not want an event are folded away. */
const MOST_UNFOLDED = 3;

const REASONS: Record<Unsent['reason'], [en: string, es: string]> = {
  endpoint_disabled: [
    'It was disabled when the event was accepted.',
    'Estaba desactivado cuando se aceptó el evento.',
  ],
  type_not_matched: [
    'It was not subscribed to this type of event then.',
    'No estaba suscrito a este tipo de evento en ese momento.',
  ],
  filter_not_matched: [
    'The event did not match the filter that it had then.',
    'El evento no cumplía el filtro que tenía en ese momento.',
  ],
  unknown: ['The reason is not known.', 'Se desconoce el motivo.'],
};

/** Whether the endpoint lacks an event that its settings asked for, or may have. */
export function isMissed({ reason }: Unsent): boolean {
  return reason === 'endpoint_disabled' || reason === 'unknown';
}

export function EventDeliveries({ event: { deliveries } }: { event: TimelineEvent }): ReactNode {
  const state = useWayBack();
  return deliveries?.map((delivery) => (
    <div key={delivery.id} className="row">
      <EndpointLink id={delivery.endpoint_id} />
      <Link to={`/deliveries/${delivery.id}`} state={state}>
        <StatusBadge delivery={delivery} />
      </Link>
    </div>
  ));
}

/** Says which endpoints an event was not sent to, and why. */
export function WhyUnsent({ event: { deliver, deliveries, unsent } }: { event: TimelineEvent }): ReactNode {
  if (!deliver)
    return <p className="muted">{say('Recorded without a webhook.', 'Registrado sin webhook.')}</p>;
  if (!deliveries)
    return (
      <p className="muted">
        {say(
          'Seeing its deliveries needs the scope webhooks:read.',
          'Para ver sus entregas hace falta el permiso webhooks:read.',
        )}
      </p>
    );
  const wentNowhere = deliveries.length === 0;
  const unwanted = unsent?.filter((each) => !isMissed(each)) ?? [];
  const isFolded = unwanted.length > (wentNowhere ? MOST_UNFOLDED : 0);
  return (
    <>
      {wentNowhere && (
        <p>
          <strong>
            {say('Accepted, and sent to no endpoint.', 'Aceptado, y no se envió a ningún endpoint.')}
          </strong>{' '}
          {unsent?.length === 0 &&
            say('No endpoint existed then.', 'En ese momento no existía ningún endpoint.')}
        </p>
      )}
      {!unsent && (
        <p className="muted">
          {say(
            'It is not known which endpoints there were then, or why one did not get it.',
            'Se desconoce qué endpoints había en ese momento, o por qué alguno no lo recibió.',
          )}
        </p>
      )}
      <Reasons unsent={unsent?.filter(isMissed) ?? []} />
      {isFolded ? (
        <details>
          <summary>
            {say('Endpoints that did not ask for it', 'Endpoints que no lo pidieron')} ({unwanted.length})
          </summary>
          <Reasons unsent={unwanted} />
        </details>
      ) : (
        <Reasons unsent={unwanted} />
      )}
    </>
  );
}

function Reasons({ unsent }: { unsent: readonly Unsent[] }): ReactNode {
  return unsent.map((each) => (
    <div key={each.endpoint_id}>
      <div className="row">
        <EndpointLink id={each.endpoint_id} />
        <Badge tone={isMissed(each) ? 'warn' : 'plain'}>{say('Not sent', 'No enviado')}</Badge>
      </div>
      <p className="muted">{say(...REASONS[each.reason])}</p>
    </div>
  ));
}
