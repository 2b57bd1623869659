import type { DisabledReason, Environment } from '@aviso/contracts';
import type { Address } from './address';
import type { CertificateFacts } from './certificate-dates';
import type { StoredOptions } from './options/values';

/** What an edit can change. Whatever may hold a credential is sealed before it gets here. */
export interface EndpointSettings extends Address, StoredOptions, CertificateFacts {
  readonly profile: string;
}

export interface EndpointIdentity {
  readonly id: string;
  readonly tenant_id: string;
  readonly environment: Environment;
}

export interface Endpoint extends EndpointIdentity, EndpointSettings {
  readonly sealed_secret: string;
  /** The secret before the latest roll. It signs beside the new one until `overlap_ends_at`. */
  readonly sealed_previous_secret: string | null;
  readonly overlap_ends_at: Date | null;
  /** Null while the endpoint is enabled. */
  readonly disabled_reason: DisabledReason | null;
  /**
   * Rises when the endpoint gets another URL or is enabled again. Failures from an earlier epoch do not count against
   * it, or a repaired endpoint could be disabled for what happened before the repair.
   */
  readonly epoch: number;
  readonly created_at: Date;
  /** When Aviso got the endpoint, if `created_at` is from another system. No earlier event is owed to it. */
  readonly moved_in_at?: Date | null;
}

export const ENDPOINT_STATUSES = ['enabled', 'disabled'] as const;
export type EndpointStatus = (typeof ENDPOINT_STATUSES)[number];

export function statusOfEndpoint(endpoint: Endpoint): EndpointStatus {
  return endpoint.disabled_reason === null ? 'enabled' : 'disabled';
}
