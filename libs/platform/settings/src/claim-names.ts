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

export function readClaimNames(variables: Variables, prefix: string): ClaimNames {
  return {
    tenantClaim: variables.optional(`${prefix}TENANT_CLAIM`, format.anyText) ?? 'tenant_id',
    environmentClaim: variables.optional(`${prefix}ENVIRONMENT_CLAIM`, format.anyText) ?? 'environment',
    scopesClaim: variables.optional(`${prefix}SCOPES_CLAIM`, format.anyText) ?? 'scope',
    defaultEnvironment: variables.optional(`${prefix}DEFAULT_ENVIRONMENT`, format.oneOf(...ENVIRONMENTS)),
  };
}
