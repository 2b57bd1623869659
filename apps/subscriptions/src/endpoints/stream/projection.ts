import type { EndpointRecord } from '@aviso/contracts';
import { type Endpoint, statusOfEndpoint } from '@aviso/endpoints';
import type { UnitOfWork } from '@aviso/postgres';
import { Outbox } from '@aviso/outbox';
import { In } from 'typeorm';
import { EndpointRow, toEndpointRow } from './endpoint.entity';
import type { EndpointSnapshot } from './snapshot';

export const OUTBOX = new Outbox('subscriptions.outbox');

/** Writes an endpoint's state to the read table, and queues its record for the compacted topic. */
export async function project(
  unit: UnitOfWork,
  { id, version, changedVersion, state }: EndpointSnapshot,
): Promise<void> {
  if (state.phase !== 'existing') return retract(unit, [id]);
  await unit.manager.upsert(EndpointRow, toEndpointRow(state.endpoint, changedVersion), ['id']);
  await OUTBOX.add(unit, [{ topic: 'subscriptions', key: id, value: toRecord(state.endpoint, version) }]);
}

/** Takes endpoints out of the read table, and queues their tombstones. */
export async function retract(unit: UnitOfWork, ids: readonly string[]): Promise<void> {
  await unit.manager.delete(EndpointRow, { id: In(ids) });
  await OUTBOX.add(
    unit,
    ids.map((key) => ({ topic: 'subscriptions', key, value: null })),
  );
}

export async function projectedIds({ manager }: UnitOfWork, tenantId: string): Promise<string[]> {
  const rows = await manager.find(EndpointRow, { select: { id: true }, where: { tenant_id: tenantId } });
  return rows.map((row) => row.id);
}

function toRecord(endpoint: Endpoint, version: number): EndpointRecord {
  const { id, tenant_id, environment, url_without_query: url, events, profile, disabled_reason } = endpoint;
  return {
    id,
    version,
    tenant_id,
    environment,
    url,
    events,
    profile,
    status: statusOfEndpoint(endpoint),
    disabled_reason,
  };
}
