import type { Realm } from '@aviso/contracts';
import { requestSent } from '@aviso/evidence';
import type { StoredAttempt } from '../reading/attempt-facts';
import type { StoredEvent } from '../reading/events';

/**
 * The bytes that an attempt sent. They are `unrecorded` if an earlier release made it, which kept no hash of them, and
 * `altered` if the event and the context no longer give bytes with that hash.
 */
export function bodySent(
  { tenantId, environment }: Realm,
  { id, type, subject, occurredAt, data, originTenantId }: StoredEvent,
  attempt: StoredAttempt,
): Buffer | 'unrecorded' | 'altered' {
  if (!attempt.bodySha256) return 'unrecorded';
  const event = {
    id,
    type,
    tenantId,
    originTenantId,
    environment,
    subject,
    occurredAtMs: occurredAt.getTime(),
    data,
  };
  return requestSent(attempt.context, event, attempt)?.body ?? 'altered';
}
