import { Reminders } from '@aviso/batching';
import { Clock } from '@aviso/clock';
import type { EndpointForSending } from '@aviso/directory';
import { sha256 } from '@aviso/evidence';
import type { Claim, ClaimedDelivery, Fate, Outcome } from '@aviso/ledger-dispatch';
import { Transport } from '@aviso/outbound';
import { Profiles, waitsMsOf } from '@aviso/profiles';
import { Vault } from '@aviso/vault';
import { Injectable, Logger, type OnApplicationShutdown } from '@nestjs/common';
import type { Signal } from '../lanes/lane';
import { AttemptLog } from './attempt-log';
import { fateOf, signalOf } from './judge';
import { opened } from './opened-endpoint';
import { renderMessage } from './render';

/**
 * A timeout that is noticed this much too late means that this process stood still during the attempt. The receiver may
 * well have answered in time, so it is not charged with a failure.
 */
const FROZEN_MS = 2_000;
const WAIT_AFTER_LOCAL_FAULT_MS = 2_000;
const WAIT_AFTER_DEFECT_MS = 60_000;

/** What became of a claimed delivery: an outcome for the ledger, and a signal for the lane. */
export interface Report {
  readonly outcome: Outcome;
  readonly signal: Signal;
}

/** Gives a claim up without spending an attempt. The delivery is due again after `waitMs`. */
export function putBack(claim: Claim, waitMs: number): Report {
  return unsent(claim, { status: 'pending', waitMs });
}

function unsent(claim: Claim, fate: Fate): Report {
  return { outcome: { claim: withoutPayload(claim), fate }, signal: 'none' };
}

/** Outcomes wait in memory while PostgreSQL is away, and must not keep their payloads there. */
function withoutPayload({ token, feedId, deliveryUuid, endpointId, line }: Claim): Claim {
  return { token, feedId, deliveryUuid, endpointId, line };
}

/** Makes one attempt: it has the message written, sends it, and has the answer judged. */
@Injectable()
export class Courier implements OnApplicationShutdown {
  private readonly logger = new Logger('courier');
  private readonly reminders = new Reminders();

  constructor(
    private readonly profiles: Profiles,
    private readonly vault: Vault,
    private readonly transport: Transport,
    private readonly log: AttemptLog,
    private readonly clock: Clock,
  ) {}

  /**
   * It never throws. Whatever goes wrong on Aviso's side, the delivery is put back and spends no attempt.
   * `onWritten` is told the size of the body before it is sent.
   */
  async deliver(
    delivery: ClaimedDelivery,
    endpoint: EndpointForSending | null,
    onWritten?: (bytes: number) => void,
  ): Promise<Report> {
    // After a tenant is deleted, another may import an endpoint under the same id. It must not get the old events.
    if (endpoint === null || endpoint.tenant_id !== delivery.tenantId) {
      return unsent(delivery, { status: 'failed', reason: 'endpoint_deleted' });
    }
    if (!endpoint.enabled) return unsent(delivery, { status: 'failed', reason: 'endpoint_disabled' });
    try {
      return await this.attempt(delivery, endpoint, onWritten);
    } catch (error) {
      this.logger.error(error);
      return putBack(delivery, WAIT_AFTER_DEFECT_MS);
    }
  }

  async onApplicationShutdown(): Promise<void> {
    await this.transport.close();
  }

  private async attempt(
    delivery: ClaimedDelivery,
    endpoint: EndpointForSending,
    onWritten?: (bytes: number) => void,
  ): Promise<Report> {
    const profile = this.profiles.find(endpoint.profile);
    if (!profile)
      throw new Error(`Endpoint ${endpoint.id} has the profile ${endpoint.profile}, which is not defined.`);

    const sending = { delivery, endpoint, profile, sentAtMs: this.clock.nowMs() };
    const message = renderMessage(sending, this.vault);
    onWritten?.(message.body.length);
    const { target, context } = opened(endpoint, profile, this.vault);
    const span = this.log.starting(delivery);
    const answer = await this.transport.send(message, target);
    const { statusCode, error, excerpt, durationMs } = answer;
    const stoodStill = error !== null && durationMs > target.timeoutMs + FROZEN_MS;
    if (answer.kind === 'local_fault') {
      this.warnOfLocalFault(error);
      return putBack(delivery, Math.max(WAIT_AFTER_LOCAL_FAULT_MS, answer.askedWaitMs));
    }
    if (stoodStill) return putBack(delivery, WAIT_AFTER_LOCAL_FAULT_MS);

    const fate = fateOf(answer, {
      waitsMs: endpoint.retry_schedule ? waitsMsOf(endpoint.retry_schedule) : profile.retryWaitsMs,
      waitsUsed: delivery.waitsUsed,
      disablesWhenGone: profile.disablesWhenGone,
    });
    const attempt = {
      number: delivery.attemptNumber,
      eventId: delivery.eventId,
      type: delivery.type,
      subject: delivery.subject,
      originTenantId: delivery.originTenantId,
      context,
      bodySha256: sha256(message.body),
      remoteAddress: answer.remoteAddress ?? null,
      responseHeaders: answer.headers ?? null,
      startedAtMs: sending.sentAtMs,
      durationMs,
      statusCode,
      error,
      excerpt,
      epoch: endpoint.epoch,
      endpointVersion: endpoint.version,
      profile: profile.name,
      signature: message.signature,
    };
    this.log.attempted(delivery, attempt, fate, span);
    return { outcome: { claim: withoutPayload(delivery), fate, attempt }, signal: signalOf(answer) };
  }

  private warnOfLocalFault(cause: string | null): void {
    if (!this.reminders.isDue('local fault')) return;
    this.logger.warn(`Deliveries are waiting, and spend no attempt: ${cause}`);
  }
}
