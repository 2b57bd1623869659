import type { UseQueryResult } from '@tanstack/react-query';
import { path, type Schemas } from '../api/client';
import { useRead } from '../api/queries';

export type DeliveryDetail = Schemas['DeliveryDetail'];

/** Reads a delivery every second while an attempt is near or under way. A closed one is read too: anybody may resend it. */
export function useDelivery(id: string | undefined): UseQueryResult<DeliveryDetail> {
  return useRead<DeliveryDetail>(
    id !== undefined && path`/v1/deliveries/${id}`,
    ({ status, next_attempt_at }) => {
      if (status !== 'pending') return 5_000;
      return next_attempt_at && Date.parse(next_attempt_at) - Date.now() > 10_000 ? 5_000 : 1_000;
    },
  );
}
