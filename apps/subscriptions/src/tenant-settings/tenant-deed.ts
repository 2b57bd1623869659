import { isDeepStrictEqual } from 'node:util';
import type { Deed } from '@aviso/audit-log';
import type { TenantView } from './shapes';

/** The settings that decide how long data is kept and who else gets it. An entry has their new values, and no other's. */
const WITH_VALUES = ['retention_days', 'archive_years', 'legal_hold', 'partner_id'];

/** What the audit log says of a change of a tenant's settings: nothing, if it had them already and they are the same. */
export function tenantEdits(before: TenantView, after: TenantView, isNew: boolean): Deed[] {
  const changes = Object.entries(after).filter(
    ([name, value]) => !isDeepStrictEqual(value, Reflect.get(before, name)),
  );
  if (changes.length === 0 && !isNew) return [];
  const values = Object.fromEntries(changes.filter(([name]) => WITH_VALUES.includes(name)));
  const details = { fields: changes.map(([name]) => name), ...values };
  return [{ action: 'tenant.edited', tenantId: after.id, target: after.id, details }];
}
