import {
  DELIVERY_ID,
  ENDPOINT_ID,
  isObject,
  parseTimeMs,
  type RetryTier,
  TENANT_ID,
  type Wake,
  type WakeRecord,
} from '@aviso/contracts';
import { type IncomingRecord, type OutgoingRecord, type RecordBatch, rejection } from '@aviso/kafka';
import { readJson } from '@aviso/raw-json';

/** A wake is written again at each hop, and one that outgrew a record would block its partition. */
export const MOST_IDS_KEPT = 1_000;

/** A wake that is to wait in a retry topic, entering it at `enteredAtMs`. */
export interface TimedWake extends Wake {
  readonly via?: { readonly tier: RetryTier; readonly enteredAtMs: number };
}

export function toWakeRecord({
  endpointId,
  tenantId,
  deliveryIds,
  bytes,
  dueAtMs,
  via,
}: TimedWake): OutgoingRecord {
  const record: WakeRecord = {
    endpoint_id: endpointId,
    tenant_id: tenantId,
    delivery_ids: deliveryIds,
    bytes,
    due_at: new Date(dueAtMs).toISOString(),
  };
  return {
    topic: via?.tier.topic ?? 'deliveries',
    key: endpointId,
    value: JSON.stringify(record),
    timestampMs: via && Math.round(via.enteredAtMs),
  };
}

/** The wake in a record of the deliveries topic or a retry topic, or what is wrong with it. */
export function readWake({ value }: IncomingRecord): Wake | string {
  if (value === null) return 'The record has no value.';
  let json: unknown;
  try {
    json = readJson(value);
  } catch (error) {
    return (error as Error).message;
  }
  if (!isObject(json)) return 'The value must be a JSON object.';

  const { endpoint_id: endpointId, tenant_id: tenantId, delivery_ids: ids, due_at: dueAt } = json;
  const dueAtMs = typeof dueAt === 'string' ? parseTimeMs(dueAt) : undefined;
  if (dueAtMs === undefined) return 'due_at must be an RFC 3339 time.';
  if (typeof endpointId !== 'string' || !ENDPOINT_ID.test(endpointId))
    return "endpoint_id must be an endpoint's id.";
  // The sweeper leaves it empty once the tenant has been deleted.
  if (typeof tenantId !== 'string' || !(tenantId === '' || TENANT_ID.test(tenantId)))
    return "tenant_id must be a tenant's id.";
  const deliveryIds = Array.isArray(ids) ? ids.slice(0, MOST_IDS_KEPT).filter(isDeliveryId) : [];
  const isWhole = Array.isArray(ids) && ids.length === deliveryIds.length;
  const bytes = isWhole && Number.isSafeInteger(json.bytes) ? Math.max(0, json.bytes as number) : undefined;
  return { endpointId, tenantId, dueAtMs, deliveryIds, bytes };
}

function isDeliveryId(id: unknown): id is string {
  return typeof id === 'string' && DELIVERY_ID.test(id);
}

export function rejectWake(batch: RecordBatch, record: IncomingRecord, fault: string): OutgoingRecord {
  return rejection(batch, record, `invalid_wake: ${fault}`);
}
