import { foldText } from '@aviso/contracts';
import { type Session, statement } from '@aviso/postgres';
import { v7 as uuidV7 } from 'uuid';
import type { NewAuditEntry } from './entry';

/** SQL that adds the entries in `json`, an SQL expression whose value `auditEntriesJson` wrote. */
export function insertAuditEntries(json: string): string {
  const given = `id, action, tenant_id, environment, target, details,
                 actor_kind, actor_id, actor_name, actor_role, link_user, folded_name, folded_user`;
  return `
    INSERT INTO audit.entries (occurred_at, ${given})
    SELECT date_trunc('milliseconds', clock_timestamp()), ${given}
    FROM json_populate_recordset(NULL::audit.entries, ${json})`;
}

const ADD_ENTRIES = statement('add-audit-entries', insertAuditEntries('$1'));

/** The ids of one process rise, which keeps entries of the same millisecond in the order in which they were made. */
export function auditEntriesJson(entries: readonly NewAuditEntry[]): string {
  const rows = entries.map(({ actor, action, tenantId, environment, target, details = {} }) => ({
    id: uuidV7(),
    action,
    tenant_id: tenantId,
    environment,
    target,
    details,
    actor_kind: actor.kind,
    actor_id: actor.id,
    actor_name: actor.name,
    actor_role: actor.role,
    link_user: actor.user,
    folded_name: actor.name && foldName(actor.name),
    folded_user: actor.user && foldName(actor.user),
  }));
  return JSON.stringify(rows);
}

/** Give it the transaction of the change, so that neither can commit without the other. */
export async function addAuditEntries(session: Session, entries: readonly NewAuditEntry[]): Promise<void> {
  if (entries.length > 0) await session.run(ADD_ENTRIES, [auditEntriesJson(entries)]);
}

/** Some characters unfold into many, so the result is cut to a length that an index entry always has room for. */
export function foldName(name: string): string {
  return [...foldText(name).trim().replace(/\s+/g, ' ')].slice(0, 256).join('');
}
