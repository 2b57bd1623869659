import { addAuditEntries, type AuditActor, type Deed } from '@aviso/audit-log';
import type { Session } from '@aviso/postgres';
import { type Caller, PANEL_PREFIX } from './caller';

/** Records in the audit log that the caller did this. Give it the transaction of the change, so that both commit or neither. */
export function audit(session: Session, caller: Caller, ...deeds: readonly Deed[]): Promise<void> {
  const actor = auditActorOf(caller);
  return addAuditEntries(
    session,
    deeds.map((deed) => ({ ...deed, actor })),
  );
}

export function auditActorOf(caller: Caller): AuditActor {
  const { id } = caller;
  if (caller.kind === 'admin') return { kind: 'admin', id };
  if (id.startsWith(PANEL_PREFIX)) return { kind: 'panel_link', id: id.slice(PANEL_PREFIX.length) };
  return { kind: caller.kind === 'tenant' && 'issuedAtMs' in caller.credential ? 'token' : 'key', id };
}
