import { GivesPayloads } from '@aviso/access';
import type { DeliveryDetail } from './views';

/** Marks a route that gives a delivery. Its event's data and its receiver's answers, which may quote that, are payloads. */
export function GivesDelivery(): MethodDecorator {
  return GivesPayloads<Pick<DeliveryDetail, 'data' | 'attempts'>>(({ data, attempts }, { id }) =>
    data || attempts.some(({ response_excerpt }) => response_excerpt)
      ? { action: 'delivery.read', target: id }
      : undefined,
  );
}
