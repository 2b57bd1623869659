import { hostname } from 'node:os';
import { addAuditEntries, type Deed } from '@aviso/audit-log';
import type { Session } from '@aviso/postgres';

/**
 * Records in the audit log what a command did straight to the database. Such a command shows no key, so its actor is the
 * account and the machine that it ran on. The account is given by its number, since in a container it may have no name.
 */
export function auditCommand(session: Session, deed: Deed): Promise<void> {
  const actor = {
    kind: 'command',
    id: 'command',
    name: `uid ${process.getuid?.()} on ${hostname()}`,
  } as const;
  return addAuditEntries(session, [{ ...deed, actor }]);
}
