import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { type ApiError, call, path, type Schemas } from '../api/client';
import { queryClient, useRead } from '../api/queries';
import { AttemptSummary } from '../deliveries/attempts';
import { explainReason } from '../deliveries/explanations';
import { useDelivery } from '../deliveries/use-delivery';
import { say } from '../language/language';
import { CloseButton, Dialog } from '../parts/dialog';
import { Failure } from '../parts/states';

type Test = UseMutationResult<Schemas['TestEventView'], ApiError, void>;

export function useTestEvent(endpointId: string): Test {
  return useMutation({
    mutationFn: () => call<Schemas['TestEventView']>('POST', path`/v1/endpoints/${endpointId}/test`),
  });
}

/** Follows a test event until its first attempt has ended. */
export function TestDialog({ test }: { test: Test }): ReactNode {
  const found = useRead<Schemas['DeliveryPage']>(
    test.isSuccess && path`/v1/deliveries?event_id=${test.data.id}`,
    () => false,
  );
  const { data: delivery, error } = useDelivery(found.data?.data[0]?.id);
  const failure = test.error ?? found.error ?? error;
  const attempt = delivery?.attempts.at(-1);

  function close(): void {
    void queryClient.invalidateQueries();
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
            {say('Waiting for your server…', 'Esperando a tu servidor…')}
          </p>
        )}
      </div>
      <div className="row end">
        <CloseButton primary>{say('Done', 'Listo')}</CloseButton>
      </div>
    </Dialog>
  );
}
