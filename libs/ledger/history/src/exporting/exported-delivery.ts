import type { FailureReason } from '@aviso/contracts';
import { createdAt, toDeliveryUuid } from '@aviso/ledger-core';
import type { DeliveryFilter, DeliveryStatus } from '../reading/delivery-filter';
import { eventIdsOf } from '../reading/origin-filter';
import type { HistoryRecord } from '../records/record';

/** One row of an export. `url`, `status_code`, `error` and `last_attempt_at` are of the delivery's last attempt. */
export interface ExportedDelivery {
  readonly created_at: Date;
  readonly delivery_id: string;
  readonly event_id: string;
  readonly subject: string | null;
  readonly type: string;
  readonly endpoint_id: string;
  readonly url: string | null;
  readonly status: DeliveryStatus;
  readonly reason: FailureReason | null;
  readonly attempt_count: number;
  readonly status_code: number | null;
  readonly error: string | null;
  readonly last_attempt_at: Date | null;
  /** When its last successful attempt started. */
  readonly delivered_at: Date | null;
  /** The taxpayer whose event was copied, if the feed is its partner's. */
  readonly origin_tenant_id: string | null;
}

export type ExportFilter = Omit<DeliveryFilter, 'positions' | 'beforeId'>;

/** The rows of an archived record that meet the filter. */
export function rowsOfRecord({ event, deliveries }: HistoryRecord, filter: ExportFilter): ExportedDelivery[] {
  return deliveries
    .map(({ id, endpointId, status, reason, attemptCount, attempts }): ExportedDelivery => {
      const [last, accepted] = [attempts.at(-1), attempts.findLast(({ succeeded }) => succeeded)];
      return {
        created_at: createdAt(toDeliveryUuid(id) as string),
        delivery_id: id,
        event_id: event.id,
        subject: event.subject,
        type: event.type,
        endpoint_id: endpointId,
        url: last?.url ?? null,
        status,
        reason,
        attempt_count: attemptCount,
        status_code: last?.statusCode ?? null,
        error: last?.error ?? null,
        last_attempt_at: last ? new Date(last.startedAtMs) : null,
        delivered_at: accepted ? new Date(accepted.startedAtMs) : null,
        origin_tenant_id: event.originTenantId,
      };
    })
    .filter((row) => meets(row, filter));
}

function meets(
  row: ExportedDelivery,
  { sinceMs = -Infinity, untilMs = Infinity, ...filter }: ExportFilter,
): boolean {
  const pairs = [
    [filter.id, row.delivery_id],
    [filter.originTenantId, row.origin_tenant_id],
    [filter.subject, row.subject],
    [filter.type, row.type],
    [filter.endpointId, row.endpoint_id],
    [filter.status, row.status],
  ];
  const createdAtMs = row.created_at.getTime();
  return (
    createdAtMs >= sinceMs &&
    createdAtMs < untilMs &&
    (filter.eventId === undefined || eventIdsOf(filter.eventId, filter).includes(row.event_id)) &&
    pairs.every(([wanted, actual]) => wanted === undefined || wanted === actual)
  );
}
