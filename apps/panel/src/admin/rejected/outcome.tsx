import type { ReactNode } from 'react';
import { type Schemas, withParams } from '../../api/client';
import { count } from '../../language/format';
import { say } from '../../language/language';
import { RealmLink } from '../../parts/realm-link';
import { Notice } from '../../parts/states';
import { Badge, When } from '../../parts/values';
import { environmentName } from '../../session/doorway';

type Redriven = Schemas['RedrivenEvent'];

/** In a list. A delivery that was made has not always arrived, so no state here is green. */
export function OutcomeBadge({ event }: { event: Redriven | null }): ReactNode {
  if (!event) return <Badge tone="bad">{say('Not published', 'Sin publicar')}</Badge>;
  return (
    <>
      {event.deliveries > 0 ? (
        <Badge tone="plain">{say('Published', 'Publicado')}</Badge>
      ) : (
        <Badge tone="warn">{say('Published, no delivery', 'Publicado, sin entregas')}</Badge>
      )}
      <div>
        <code>{event.id}</code>
      </div>
    </>
  );
}

export function Outcome({ event }: { event: Redriven }): ReactNode {
  const { id, tenant_id: tenantId, environment, type, deliveries, was_stored, redriven_at } = event;
  return (
    <Notice tone={deliveries === 0 || was_stored ? 'warn' : 'plain'}>
      <strong>
        {say('This record became the event', 'Este registro se convirtió en el evento')} <code>{id}</code>
      </strong>
      <p>
        {[tenantId, environmentName(event), type].filter(Boolean).join(' · ')} · <When time={redriven_at} />
      </p>
      {was_stored && (
        <p>
          {say(
            'Aviso had that event already, so it was not sent again.',
            'Aviso ya tenía ese evento, así que no se envió de nuevo.',
          )}
        </p>
      )}
      <p>{deliveriesMade(deliveries)}</p>
      {tenantId && (
        <RealmLink realm={{ tenantId, environment }} to={withParams('/deliveries', { search: id })}>
          {deliveries > 0 ? say('See what has arrived', 'Ver qué ha llegado') : say('See why', 'Ver por qué')}
        </RealmLink>
      )}
    </Notice>
  );
}

function deliveriesMade(deliveries: number): string {
  if (deliveries === 0)
    return say(
      'No delivery was made: it was sent to no endpoint.',
      'No se creó ninguna entrega: no se envió a ningún endpoint.',
    );
  if (deliveries === 1) return say('1 delivery was made.', 'Se creó 1 entrega.');
  return say(`${count(deliveries)} deliveries were made.`, `Se crearon ${count(deliveries)} entregas.`);
}
