import type { FailureReason } from '@aviso/contracts';
import type { Feed } from '@aviso/ledger-core';
import type { StoredAttempt } from '../reading/attempt-facts';
import type { DeliveryStatus } from '../reading/delivery-filter';
import type { StoredEvent } from '../reading/events';

/** An event with all that was done to deliver it. The purge moves a record whole, so it is never in part in the archive. */
export interface HistoryRecord {
  readonly event: StoredEvent;
  /** In the order of their ids. */
  readonly deliveries: readonly DeliveryRecord[];
}

export interface DeliveryRecord {
  /** With its `dlv_` prefix. It holds the time of creation. */
  readonly id: string;
  readonly endpointId: string;
  readonly status: DeliveryStatus;
  readonly reason: FailureReason | null;
  readonly attemptCount: number;
  readonly sequence: number | null;
  readonly closedAt: Date | null;
  /** In the order of their numbers. */
  readonly attempts: readonly StoredAttempt[];
}

/** Which records are wanted: those that meet every condition given. */
export interface RecordFilter {
  readonly subject?: string;
  /** The tenant whose events' copies are wanted. With null, only the feed's own events are. */
  readonly originTenantId?: string | null;
  readonly eventId?: string;
  /** The record that has this delivery, with its other deliveries too. */
  readonly deliveryId?: string;
  /** The event was accepted at this time or later. */
  readonly sinceMs?: number;
  /** The event was accepted before this time. */
  readonly untilMs?: number;
  /** Only deliveries made at this time or later are of interest. A source may leave out records that have none. */
  readonly deliveriesSinceMs?: number;
}

export interface RecordQuery extends RecordFilter {
  /** Only events after this position. */
  readonly after: number;
  /** The most records that the page may have. A source gives fewer if they are large. */
  readonly limit: number;
}

export interface RecordPage {
  /** In the order of their events' positions. It may be empty although more are to come. */
  readonly records: readonly HistoryRecord[];
  /** The page has every matching record up to this position, from which to go on. Null if none comes after the page. */
  readonly reached: number | null;
}

/** A place where history is kept: the ledger, the archive, or both as one. */
export interface HistorySource {
  read(feed: Feed, query: RecordQuery): Promise<RecordPage>;
}
