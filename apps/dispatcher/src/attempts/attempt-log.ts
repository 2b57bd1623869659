import { type Attempt, type ClaimedDelivery, type Fate, toDeliveryId } from '@aviso/ledger';
import { Settings } from '@aviso/settings';
import { Injectable, Logger } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';

/** One count and one log line per attempt. Successes are logged only at `debug`: the ledger has them all. */
@Injectable()
export class AttemptLog {
  private readonly logger = new Logger('attempt');
  private readonly attempts: Counter<'status'>;
  private readonly logsSuccesses: boolean;

  constructor(settings: Settings, registry: Registry) {
    this.logsSuccesses = settings.logLevel === 'debug' || settings.logLevel === 'trace';
    this.attempts = new Counter({
      name: 'aviso_attempts_total',
      help: 'Attempts, by the status that they left their delivery in.',
      labelNames: ['status'],
      registers: [registry],
    });
  }

  attempted(delivery: ClaimedDelivery, attempt: Attempt, fate: Fate): void {
    this.attempts.inc({ status: fate.status });
    const delivered = fate.status === 'delivered';
    if (delivered && !this.logsSuccesses) return;
    this.logger[delivered ? 'debug' : 'log']({
      msg: delivered ? 'Delivered' : 'Attempt failed',
      delivery_id: toDeliveryId(delivery.deliveryUuid),
      event_id: delivery.eventId,
      endpoint_id: delivery.endpointId,
      tenant_id: delivery.tenantId,
      environment: delivery.environment,
      attempt: delivery.attemptNumber,
      status_code: attempt.statusCode,
      error: attempt.error,
      duration_ms: attempt.durationMs,
      status: fate.status,
      reason: fate.status === 'failed' ? fate.reason : undefined,
      retry_in_ms: fate.status === 'pending' ? fate.waitMs : undefined,
    });
  }
}
