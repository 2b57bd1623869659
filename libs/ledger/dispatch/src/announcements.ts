import { groupBy } from '@aviso/batching';
import type { DeadLetterRecord, DisableCommandRecord, FailureReason } from '@aviso/contracts';
import {
  addMailNews,
  addOperationalEvents,
  LEDGER_OUTBOX,
  type OperationalEvent,
  toDeliveryId,
} from '@aviso/ledger-core';
import type { OutboxRecord } from '@aviso/outbox';
import type { Transaction } from '@aviso/postgres';
import type { Undelivered } from './settle.sql';

/** A delivery that has just been given up. */
export type Failed = Undelivered & { readonly reason: FailureReason };

/**
 * Adds to the outbox all that must be said about failed deliveries: a dead letter for each, a request to disable each
 * endpoint that is gone, and operational events. It must share the transaction that fails them, or a crash between the
 * two would leave a failure that nobody hears of.
 */
export async function announceFailures(transaction: Transaction, failed: readonly Failed[]): Promise<void> {
  const gone = groupBy(
    failed.filter(({ reason }) => reason === 'gone'),
    ({ endpointId, epoch }) => `${endpointId}/${epoch}`,
  );
  const commands = [...gone.values()].map(([first]) =>
    disableCommand(first.endpointId, 'gone', first.epoch ?? 0),
  );
  await LEDGER_OUTBOX.add(transaction, [...commands, ...failed.map(deadLetter)]);
  await addOperationalEvents(
    transaction,
    failed.filter(({ reason }) => reason === 'exhausted').map(exhaustedEvent),
  );
  // These raise no operational event, but to the tenant they are given up like any other.
  const unreachable = failed.filter(({ reason }) => reason === 'unreachable');
  await addMailNews(
    transaction,
    unreachable.map((delivery) => ({ ...delivery, kind: 'given_up' })),
  );
}

/** Only the subscriptions service may change an endpoint, so a dispatcher asks it to by this record. */
export function disableCommand(
  endpointId: string,
  reason: DisableCommandRecord['reason'],
  epoch: number,
): OutboxRecord {
  const value: DisableCommandRecord = { command: 'disable_endpoint', endpoint_id: endpointId, reason, epoch };
  return { topic: 'subscriptions.commands', key: endpointId, value };
}

function deadLetter(delivery: Failed): OutboxRecord {
  const value: DeadLetterRecord = {
    delivery_id: toDeliveryId(delivery.deliveryUuid),
    event_id: delivery.eventId,
    endpoint_id: delivery.endpointId,
    tenant_id: delivery.tenantId,
    origin_tenant_id: delivery.originTenantId ?? undefined,
    environment: delivery.environment,
    type: delivery.type,
    reason: delivery.reason,
    attempt_count: delivery.attemptCount,
    failed_at: new Date(delivery.nowMs).toISOString(),
  };
  return { topic: 'deliveries.dlt', key: delivery.endpointId, value };
}

function exhaustedEvent(delivery: Failed): OperationalEvent {
  const { deliveryUuid, eventId: event_id, type: event_type, attemptCount: attempt_count } = delivery;
  const details = { delivery_id: toDeliveryId(deliveryUuid), event_id, event_type, attempt_count };
  return { ...delivery, type: 'aviso.delivery.exhausted', details };
}
