import type { AttemptFacts } from '@aviso/evidence';
import { storedPayloadOf, toDeliveryUuid, withUnpacked } from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';
import { ATTEMPT_FACTS, JOIN_CONTEXT, STORED_ATTEMPT, type StoredAttempt } from './attempt-facts';
import type { Delivery } from './deliveries';

const OF_DELIVERY = `
  FROM ledger.deliveries delivery JOIN ledger.events event USING (feed_id, position)
  JOIN ledger.attempts attempt ON attempt.delivery_id = delivery.id ${JOIN_CONTEXT}
  WHERE delivery.feed_id = $1 AND delivery.id = $2`;

const READ_ATTEMPTS = unprepared<AttemptFacts>(
  `SELECT ${ATTEMPT_FACTS} ${OF_DELIVERY} AND number <= $3 ORDER BY number`,
);

/** Leaves out attempts made since `delivery` was read, so that the list agrees with its `attempt_count`. */
export function readAttempts(session: Session, feedId: number, delivery: Delivery): Promise<AttemptFacts[]> {
  return session.run(READ_ATTEMPTS, [feedId, toDeliveryUuid(delivery.id), delivery.attempt_count]);
}

/** An attempt, with all that its request was made of. */
export interface SentAttempt extends StoredAttempt {
  /** It finds the template of an attempt that has no context. It is null if the endpoint never had one. */
  readonly endpointVersion: number | null;
  readonly sequence: number | null;
  readonly occurredAtMs: number;
  readonly data: Buffer;
}

const FIND_SENT = unprepared<SentAttempt>(
  `SELECT ${STORED_ATTEMPT}, endpoint_version AS "endpointVersion", sequence,
          round(date_part('epoch', occurred_at) * 1000) AS "occurredAtMs", ${storedPayloadOf('event')} AS data
   ${OF_DELIVERY} AND number = $3`,
);

export async function findSentAttempt(
  session: Session,
  feedId: number,
  deliveryId: string,
  number: number,
): Promise<SentAttempt | undefined> {
  return (await session.run(FIND_SENT, [feedId, toDeliveryUuid(deliveryId), number])).map(withUnpacked)[0];
}
