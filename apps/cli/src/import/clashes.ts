import { createHash } from 'node:crypto';
import type { ImportRow } from './rows';

/**
 * Adds a fault to each row that cannot stand beside another row of the files. Aviso checks the rows a part at a time, and
 * would not see these before it had stored the first of the two.
 */
export function noteClashes(rows: readonly ImportRow[]): void {
  const firstRows = new Map<string, ImportRow>();
  for (const row of rows) {
    for (const [field, identity] of identitiesOf(row)) {
      const first = firstRows.get(identity);
      if (first) row.faults.push({ field, message: `is the same as in ${first.file}:${first.line}` });
      else firstRows.set(identity, row);
    }
  }

  for (const { fields, faults } of rows) {
    const partner = fields.partner_id ? firstRows.get(`tenant ${fields.partner_id}`) : undefined;
    // Aviso itself names the fault of a tenant that is its own partner.
    if (!partner?.fields.partner_id || partner.fields === fields) continue;
    const message = `names a tenant that has a partner itself, in ${partner.file}:${partner.line}`;
    faults.push({ field: 'partner_id', message });
  }
}

/**
 * The first row that names each partner which has no row of its own. Aviso makes a tenant of any id, so a misspelt one
 * would be linked without a fault, and the real partner would get no events.
 */
export function rowsWithAbsentPartners(rows: readonly ImportRow[]): ImportRow[] {
  const seen = new Set(rows.map(({ fields }) => fields.tenant_id));
  return rows.filter(
    ({ fields: { partner_id } }) => partner_id && !seen.has(partner_id) && seen.add(partner_id),
  );
}

/** What must be unique in a row, with the field that holds it. */
function identitiesOf({ kind, fields }: ImportRow): [field: string, identity: string][] {
  const { tenant_id, id, key, key_sha256 } = fields;
  const identities: Record<string, unknown> =
    kind === 'tenant'
      ? { tenant_id: tenant_id && `tenant ${tenant_id}` }
      : {
          id: id && `${kind} ${id}`,
          key: key && `hash ${createHash('sha256').update(String(key)).digest('hex')}`,
          key_sha256: !key && key_sha256 && `hash ${String(key_sha256).toLowerCase()}`,
        };
  return Object.entries(identities).filter((entry): entry is [string, string] => Boolean(entry[1]));
}
