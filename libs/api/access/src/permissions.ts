import { Refusal, STAFF_ROLES, type StaffRole } from '@aviso/contracts';
import { type Caller, roleOf } from './caller';

export const TENANT_SCOPES = ['webhooks:read', 'webhooks:write', 'events:read'] as const;
export const SCOPES = [...TENANT_SCOPES, 'events:publish'] as const;
export type Scope = (typeof SCOPES)[number];

interface Requirement {
  /** The lowest role that has the permission. */
  readonly role: StaffRole;
  /** What gives it to a caller with no role: a scope, any credential of a tenant, or only the admin key. */
  readonly otherwise: Scope | 'tenant' | 'admin';
}

/** What a route can ask of its caller, and who has it. */
export const REQUIREMENTS = {
  /** What any tenant may ask, such as the catalogue. */
  tenant: { role: 'viewer', otherwise: 'tenant' },
  /** Reading endpoints, deliveries and stats. */
  'webhooks:read': { role: 'viewer', otherwise: 'webhooks:read' },
  /** Reading payloads. */
  'events:read': { role: 'support', otherwise: 'events:read' },
  /** Testing, resending, recovering, enabling and disabling. */
  'webhooks:operate': { role: 'support', otherwise: 'webhooks:write' },
  /** Making, editing and deleting endpoints, and reading their secrets. */
  'webhooks:write': { role: 'admin', otherwise: 'webhooks:write' },
  /** Reading the audit log, which says what colleagues did. A tenant reads only its own part. */
  'audit:read': { role: 'admin', otherwise: 'webhooks:read' },
  'events:publish': { role: 'admin', otherwise: 'events:publish' },
  /** Reading across tenants what holds no payload. */
  staff: { role: 'viewer', otherwise: 'admin' },
  /** Reading and redriving rejected records, which belong to no tenant yet. */
  'staff:operate': { role: 'support', otherwise: 'admin' },
  admin: { role: 'admin', otherwise: 'admin' },
} as const satisfies Record<string, Requirement>;

export type Permission = keyof typeof REQUIREMENTS;
export const PERMISSIONS = Object.keys(REQUIREMENTS) as Permission[];

export function rolesWith(permission: Permission): StaffRole[] {
  return STAFF_ROLES.slice(STAFF_ROLES.indexOf(REQUIREMENTS[permission].role));
}

export function may(caller: Caller, permission: Permission): boolean {
  const { otherwise } = REQUIREMENTS[permission];
  switch (caller.kind) {
    case 'admin':
      return true;
    case 'staff':
      return rolesWith(permission).includes(caller.role);
    case 'publisher':
      return permission === 'events:publish';
    case 'tenant':
      if (otherwise === 'admin' || otherwise === 'events:publish') return false;
      if (isBarredByRole(caller, permission)) return false;
      // A panel link that support made holds `webhooks:operate` itself, without the rest of `webhooks:write`.
      return (
        otherwise === 'tenant' || caller.scopes.includes(otherwise) || caller.scopes.includes(permission)
      );
  }
}

export function demand(caller: Caller, permission: Permission): void {
  if (may(caller, permission)) return;
  throw new Refusal('forbidden', 'forbidden', `This needs ${lackOf(caller, permission)}.`);
}

/**
 * Whether the caller has a role that lacks the permission, or came by a panel link that such a role made. Use it for what
 * a tenant's credential is shown whatever its scopes, and some of the staff are not.
 */
export function isBarredByRole(caller: Caller, permission: Permission): boolean {
  const role = roleOf(caller);
  return role !== null && !rolesWith(permission).includes(role);
}

function lackOf(caller: Caller, permission: Permission): string {
  const { role, otherwise } = REQUIREMENTS[permission];
  if (isBarredByRole(caller, permission))
    return role === 'admin' ? 'the role admin' : 'the role support or admin';
  return (
    { admin: 'the admin key', tenant: "a tenant's key" }[otherwise as string] ?? `the scope ${otherwise}`
  );
}
