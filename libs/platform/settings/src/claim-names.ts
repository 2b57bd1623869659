import { type Environment, ENVIRONMENTS } from '@aviso/contracts';
import * as format from './formats';
import type { Variables } from './variables';

/** Where an access token, or an introspection endpoint's answer, says whose it is and what it may do. */
export interface ClaimNames {
  readonly tenantClaim: string;
  readonly environmentClaim: string;
  readonly scopesClaim: string;
  /** For claims that name no environment. */
  readonly defaultEnvironment: Environment | undefined;
}

type VariableNames = [tenant: string, environment: string, scopes: string, defaultEnvironment: string];

export function readClaimNames(
  variables: Variables,
  [tenant, environment, scopes, defaultEnvironment]: VariableNames,
): ClaimNames {
  return {
    tenantClaim: variables.optional(tenant, format.anyText) ?? 'tenant_id',
    environmentClaim: variables.optional(environment, format.anyText) ?? 'environment',
    scopesClaim: variables.optional(scopes, format.anyText) ?? 'scope',
    defaultEnvironment: variables.optional(defaultEnvironment, format.oneOf(...ENVIRONMENTS)),
  };
}
