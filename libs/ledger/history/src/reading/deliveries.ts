import type { FailureReason, Realm } from '@aviso/contracts';
import { createdAt, findFeed, toDeliveryId, toDeliveryUuid } from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';
import { deliveriesQuery } from './deliveries.sql';
import type { DeliveryFilter, DeliveryStatus } from './delivery-filter';

export interface Delivery {
  readonly id: string;
  readonly event_id: string;
  readonly endpoint_id: string;
  readonly type: string;
  readonly subject: string | null;
  readonly origin_tenant_id: string | null;
  readonly status: DeliveryStatus;
  readonly reason: FailureReason | null;
  readonly attempt_count: number;
  /**
   * Null once the delivery is closed, while an attempt is in flight, and while it waits behind the head of its line.
   */
  readonly next_attempt_at: Date | null;
  /** When its last successful attempt started. It stays set while a resend is pending, and after one has failed. */
  readonly delivered_at: Date | null;
  readonly created_at: Date;
}

/**
 * A realm's deliveries, newest first. Give it `Database.planned`, because the best index depends on the filter's
 * values.
 */
export async function listDeliveries(
  session: Session,
  realm: Realm,
  filter: DeliveryFilter,
  limit: number,
): Promise<Delivery[]> {
  const feed = await findFeed(session, realm);
  if (!feed) return [];
  const [sql, values] = deliveriesQuery(feed.id, filter, limit);
  const rows = await session.run(unprepared<Omit<Delivery, 'created_at'>>(sql), values);
  return rows.map((row) => {
    const created_at = createdAt(row.id);
    // A test is put ahead of a backlog by a due time from before it was made.
    const next_attempt_at =
      row.next_attempt_at && row.next_attempt_at < created_at ? created_at : row.next_attempt_at;
    return { ...row, id: toDeliveryId(row.id), next_attempt_at, created_at };
  });
}

export async function findDelivery(
  session: Session,
  realm: Realm,
  id: string,
): Promise<Delivery | undefined> {
  return toDeliveryUuid(id) === undefined ? undefined : (await listDeliveries(session, realm, { id }, 1))[0];
}
