import { createHmac, hash } from 'node:crypto';
import {
  type Environment,
  environmentRule,
  type Realm,
  Refusal,
  type StaffRole,
  tenantIdRule,
} from '@aviso/contracts';

/** Whoever presented a valid credential. `id` is what an endpoint's changes and the audit log show. */
export type Caller =
  | { readonly kind: 'admin'; readonly id: 'admin' }
  | {
      readonly kind: 'staff';
      /** A key's id or, for a session, that of the person, which is the same each time that they sign in. */
      readonly id: string;
      readonly name: string | null;
      readonly role: StaffRole;
      /** The id of the key or the session itself. */
      readonly keyId: string;
      readonly expiresAtMs?: number;
      readonly credential: { readonly keySha256: string };
    }
  | {
      readonly kind: 'publisher';
      readonly id: string;
      readonly name?: string | null;
      readonly environment: Environment | null;
    }
  | {
      readonly kind: 'tenant';
      readonly id: string;
      readonly name?: string | null;
      readonly realm: Realm;
      readonly scopes: readonly string[];
      readonly expiresAtMs?: number;
      readonly credential: Credential;
      /** Set if the caller came by a panel link. */
      readonly link?: CallerLink;
    };

export interface CallerLink {
  readonly id: string;
  /** Whom the maker says that the link is for. */
  readonly user: string | null;
  readonly locale: string | null;
  readonly returnUrl: string | null;
  readonly maker: LinkMaker;
}

/** Who made a panel link or, if another link made it, the first link of that chain. */
export interface LinkMaker {
  readonly id: string;
  readonly name: string | null;
  readonly role: StaffRole | null;
  /** The key or session of a maker who is staff. */
  readonly staffKeyId: string | null;
}

/** What shows whether a tenant's credential still stands: a stored key, or when an access token was issued. */
export type Credential = { readonly keySha256: string } | { readonly issuedAtMs: number | undefined };

/** Starts the id of a caller who came by a panel link. The id of the link's maker follows. */
export const PANEL_PREFIX = 'panel:';

/** A caller at work in one tenant's environment. */
export interface Actor extends Realm {
  readonly caller: Caller;
}

/** Keys are long and random, so a fast hash keeps them safe. */
export function hashKey(key: string): string {
  return hash('sha256', key);
}

/**
 * Ties a panel link that the admin made to the admin key, so that changing the key ends the link. The proof is stored
 * but the link's token is not, so a stolen database gives no way to test guesses of the admin key.
 */
export function adminProofOf(adminKey: string, linkToken: string): string {
  return createHmac('sha256', adminKey).update(linkToken).digest('hex');
}

/** The role of staff, or of the staff who made the caller's panel link. The admin key has the role `admin`. */
export function roleOf(caller: Caller): StaffRole | null {
  switch (caller.kind) {
    case 'admin':
      return 'admin';
    case 'staff':
      return caller.role;
    case 'publisher':
      return null;
    case 'tenant':
      return caller.link?.maker.id === 'admin' ? 'admin' : (caller.link?.maker.role ?? null);
  }
}

/** The id of the staff key or session that the caller's rights come from, if they come from one. */
export function staffKeyOf(caller: Caller): string | null {
  if (caller.kind === 'staff') return caller.keyId;
  return (caller.kind === 'tenant' && caller.link?.maker.staffKeyId) || null;
}

/** A tenant acts in its own realm; the admin and staff, in the one that their headers name. */
export function actorOf(caller: Caller, headers: Readonly<Record<string, unknown>>): Actor {
  if (caller.kind === 'tenant') return { ...caller.realm, caller };
  const { 'aviso-tenant': tenantId, 'aviso-environment': environment } = headers;
  const faults = [
    { field: 'Aviso-Tenant', message: tenantIdRule(tenantId) },
    { field: 'Aviso-Environment', message: environmentRule(environment) },
  ].flatMap(({ field, message }) =>
    message ? [{ field, message: `${message}: this header says whom the admin acts for` }] : [],
  );
  if (faults.length > 0) throw Refusal.ofFields('unreadable', 'tenant_required', faults);
  return { tenantId: tenantId as string, environment: environment as Environment, caller };
}
