import type { RetryTier, WakeRecord } from '@aviso/contracts';
import { Kafka, type OutgoingRecord } from '@aviso/kafka';
import { Injectable, Logger } from '@nestjs/common';

/** Word that the ledger holds work for an endpoint, from a time on the ledger's clock. */
export interface Wake {
  readonly endpointId: string;
  readonly tenantId: string;
  readonly deliveryIds: readonly string[];
  readonly dueAtMs: number;
}

/** A wake that is to wait in a retry topic, entering it at `enteredAtMs`. */
export interface TimedWake extends Wake {
  readonly via?: { readonly tier: RetryTier; readonly enteredAtMs: number };
}

export function toWakeRecord({ endpointId, tenantId, deliveryIds, dueAtMs, via }: TimedWake): OutgoingRecord {
  const record: WakeRecord = {
    endpoint_id: endpointId,
    tenant_id: tenantId,
    delivery_ids: deliveryIds,
    due_at: new Date(dueAtMs).toISOString(),
  };
  return {
    topic: via?.tier.topic ?? 'deliveries',
    key: endpointId,
    value: JSON.stringify(record),
    timestampMs: via && Math.round(via.enteredAtMs),
  };
}

/** Tells the dispatchers of work that has been committed. Nobody waits for it: the sweeper makes up for a lost wake. */
@Injectable()
export class Waker {
  private readonly logger = new Logger('waker');
  private failing = false;

  constructor(private readonly kafka: Kafka) {}

  wake(wakes: readonly TimedWake[]): void {
    if (wakes.length === 0) return;
    this.kafka.send(wakes.map(toWakeRecord)).then(
      () => (this.failing = false),
      (error: unknown) => {
        if (!this.failing) this.logger.warn(`Deliveries wait for the sweeper: ${String(error)}`);
        this.failing = true;
      },
    );
  }
}
