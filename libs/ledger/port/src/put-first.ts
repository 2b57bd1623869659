import type { Wake } from '@aviso/contracts';
import { toDeliveryUuid } from '@aviso/ledger-core';
import { onlyRow, type Transaction, unprepared } from '@aviso/postgres';

const PUT_FIRST = unprepared<{ dueAtMs: number }>(
  `UPDATE ledger.queue SET due_at = least(due_at, (
     SELECT due_at - interval '1 ms' FROM ledger.queue other
     WHERE other.endpoint_id = $3 AND other.due_at <= queue.due_at AND other.delivery_id <> $2 ORDER BY other.due_at LIMIT 1
   ))
   WHERE feed_id = (SELECT feed.id FROM ledger.feeds feed WHERE tenant_id = $1 AND environment = $4) AND delivery_id = $2
   RETURNING floor(date_part('epoch', due_at) * 1000) AS "dueAtMs"`,
);

/**
 * Makes a new delivery due just before the oldest of its endpoint's backlog. Claims take the oldest first, so they need
 * no notion of priority. The wake that is returned bears the new time, since a lane looks only as far back as its wakes say.
 */
export async function putFirst(transaction: Transaction, environment: string, wake: Wake): Promise<Wake> {
  const { tenantId, endpointId, deliveryIds } = wake;
  const values = [tenantId, toDeliveryUuid(deliveryIds[0] as string), endpointId, environment];
  return { ...wake, dueAtMs: onlyRow(await transaction.run(PUT_FIRST, values)).dueAtMs };
}
