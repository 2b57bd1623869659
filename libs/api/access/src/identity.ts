import type { StaffRole } from '@aviso/contracts';
import { type Caller, roleOf } from './caller';

export const IDENTITY_KINDS = ['admin', 'staff', 'publisher', 'tenant', 'link'] as const;

/** Who a caller is, for a record that outlives the credential. It holds no secret. */
export interface Identity {
  readonly kind: (typeof IDENTITY_KINDS)[number];
  readonly id: string;
  /** A key's name, the name of a person who signed in, or a panel link's `user`. */
  readonly name: string | null;
  /** The role of staff, or of the staff who made a panel link. The admin key has the role `admin`. */
  readonly role: StaffRole | null;
  /** Who made a panel link. */
  readonly madeBy: { readonly id: string; readonly name: string | null } | null;
}

export function identityOf(caller: Caller): Identity {
  const role = roleOf(caller);
  if (caller.kind === 'tenant' && caller.link) {
    const { user, maker } = caller.link;
    return { kind: 'link', id: caller.id, name: user, role, madeBy: { id: maker.id, name: maker.name } };
  }
  const name = caller.kind === 'admin' ? null : (caller.name ?? null);
  return { kind: caller.kind, id: caller.id, name, role, madeBy: null };
}
