import { createContext, use } from 'react';
import type { Schemas } from '../api/client';
import type { Realm } from '../address/address';

export type Permission = Schemas['CallerView']['permissions'][number];
export type Role = NonNullable<Schemas['CallerView']['role']>;

/** Whoever is looking at the panel. */
export interface Visitor {
  /** The id of their key or, if they signed in at the provider's issuer, their own. */
  readonly id: string;
  readonly name: string | null;
  /** Null for a tenant. The admin key has the role `admin`. */
  readonly role: Role | null;
  /** Undefined on the pages that are about every tenant. */
  readonly realm: Realm | undefined;
  readonly tenantName: string | null;
  /** The partner of the realm's tenant. Only staff are told of it. */
  readonly partnerId: string | null;
  readonly may: (permission: Permission) => boolean;
}

export const SessionContext = createContext<Visitor | undefined>(undefined);

export function useSession(): Visitor {
  return use(SessionContext) as Visitor;
}
