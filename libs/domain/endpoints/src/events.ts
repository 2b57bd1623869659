import type { DisabledReason } from '@aviso/contracts';
import type { Address } from './address';
import type { EndpointIdentity, EndpointSettings } from './endpoint';
import type { StoredOptions } from './options/values';

export interface NewEndpoint {
  readonly identity: EndpointIdentity;
  /** A stored event lacks the options that were added to Aviso after it was written. */
  readonly settings: Address & Partial<StoredOptions> & { readonly profile: string };
  readonly sealed_secret: string;
  /** When another system made the endpoint, in RFC 3339, if it was moved in with that time. */
  readonly created_at?: string;
}

export interface SecretRoll {
  readonly sealed_secret: string;
  /** How long the secret that is replaced goes on signing. */
  readonly overlap_seconds: number;
}

type NoData = Record<string, never>;

/**
 * These are stored for good, and during an upgrade the previous release reads what this one writes. A new option
 * needs nothing here. Before any other change, read `apps/subscriptions/src/endpoints/stream/endpoint-events.ts`.
 */
export type EndpointEvent =
  | { readonly type: 'created'; readonly data: NewEndpoint }
  | { readonly type: 'edited'; readonly data: Partial<EndpointSettings> }
  | { readonly type: 'disabled'; readonly data: { readonly reason: DisabledReason } }
  | { readonly type: 'enabled'; readonly data: NoData }
  | { readonly type: 'secret_rolled'; readonly data: SecretRoll }
  | { readonly type: 'secret_revealed'; readonly data: NoData }
  | { readonly type: 'deleted'; readonly data: NoData };

/** An endpoint event that has been stored, with who caused it and when. */
export type PastEndpointEvent = EndpointEvent & { readonly actor: string; readonly recordedAt: Date };
