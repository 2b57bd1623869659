import type { Service } from '@aviso/testbed';

/** Every endpoint takes all of its tenant's events. */
export interface ChaosEndpoint {
  readonly id: string;
  readonly tenantId: string;
  readonly ordered: boolean;
}

/** An event for which a publisher got a 202, the broker's acknowledgement, or the commit of its row. */
export interface Accepted {
  readonly eventId: string;
  readonly tenantId: string;
  readonly subject: string;
  /** Its place among its subject's events, from 1. Each was published only after the last was acknowledged. */
  readonly place: number;
}

/** A request that reached a receiver. */
export interface Arrival {
  readonly endpointId: string;
  readonly eventId: string;
  readonly sequence: number | null;
  /** From `webhook-timestamp`, so rounded down to the second. */
  readonly signedAtMs: number;
  /** When the receiver answers, or when the request came if it never will. */
  readonly endsAtMs: number;
  /** Whether the receiver answered with a 2xx. */
  readonly taken: boolean;
}

/** A delivery as the history service shows it. */
export interface RecordedDelivery {
  readonly id: string;
  readonly endpointId: string;
  readonly eventId: string;
  readonly status: 'pending' | 'delivered' | 'failed';
  /** The attempts are read only if the receiver got no request, or got another after it had answered with a 2xx. */
  readonly attempts: readonly ChaosAttempt[];
}

export interface ChaosAttempt {
  readonly startedAtMs: number;
  readonly durationMs: number;
  /** Null if no answer came. */
  readonly statusCode: number | null;
  readonly error: string | null;
}

export interface InjectedFault {
  readonly target: Service | 'kafka' | 'postgres' | 'resolver';
  readonly action:
    | 'kill'
    | 'restart'
    | 'failover'
    | 'freeze'
    | 'freeze in mid-statement'
    | 'silent link'
    | 'slow link'
    | 'outage';
  readonly struckAtMs: number;
  /** When the target was thawed, or started again. */
  readonly releasedAtMs: number;
}

/** What the publishers, the receivers and the ledger each saw of a run. Each account is gathered without the others. */
export interface Accounts {
  readonly endpoints: readonly ChaosEndpoint[];
  readonly accepted: readonly Accepted[];
  /** In order of arrival. */
  readonly arrivals: readonly Arrival[];
  readonly ledger: readonly RecordedDelivery[];
  /** The delivery ids on the dead-letter topic. */
  readonly deadLetters: ReadonlySet<string>;
  /** Every attempt in the ledger, named by its delivery, its number and the hash of its entry. */
  readonly attempts: readonly string[];
  /** Every leaf in the logs, named in the same way. */
  readonly leaves: readonly string[];
  /** The tenants whose leaves do not make the tree that their checkpoint signs. */
  readonly unsignedLogs: readonly string[];
  readonly faults: readonly InjectedFault[];
}

export function deliveryKey({ eventId, endpointId }: { eventId: string; endpointId: string }): string {
  return `${eventId} to ${endpointId}`;
}
