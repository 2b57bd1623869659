import type { Deed } from '@aviso/audit-log';
import { ENVIRONMENTS, TENANT_ID } from '@aviso/contracts';
import type { RejectedRecord, RejectedRecordPage } from './shapes';

/** What the audit log says of a record that was read. It was rejected, so what it gives for a tenant may be any text. */
export function recordRead({ id, tenant_id, environment }: RejectedRecord): Deed {
  return {
    action: 'rejected_record.read',
    tenantId: tenant_id !== null && TENANT_ID.test(tenant_id) ? tenant_id : null,
    environment: ENVIRONMENTS.find((known) => known === environment),
    target: id,
  };
}

/** A list shows the start of each record's value. */
export function recordsRead({ data }: RejectedRecordPage): Deed | undefined {
  if (data.length === 0) return undefined;
  return { action: 'rejected_record.read', details: { count: data.length, ids: data.map(({ id }) => id) } };
}
