import { Refusal } from '@aviso/contracts';
import type { Session } from '@aviso/postgres';
import {
  type Erasure,
  lockStaffKey,
  readErasures,
  readKeys,
  shareAccess,
  shareStaffKey,
} from '@aviso/directory';
import { type Actor, type Caller, type Credential, staffKeyOf } from './caller';

export function unknownKey(): Refusal {
  return new Refusal('unauthenticated', 'unauthenticated', 'The key is unknown, revoked or expired.');
}

/**
 * Refuses an access token that was issued before its tenant was erased. A token without `iat` might have been, so it is
 * refused until the admin has set the tenant up again.
 */
export function demandIssuedAfter(erasure: Erasure | undefined, credential: Credential): void {
  if (!erasure || !('issuedAtMs' in credential)) return;
  const { issuedAtMs } = credential;
  if (issuedAtMs === undefined ? erasure.isRestored : issuedAtMs > erasure.erasedAt.getTime()) return;
  const detail = 'The access token is not valid: its tenant has been deleted since it was issued.';
  throw new Refusal('unauthenticated', 'unauthenticated', detail);
}

/**
 * Checks again, at the start of a transaction, that the actor's credential stands, and keeps it so until the commit.
 * Otherwise a request that was let in just before an erasure or a revocation could make something that outlives it.
 */
export async function holdStanding(transaction: Session, actor: Actor): Promise<void> {
  await shareAccess(transaction, actor.tenantId);
  if (staffKeyOf(actor.caller)) await holdStaffStanding(transaction, actor.caller);
  else await demandStanding(transaction, actor);
}

/**
 * The same for a caller whose rights come from a staff key or a session, also outside any tenant. Other callers are not
 * checked. A transaction that revokes staff keys or sessions names them as `revokedIds`, and so waits for what they have
 * under way. Call it after taking any tenant's lock, and before writing.
 */
export async function holdStaffStanding(
  transaction: Session,
  caller: Caller,
  revokedIds: readonly string[] = [],
): Promise<void> {
  const ownId = staffKeyOf(caller);
  // In any other order, two admins who revoke each other's keys would wait for each other.
  for (const id of new Set([ownId ?? [], revokedIds].flat().sort()))
    await (revokedIds.includes(id) ? lockStaffKey : shareStaffKey)(transaction, id);
  if (ownId && 'credential' in caller && 'keySha256' in caller.credential)
    await demandKey(transaction, caller.credential.keySha256);
}

/** Refuses a credential that has been revoked, or whose tenant has been erased, since its request was let in. */
export async function demandStanding(session: Session, { tenantId, caller }: Actor): Promise<void> {
  if (!('credential' in caller)) return;
  const { credential } = caller;
  if ('issuedAtMs' in credential) {
    const [erasure] = await readErasures(session, [tenantId]);
    return demandIssuedAfter(erasure, credential);
  }
  await demandKey(session, credential.keySha256);
}

async function demandKey(session: Session, keySha256: string): Promise<void> {
  const [key] = await readKeys(session, [keySha256]);
  if (!key) throw unknownKey();
}
