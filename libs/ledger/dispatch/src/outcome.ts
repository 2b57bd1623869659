import type { FailureReason } from '@aviso/contracts';
import type { AttemptContext } from '@aviso/evidence';
import type { Claim } from './claim';

/** One try at a delivery, as the ledger records it. */
export interface Attempt {
  /** These five are as the claim gave them. The ledger has them already, and they are here for the log's entry. */
  readonly number: number;
  readonly eventId: string;
  readonly type: string;
  readonly subject: string | null;
  readonly originTenantId: string | null;
  readonly context: AttemptContext;
  readonly bodySha256: Buffer;
  readonly remoteAddress: string | null;
  readonly responseHeaders: Readonly<Record<string, string>> | null;
  readonly startedAtMs: number;
  readonly durationMs: number;
  readonly statusCode: number | null;
  readonly error: string | null;
  readonly excerpt: Buffer;
  readonly profile: string;
  readonly signature: string;
  /** The endpoint's epoch when the attempt started. A failure at an old URL must not count against the new one. */
  readonly epoch: number;
  /** The version of the endpoint that the message was written for, if that is known. */
  readonly endpointVersion?: number | null;
}

/** What is to happen to a claimed delivery. */
export type Fate =
  | { readonly status: 'delivered' }
  | { readonly status: 'failed'; readonly reason: FailureReason }
  | { readonly status: 'pending'; readonly waitMs: number };

/** What became of a claim. An outcome with no attempt uses up none of the retry schedule. */
export interface Outcome {
  readonly claim: Claim;
  readonly fate: Fate;
  readonly attempt?: Attempt;
}
