import { type Session, statement } from '@aviso/postgres';

const lockOf = (mode: '' | '_shared'): string =>
  `SELECT pg_advisory_xact_lock${mode}(hashtextextended('subscriptions.access ' || $1, 0))`;
const SHARE_ACCESS = statement('share-access', lockOf('_shared'));
const LOCK_ACCESS = statement('lock-access', lockOf(''));

/**
 * A transaction that creates something with a tenant's credential takes this lock first. The credential then cannot be
 * revoked, nor the tenant erased, until that transaction has ended.
 */
export async function shareAccess(transaction: Session, tenantId: string): Promise<void> {
  await transaction.run(SHARE_ACCESS, [tenantId]);
}

/**
 * A transaction that revokes a tenant's credential, changes the tenant's settings or erases the tenant takes this lock
 * first. It waits for all who called `shareAccess`, and would otherwise miss a panel link or an endpoint that they are
 * just creating.
 */
export async function lockAccess(transaction: Session, tenantId: string): Promise<void> {
  await transaction.run(LOCK_ACCESS, [tenantId]);
}
