import type { OriginFilter } from './origin-filter';

export const DELIVERY_STATUSES = ['pending', 'delivered', 'failed'] as const;
export type DeliveryStatus = (typeof DELIVERY_STATUSES)[number];

export interface DeliveryFilter extends OriginFilter {
  readonly id?: string;
  readonly endpointId?: string;
  readonly eventId?: string;
  readonly subject?: string;
  /** Of the events at these positions. */
  readonly positions?: readonly number[];
  readonly type?: string;
  readonly status?: DeliveryStatus;
  /** Created at this time or later. */
  readonly sinceMs?: number;
  /** Created before this time. */
  readonly untilMs?: number;
  /** Older than this delivery. */
  readonly beforeId?: string;
}
