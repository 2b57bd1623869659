import { type AttemptContext, type AttemptFacts, hashEntry } from '@aviso/evidence';
import { contextIdOf, toDeliveryId } from '@aviso/ledger-core';
import type { Attempt, Outcome } from './outcome';

/** A batch of outcomes as `SETTLE` takes it, in JSON. */
export interface OutcomeRows {
  readonly rows: string;
  /** Each context stands here once, under its id, however many attempts have it. */
  readonly contexts: string;
}

/** An endpoint's attempts share one context for as long as the endpoint stays the same, so it is hashed and written once. */
const written = new WeakMap<AttemptContext, { readonly id: string; readonly member: string }>();

export function toOutcomeRows(outcomes: readonly Outcome[]): OutcomeRows {
  const members = new Map<string, string>();
  const idOf = (context: AttemptContext): string => {
    const { id, member } = written.get(context) ?? write(context);
    members.set(id, member);
    return id;
  };
  const rows = JSON.stringify(outcomes.map((outcome) => toRow(outcome, idOf)));
  return { rows, contexts: `{${[...members.values()].join()}}` };
}

function write(context: AttemptContext): { id: string; member: string } {
  const id = contextIdOf(context);
  const result = { id, member: `"${id}":${JSON.stringify(context)}` };
  written.set(context, result);
  return result;
}

/** The leaf is hashed from the very values that are stored, or an audit would later take the row for an altered one. */
function toRow(outcome: Outcome, idOf: (context: AttemptContext) => string): object {
  const { claim, fate, attempt } = outcome;
  const facts = attempt && factsOf(outcome, attempt);
  return {
    feed_id: claim.feedId,
    delivery_id: claim.deliveryUuid,
    token: claim.token,
    status: fate.status,
    reason: fate.status === 'failed' ? fate.reason : undefined,
    wait_ms: fate.status === 'pending' ? Math.ceil(fate.waitMs) : undefined,
    spent: attempt ? 1 : 0,
    epoch: attempt?.epoch,
    endpoint_version: attempt?.endpointVersion,
    context_id: attempt && idOf(attempt.context),
    started_at_ms: facts?.startedAtMs,
    duration_ms: facts?.durationMs,
    status_code: facts?.statusCode,
    error: facts?.error ?? undefined,
    excerpt: facts?.responseExcerpt.toString('base64'),
    profile: facts?.profile,
    signature: facts?.signature,
    body_sha256: facts?.bodySha256?.toString('base64'),
    remote_address: facts?.remoteAddress,
    response_headers: facts?.responseHeaders,
    leaf_hash: facts && hashEntry(facts).toString('base64'),
  };
}

function factsOf({ claim, fate }: Outcome, attempt: Attempt): AttemptFacts {
  return {
    deliveryId: toDeliveryId(claim.deliveryUuid),
    number: attempt.number,
    eventId: attempt.eventId,
    type: attempt.type,
    subject: attempt.subject,
    originTenantId: attempt.originTenantId,
    endpointId: claim.endpointId,
    startedAtMs: Math.floor(attempt.startedAtMs),
    durationMs: attempt.durationMs,
    url: attempt.context.url,
    remoteAddress: attempt.remoteAddress,
    bodySha256: attempt.bodySha256,
    profile: attempt.profile,
    signature: attempt.signature,
    succeeded: fate.status === 'delivered',
    statusCode: attempt.statusCode,
    // An error can quote a receiver's certificate, and one value that PostgreSQL refused would hold up the batch.
    error: attempt.error?.replaceAll('\0', '').toWellFormed() ?? null,
    responseHeaders: attempt.responseHeaders,
    responseExcerpt: attempt.excerpt,
  };
}
