import { contextIdOf, packLeaves, toDeliveryId } from '@aviso/ledger-core';
import { type AttemptContext, encodeEntry, hashLeaf } from '@aviso/evidence';
import type { Attempt, Outcome } from './outcome';

/** A batch of outcomes as `SETTLE` takes it, in JSON. */
export interface OutcomeRows {
  readonly rows: string;
  /** Each context stands here once, under its id, however many attempts have it. */
  readonly contexts: string;
}

export function toOutcomeRows(outcomes: readonly Outcome[]): OutcomeRows {
  const contextIds = new Map<AttemptContext, string>();
  for (const { attempt } of outcomes) {
    if (attempt && !contextIds.has(attempt.context))
      contextIds.set(attempt.context, contextIdOf(attempt.context));
  }
  const rows = outcomes.map((outcome) => {
    const { claim, fate, attempt } = outcome;
    return {
      feed_id: claim.feedId,
      delivery_id: claim.deliveryUuid,
      token: claim.token,
      status: fate.status,
      reason: fate.status === 'failed' ? fate.reason : undefined,
      wait_ms: fate.status === 'pending' ? Math.ceil(fate.waitMs) : undefined,
      spent: attempt ? 1 : 0,
      context_id: attempt && contextIds.get(attempt.context),
      ...(attempt && attemptColumns(outcome, attempt)),
    };
  });
  const contexts = Object.fromEntries([...contextIds].map(([context, id]) => [id, context]));
  return { rows: JSON.stringify(rows), contexts: JSON.stringify(contexts) };
}

/** The leaf is hashed from the very values that are stored, or an audit would later take the row for an altered one. */
function attemptColumns({ claim, fate }: Outcome, attempt: Attempt): object {
  const { number, durationMs, statusCode, remoteAddress, responseHeaders, profile, signature } = attempt;
  const startedAtMs = Math.floor(attempt.startedAtMs);
  // An error can quote a receiver's certificate, and one value that PostgreSQL refused would hold up the batch.
  const error = attempt.error?.replaceAll('\0', '').toWellFormed() ?? null;
  const entry = encodeEntry({
    deliveryId: toDeliveryId(claim.deliveryUuid),
    number,
    eventId: attempt.eventId,
    type: attempt.type,
    subject: attempt.subject,
    endpointId: claim.endpointId,
    startedAtMs,
    durationMs,
    url: attempt.context.url,
    remoteAddress,
    bodySha256: attempt.bodySha256,
    profile,
    signature,
    succeeded: fate.status === 'delivered',
    statusCode,
    error,
    responseHeaders,
    responseExcerpt: attempt.excerpt,
  });
  return {
    started_at_ms: startedAtMs,
    duration_ms: durationMs,
    status_code: statusCode,
    error,
    excerpt: attempt.excerpt.toString('base64'),
    profile,
    signature,
    epoch: attempt.epoch,
    endpoint_version: attempt.endpointVersion,
    body_sha256: attempt.bodySha256.toString('base64'),
    remote_address: remoteAddress,
    response_headers: responseHeaders,
    leaf: packLeaves([{ deliveryUuid: claim.deliveryUuid, number, hash: hashLeaf(entry) }]).toString(
      'base64',
    ),
  };
}
