import type { AuditAction, Deed } from '@aviso/audit-log';
import type { KeyRow } from './key.entity';

/** What the audit log says of a key. Its row goes when it is revoked, so the entry says what the key was. */
export function keyDeed(action: AuditAction, key: KeyRow): Deed {
  return {
    action,
    tenantId: key.tenant_id,
    environment: key.environment,
    target: key.id,
    details: {
      name: key.name ?? undefined,
      ...(key.role ? { role: key.role } : { scopes: key.scopes }),
      expires_at: key.valid_until?.toISOString(),
    },
  };
}

export function linkDeed(action: AuditAction, link: KeyRow): Deed {
  const { id: target, link_user, scopes, expires_at } = link;
  return {
    action,
    target,
    details: { user: link_user ?? undefined, scopes, expires_at: expires_at?.toISOString() },
  };
}
