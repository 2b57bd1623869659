import { groupBy } from '@aviso/batching';
import { LIMITS, Refusal } from '@aviso/contracts';
import { Row } from './row';
import { ImportedKey, ImportedTenant, type ImportRows } from './shapes';
import { VettedRow } from './vetted-row';

export interface Rows {
  readonly tenants: Row<ImportedTenant>[];
  readonly keys: Row<ImportedKey>[];
  readonly endpoints: VettedRow[];
}

/** The rows of one tenant. Its id is empty for the keys of publishers, and for rows whose tenant is missing or at fault. */
export interface TenantsRows extends Rows {
  readonly id: string;
}

export function readRows({ tenants, keys, endpoints }: ImportRows): Rows {
  if ([tenants, keys, endpoints].flatMap((list) => list ?? []).length > LIMITS.importRows)
    throw Refusal.invalid([{ field: 'body', message: `must have at most ${LIMITS.importRows} rows in all` }]);
  return {
    tenants: (tenants ?? []).map((json) => new Row(ImportedTenant, json)),
    keys: (keys ?? []).map((json) => new Row(ImportedKey, json)),
    endpoints: (endpoints ?? []).map((json) => new VettedRow(json)),
  };
}

export function allOf({ tenants, keys, endpoints }: Rows): Row[] {
  return [...tenants, ...keys, ...endpoints];
}

export function partnersOf(group: readonly Rows[]): string[] {
  return [
    ...new Set(group.flatMap(({ tenants }) => tenants.flatMap(({ fields }) => fields.partner_id ?? []))),
  ];
}

export function byTenant(rows: Rows): TenantsRows[] {
  const idOf = ({ fields }: Row<{ tenant_id?: string | null }>): string => fields.tenant_id ?? '';
  const tenants = groupBy(rows.tenants, idOf);
  const keys = groupBy(rows.keys, idOf);
  const endpoints = groupBy(rows.endpoints, idOf);
  return [...new Set([...tenants.keys(), ...keys.keys(), ...endpoints.keys()])].map((id) => ({
    id,
    tenants: tenants.get(id) ?? [],
    keys: keys.get(id) ?? [],
    endpoints: endpoints.get(id) ?? [],
  }));
}
