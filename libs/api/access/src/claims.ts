import {
  type Environment,
  environmentRule,
  isObject,
  type Refusal,
  tenantIdRule,
  textRule,
} from '@aviso/contracts';
import type { ClaimNames } from '@aviso/settings';
import type { Caller } from './caller';
import { TENANT_SCOPES } from './permissions';

const holderRule = textRule(200);

/** What an issuer says of a token, a key or a person. */
export type Claims = Readonly<Record<string, unknown>>;

export type TenantCaller = Caller & { readonly kind: 'tenant' };

/**
 * The claim with exactly this name, which may be a URL with dots in it. Failing that, the name is read as a dotted
 * path.
 */
export function claimAt(claims: Claims, name: string): unknown {
  return (
    claims[name] ??
    name.split('.').reduce<unknown>((parent, key) => (isObject(parent) ? parent[key] : undefined), claims)
  );
}

/** Whom a token or a key was issued to. */
export function holderOf({ sub, client_id }: Claims): string | undefined {
  return [sub, client_id].find((name): name is string => !holderRule(name));
}

/** The tenant that checked claims stand for. Whatever else they say, they give no rights but a tenant's scopes. */
export function tenantOfClaims(
  id: string,
  claims: Claims,
  { tenantClaim, environmentClaim, scopesClaim, defaultEnvironment }: ClaimNames,
  refused: (cause: string) => Refusal,
): TenantCaller {
  const named = claimAt(claims, tenantClaim);
  const tenantId = Number.isSafeInteger(named) ? String(named) : named;
  const environment = claimAt(claims, environmentClaim) ?? defaultEnvironment;
  const [tenantFault, environmentFault] = [tenantIdRule(tenantId), environmentRule(environment)];
  if (tenantFault) throw refused(`its claim "${tenantClaim}" ${tenantFault}`);
  if (environmentFault) throw refused(`its claim "${environmentClaim}" ${environmentFault}`);

  const scopes = claimAt(claims, scopesClaim);
  const granted: unknown[] = Array.isArray(scopes) ? scopes : String(scopes).split(' ');
  return {
    kind: 'tenant',
    id,
    realm: { tenantId: tenantId as string, environment: environment as Environment },
    scopes: TENANT_SCOPES.filter((scope) => granted.includes(scope)),
    expiresAtMs: timeMs(claims.exp),
    credential: { issuedAtMs: timeMs(claims.iat) },
  };
}

/** A claim's time, which is in seconds. */
export function timeMs(claim: unknown): number | undefined {
  return typeof claim === 'number' ? claim * 1000 : undefined;
}
