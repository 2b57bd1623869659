import type { Environment } from './realm';

export const FAILURE_REASONS = [
  'exhausted',
  'gone',
  'endpoint_disabled',
  'endpoint_deleted',
  'unreachable',
] as const;
export type FailureReason = (typeof FAILURE_REASONS)[number];
export type DisabledReason = 'manual' | 'gone' | 'failing';

/** On `deliveries` and the retry topics, keyed by endpoint: the ledger holds work for it from `due_at`. */
export interface WakeRecord {
  readonly endpoint_id: string;
  readonly tenant_id: string;
  /** A lane sends whatever is due, so the list may be short or empty. */
  readonly delivery_ids: readonly string[];
  /** The size of those deliveries' payloads together, by which a lane asks for no more room than it needs. */
  readonly bytes?: number;
  readonly due_at: string;
}

/** On `deliveries.dlt`, keyed by endpoint. */
export interface DeadLetterRecord {
  readonly delivery_id: string;
  readonly event_id: string;
  readonly endpoint_id: string;
  readonly tenant_id: string;
  /** Only a partner's delivery of a taxpayer's event has this. */
  readonly origin_tenant_id?: string;
  readonly environment: Environment;
  readonly type: string;
  readonly reason: FailureReason;
  readonly attempt_count: number;
  readonly failed_at: string;
}

/** On the compacted `subscriptions` topic, keyed by endpoint. A deleted endpoint's value is null. */
export interface EndpointRecord {
  readonly id: string;
  readonly version: number;
  readonly tenant_id: string;
  readonly environment: Environment;
  /** Without its query, which may hold a credential. */
  readonly url: string;
  readonly events: readonly string[];
  readonly profile: string;
  readonly status: 'enabled' | 'disabled';
  readonly disabled_reason: DisabledReason | null;
}

/** On `subscriptions.commands`, keyed by endpoint. */
export interface DisableCommandRecord {
  readonly command: 'disable_endpoint';
  readonly endpoint_id: string;
  readonly reason: Exclude<DisabledReason, 'manual'>;
  /** The command lapses if the endpoint has since been given another URL, or been enabled again. */
  readonly epoch: number;
}
