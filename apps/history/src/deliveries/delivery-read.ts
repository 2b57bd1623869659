import { GivesPayloads } from '@aviso/access';
import type { DeliveryDetail } from './views';

/** Marks a route that gives a delivery, which has its event's data only for a caller who may read payloads. */
export function GivesDelivery(): MethodDecorator {
  return GivesPayloads<Pick<DeliveryDetail, 'data'>>(
    ({ data }, { id }) => data && { action: 'delivery.read', target: id },
  );
}
