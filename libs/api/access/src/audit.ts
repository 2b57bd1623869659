import { addAuditEntries, type AuditActor, type Deed } from '@aviso/audit-log';
import type { Session } from '@aviso/postgres';
import { type Actor, type Caller, roleOf } from './caller';

/** Records in the audit log that the caller did this. Give it the transaction of the change, so that both commit or neither. */
export function audit(session: Session, caller: Caller, ...deeds: readonly Deed[]): Promise<void> {
  const actor = auditActorOf(caller);
  return addAuditEntries(
    session,
    deeds.map((deed) => ({ ...deed, actor })),
  );
}

/** As `audit`, for what an actor did in its own realm. */
export function auditInRealm(
  session: Session,
  { caller, tenantId, environment }: Actor,
  deed: Pick<Deed, 'action' | 'target' | 'details'>,
): Promise<void> {
  return audit(session, caller, { ...deed, tenantId, environment });
}

export function auditActorOf(caller: Caller): AuditActor {
  const { id } = caller;
  const role = roleOf(caller);
  if (caller.kind === 'admin') return { kind: 'admin', id, role };
  const { name } = caller;
  if (caller.kind === 'staff') return { kind: 'staff', id, name, role };
  if (caller.kind === 'publisher') return { kind: 'key', id, name };
  if (!caller.link) return { kind: 'keySha256' in caller.credential ? 'key' : 'token', id, name };
  const { maker, user } = caller.link;
  return { kind: 'panel_link', id: maker.id, name: maker.name, role, user };
}

/** Whether the caller is the admin key or staff, or came by a panel link that one of them made. */
export function isStaffAtWork(caller: Caller): boolean {
  return roleOf(caller) !== null;
}
