import { type Session, statement } from '@aviso/database';
import { toDeliveryUuid } from '../delivery-id';
import type { Delivery } from './deliveries';

export interface RecordedAttempt {
  readonly number: number;
  readonly started_at: Date;
  readonly duration_ms: number;
  readonly status_code: number | null;
  readonly error: string | null;
  readonly response_excerpt: Buffer;
}

const READ_ATTEMPTS = statement<RecordedAttempt>(
  'read-attempts',
  `SELECT number, started_at, duration_ms, status_code, error, response_excerpt FROM ledger.attempts
   WHERE delivery_id = $1 AND number <= $2 ORDER BY number`,
);

/** The attempts that the delivery had when it was read. */
export function readAttempts(session: Session, delivery: Delivery): Promise<RecordedAttempt[]> {
  return session.run(READ_ATTEMPTS, [toDeliveryUuid(delivery.id), delivery.attempt_count]);
}
