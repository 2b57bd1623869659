import type { ReactNode } from 'react';
import { type Delivery, path, type Schemas } from '../api/client';
import { refresh, useRead } from '../api/queries';
import { useWrite, type Write } from '../api/writes';
import { AttemptSummary } from '../deliveries/attempts';
import { explainReason } from '../deliveries/explanations';
import { useDelivery } from '../deliveries/use-delivery';
import { say } from '../language/language';
import { CloseButton, Dialog } from '../parts/dialog';
import { Failure } from '../parts/states';

type Test = Write<Schemas['TestEventView']>;

export function useTestEvent(endpointId: string): Test {
  return useWrite((send) => send<Schemas['TestEventView']>('POST', path`/v1/endpoints/${endpointId}/test`));
}

/** A pending test has no time for its next attempt only while that attempt is under way. */
function sayAwaited(delivery: Delivery | undefined): string {
  if (!delivery) return say('Preparing the test…', 'Preparando la prueba…');
  if (!delivery.next_attempt_at) return say('Waiting for your server…', 'Esperando a tu servidor…');
  return say(
    'Not sent yet. It goes ahead of any backlog, as soon as there is room for another request to this endpoint.',
    'Aún no se envía. Saldrá antes que las entregas en espera, en cuanto haya lugar para otra solicitud a este endpoint.',
  );
}

/** Follows a test event until its first attempt has ended. */
export function TestDialog({ test }: { test: Test }): ReactNode {
  const found = useRead<Schemas['DeliveryPage']>(
    test.data !== undefined && path`/v1/deliveries?event_id=${test.data.id}`,
    () => false,
  );
  const { data: delivery, error } = useDelivery(found.data?.data[0]?.id);
  const failure = test.error ?? found.error ?? error;
  const attempt = delivery?.attempts.at(-1);

  function close(): void {
    void refresh();
    test.reset();
  }

  return (
    <Dialog title={say('Test event', 'Evento de prueba')} onClose={close}>
      <Failure error={failure} />
      <div className="stack" role="status">
        {attempt && <AttemptSummary attempt={attempt} />}
        {!attempt && delivery?.reason && <p>{explainReason(delivery.reason)}</p>}
        {!attempt && !delivery?.reason && !failure && (
          <p className="loading">
            <span className="spinner" />
            {sayAwaited(delivery)}
          </p>
        )}
      </div>
      <div className="row end">
        <CloseButton primary>{say('Done', 'Listo')}</CloseButton>
      </div>
    </Dialog>
  );
}
