import { hostname } from 'node:os';
import { addAuditEntries, type Deed } from '@aviso/audit-log';
import type { Session } from '@aviso/postgres';

/**
 * Records in the audit log what a command did straight to the database. Such a command shows no key, so its actor is the
 * account and the machine that it ran on, as they call themselves.
 */
export function auditCommand(session: Session, deed: Deed): Promise<void> {
  const account = process.env.SUDO_USER ?? process.env.USER ?? process.getuid?.();
  const actor = { kind: 'command', id: 'command', name: `${account}@${hostname()}` } as const;
  return addAuditEntries(session, [{ ...deed, actor }]);
}
