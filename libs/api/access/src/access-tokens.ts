import type { Clock } from '@aviso/clock';
import { Refusal } from '@aviso/contracts';
import type { OAuthSettings } from '@aviso/settings';
import {
  decodeProtectedHeader,
  errors,
  type JWTPayload,
  jwtVerify,
  type JWTVerifyGetKey,
  type JWTVerifyOptions,
} from 'jose';
import { holderOf, type TenantCaller, tenantOfClaims } from './claims';
import { IssuerKeys } from './issuer-keys';

export const JWT = /^eyJ[\w-]+\.[\w-]+\.[\w-]*$/;

/** Public-key algorithms only: a shared secret has no place in a published key set. */
const ALGORITHMS = ['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512', 'ES256', 'ES384', 'ES512', 'EdDSA'];
const CLOCK_TOLERANCE_SECONDS = 5;

/** Turns an OAuth2 access token from the platform's issuer into the tenant that it stands for. */
export class AccessTokens {
  private readonly keys: IssuerKeys;

  constructor(
    private readonly settings: OAuthSettings,
    private readonly clock: Clock,
  ) {
    this.keys = new IssuerKeys(settings, clock);
  }

  async identify(token: string): Promise<TenantCaller> {
    const claims = await this.verify(token);
    return tenantOfClaims(`oauth:${holderOf(claims) ?? 'unknown'}`, claims, this.settings, refused);
  }

  private async verify(token: string): Promise<JWTPayload> {
    const { issuer, audience } = this.settings;
    try {
      const checks = {
        issuer,
        audience,
        algorithms: ALGORITHMS,
        requiredClaims: ['exp'],
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
        currentDate: new Date(this.clock.nowMs()),
      };
      // The keys are asked for only once the token's header has been found acceptable.
      const current: JWTVerifyGetKey = async (...parts) => (await this.keys.current())(...parts);
      return await verifyWithAny(token, current, checks).catch(async (error: unknown) => {
        if (!mayNeedNewerKey(token, error)) throw error;
        return verifyWithAny(token, await this.keys.next(), checks);
      });
    } catch (error) {
      if (error instanceof errors.JWTExpired) throw refused('it has expired');
      throw error instanceof errors.JOSEError ? refused(error.message) : error;
    }
  }
}

/** A token need not name its key. It is then tried with each key that fits its algorithm. */
async function verifyWithAny(
  token: string,
  keySet: JWTVerifyGetKey,
  checks: JWTVerifyOptions,
): Promise<JWTPayload> {
  try {
    return (await jwtVerify(token, keySet, checks)).payload;
  } catch (error) {
    if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
    for await (const key of error) {
      try {
        return (await jwtVerify(token, key, checks)).payload;
      } catch (failure) {
        if (!(failure instanceof errors.JWSSignatureVerificationFailed)) throw failure;
      }
    }
    throw new errors.JWSSignatureVerificationFailed();
  }
}

function mayNeedNewerKey(token: string, error: unknown): boolean {
  if (error instanceof errors.JWKSNoMatchingKey) return true;
  return (
    error instanceof errors.JWSSignatureVerificationFailed && decodeProtectedHeader(token).kid === undefined
  );
}

function refused(cause: string): Refusal {
  return new Refusal('unauthenticated', 'unauthenticated', `The access token is not valid: ${cause}.`);
}
