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

/**
 * Takes `lockAccess` on tenants and `shareAccess` on the partners that they may be linked to, in the one order that cannot
 * deadlock. A partner can therefore go on using the API while hundreds of its taxpayers are linked.
 */
export async function lockTenants(
  transaction: Session,
  tenantIds: readonly string[],
  partnerIds: readonly string[],
): Promise<void> {
  for (const id of new Set([...tenantIds, ...partnerIds].sort()))
    await (tenantIds.includes(id) ? lockAccess : shareAccess)(transaction, id);
}

/**
 * `shareAccess` and `lockAccess` for a key or session of staff, which belongs to no tenant. Take these after any tenant's lock, and several
 * in the order of their ids. Locking the key's row would not do: PostgreSQL lets new sharers of a row pass a waiting
 * `DELETE`, so a key that was kept busy could not be revoked.
 */
export function shareStaffKey(transaction: Session, keyId: string): Promise<void> {
  return shareAccess(transaction, staffKeyLock(keyId));
}

export function lockStaffKey(transaction: Session, keyId: string): Promise<void> {
  return lockAccess(transaction, staffKeyLock(keyId));
}

/** No tenant's id has a space. */
const staffKeyLock = (keyId: string): string => `staff ${keyId}`;
