import { ENDPOINT_ID, isObject, parseTimeMs } from '@aviso/contracts';
import { type IncomingRecord, type OutgoingRecord, type RecordBatch, rejection } from '@aviso/kafka';
import type { Wake } from '@aviso/ledger';
import { readJson } from '@aviso/raw-json';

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
  if (typeof tenantId !== 'string') return "tenant_id must be a tenant's id.";
  return { endpointId, tenantId, dueAtMs, deliveryIds: Array.isArray(ids) ? ids.map(String) : [] };
}

export function rejectWake(batch: RecordBatch, record: IncomingRecord, fault: string): OutgoingRecord {
  return rejection(batch, record, `invalid_wake: ${fault}`);
}
