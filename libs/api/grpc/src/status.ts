import type { Refusal, RefusalKind } from '@aviso/contracts';
import { asRefusal } from '@aviso/rest';
import { Metadata, status, type StatusObject } from '@grpc/grpc-js';
import { Logger, type RpcExceptionFilter } from '@nestjs/common';
import { throwError } from 'rxjs';

const STATUS_OF: Record<RefusalKind, status> = {
  unreadable: status.INVALID_ARGUMENT,
  unauthenticated: status.UNAUTHENTICATED,
  forbidden: status.PERMISSION_DENIED,
  not_found: status.NOT_FOUND,
  conflict: status.FAILED_PRECONDITION,
  gone: status.OUT_OF_RANGE,
  stale: status.ABORTED,
  too_large: status.RESOURCE_EXHAUSTED,
  invalid: status.INVALID_ARGUMENT,
  rate_limited: status.RESOURCE_EXHAUSTED,
  unavailable: status.UNAVAILABLE,
};

const TAKEN = ['idempotency_conflict', 'id_taken'];
/**
 * A refusal's text travels in a trailer. Clients drop trailers over 8 KiB, and one percent-encoded character can take
 * nine bytes.
 */
const MOST_CHARACTERS = 800;

function statusOf({ kind, code }: Refusal): status {
  return TAKEN.includes(code) ? status.ALREADY_EXISTS : STATUS_OF[kind];
}

function toStatus(error: unknown): StatusObject {
  const refusal = asRefusal(error);
  if (!refusal) new Logger('grpc').error(error);
  const metadata = new Metadata();
  metadata.set('aviso-code', refusal?.code ?? 'internal_error');
  return {
    code: refusal ? statusOf(refusal) : status.INTERNAL,
    details:
      refusal?.message.slice(0, MOST_CHARACTERS) ?? 'Aviso failed to handle the call. Its log has the cause.',
    metadata,
  };
}

/** Ends a call with the status that its error amounts to, and REST's error code in the trailer `aviso-code`. */
export const statusFilter: RpcExceptionFilter = {
  catch: (error: unknown) => throwError(() => toStatus(error)),
};
