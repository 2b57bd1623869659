import { type Caller, may, PERMISSIONS, roleOf, SCOPES } from '@aviso/access';
import { scopesOf } from '../keys/responses';
import type { CallerView } from './shapes';

export function presentCaller(caller: Caller, tenantName: string | null): CallerView {
  const tenant = caller.kind === 'tenant' ? caller : undefined;
  const expiresAtMs = 'expiresAtMs' in caller ? caller.expiresAtMs : undefined;
  return {
    kind: caller.kind as CallerView['kind'],
    id: caller.id,
    name: tenant?.link ? tenant.link.user : ('name' in caller && caller.name) || null,
    role: tenant ? null : roleOf(caller),
    tenant_id: tenant?.realm.tenantId ?? null,
    tenant_name: tenantName,
    environment: tenant?.realm.environment ?? null,
    scopes: tenant ? scopesOf(tenant) : SCOPES.filter((scope) => may(caller, scope)),
    permissions: PERMISSIONS.filter((permission) => may(caller, permission)),
    expires_at: expiresAtMs ? new Date(expiresAtMs) : null,
    locale: tenant?.link?.locale ?? null,
    return_url: tenant?.link?.returnUrl ?? null,
  };
}
