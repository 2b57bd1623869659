import { hashLeaf } from '../log/hashes';

/** An attempt, with the values that the ledger stores. The nullable facts are null if an earlier release made it. */
export interface AttemptFacts {
  /** With its `dlv_` prefix. */
  readonly deliveryId: string;
  readonly number: number;
  readonly eventId: string;
  readonly type: string;
  readonly subject: string | null;
  /** The tenant whose event it was, if the attempt sent a copy to that tenant's partner. */
  readonly originTenantId: string | null;
  readonly endpointId: string;
  readonly startedAtMs: number;
  readonly durationMs: number;
  readonly url: string | null;
  readonly remoteAddress: string | null;
  readonly bodySha256: Buffer | null;
  readonly profile: string;
  readonly signature: string;
  readonly succeeded: boolean;
  readonly statusCode: number | null;
  readonly error: string | null;
  readonly responseHeaders: Readonly<Record<string, string>> | null;
  readonly responseExcerpt: Buffer;
}

/** What the log says of an attempt. The names are those of the API. */
export interface Entry {
  readonly version: 1;
  readonly delivery_id: string;
  readonly number: number;
  readonly event_id: string;
  readonly type: string;
  readonly subject: string | null;
  readonly endpoint_id: string;
  readonly started_at: string;
  readonly duration_ms: number;
  readonly url: string | null;
  readonly remote_address: string | null;
  readonly body_sha256: string | null;
  readonly profile: string;
  readonly signature: string;
  readonly succeeded: boolean;
  readonly status_code: number | null;
  readonly error: string | null;
  readonly response_headers: Readonly<Record<string, string>> | null;
  readonly response_excerpt: string | null;
  /** Only a copy's entry has it, so every other entry has the bytes that it had before there were copies. */
  readonly origin_tenant_id?: string;
}

/**
 * The bytes of an attempt's leaf. They are not stored, but written again whenever they are needed, so the same facts must
 * give the same bytes for ever. A change to them needs a new version, and attempts that say which version they have.
 */
export function encodeEntry(facts: AttemptFacts): Buffer {
  return Buffer.from(JSON.stringify(entryOf(facts)));
}

/** The hash of the leaf that `encodeEntry` gives. The dispatcher needs one for every attempt, so it makes no copy of the bytes. */
export function hashEntry(facts: AttemptFacts): Buffer {
  return hashLeaf(JSON.stringify(entryOf(facts)));
}

export function entryOf(facts: AttemptFacts): Entry {
  return {
    version: 1,
    delivery_id: facts.deliveryId,
    number: facts.number,
    event_id: facts.eventId,
    type: facts.type,
    subject: facts.subject,
    endpoint_id: facts.endpointId,
    started_at: new Date(facts.startedAtMs).toISOString(),
    duration_ms: facts.durationMs,
    url: facts.url,
    remote_address: facts.remoteAddress,
    body_sha256: facts.bodySha256?.toString('hex') ?? null,
    profile: facts.profile,
    signature: facts.signature,
    succeeded: facts.succeeded,
    status_code: facts.statusCode,
    error: facts.error,
    response_headers: facts.responseHeaders && sortedByName(facts.responseHeaders),
    response_excerpt: excerptText(facts),
    origin_tenant_id: facts.originTenantId ?? undefined,
  };
}

/** Null if no answer came. A queue's answer has no status, but does have a text. */
export function excerptText({
  statusCode,
  succeeded,
  responseExcerpt,
}: Pick<AttemptFacts, 'statusCode' | 'succeeded' | 'responseExcerpt'>): string | null {
  if (statusCode === null && !succeeded) return null;
  // A decoder is costly, and gives the same as this unless there is a byte order mark or a broken character.
  const text = responseExcerpt.toString();
  if (!/[\ufeff\ufffd]/.test(text)) return text;
  // The excerpt's byte limit may cut a character in two. Streaming mode drops that half instead of showing U+FFFD.
  return new TextDecoder().decode(responseExcerpt, { stream: true });
}

/** The bytes must not depend on the order in which a store gives the headers back. */
function sortedByName(headers: Readonly<Record<string, string>>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).sort(([one], [other]) => (one < other ? -1 : 1)));
}
