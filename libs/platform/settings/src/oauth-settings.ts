import { type ClaimNames, readClaimNames } from './claim-names';
import * as format from './formats';
import type { Variables } from './variables';

export interface OAuthSettings extends ClaimNames {
  readonly issuer: string;
  readonly audience: string;
  /** Undefined means the one that the issuer's discovery document gives. */
  readonly jwksUrl: string | undefined;
}

/**
 * Setting any `AVISO_OAUTH_` variable turns access tokens on, so that an incomplete set is reported and not ignored.
 */
export function readOAuthSettings(variables: Variables): OAuthSettings | undefined {
  if (!variables.hasAny('AVISO_OAUTH_')) return undefined;
  const jwksUrl = variables.optional('AVISO_OAUTH_JWKS_URL', format.httpUrl);
  return {
    issuer: variables.required('AVISO_OAUTH_ISSUER', jwksUrl ? format.anyText : format.httpUrl),
    audience: variables.required('AVISO_OAUTH_AUDIENCE', {
      ...format.anyText,
      expected: "the aud claim of Aviso's tokens",
    }),
    jwksUrl,
    ...readClaimNames(variables, [
      'AVISO_OAUTH_TENANT_CLAIM',
      'AVISO_OAUTH_ENVIRONMENT_CLAIM',
      'AVISO_OAUTH_SCOPES_CLAIM',
      'AVISO_OAUTH_DEFAULT_ENVIRONMENT',
    ]),
  };
}
