import { isObject, Refusal } from '@aviso/contracts';
import { errors, jwtVerify, type JWTVerifyGetKey } from 'jose';
import { personIdOf } from './person';

const LOGOUT_EVENT = 'http://schemas.openid.net/event/backchannel-logout';

/** Which sessions the issuer wants ended. At least one of the two is there. */
export interface Logout {
  readonly person_id?: string;
  readonly issuer_session_id?: string;
}

/** Checks a token as OpenID Connect Back-Channel Logout 1.0 says, in its section 2.6. */
export async function readLogoutToken(
  token: string,
  { issuer, keys }: { issuer: string; keys: JWTVerifyGetKey },
  clientId: string,
): Promise<Logout> {
  const checks = { issuer, audience: clientId, maxTokenAge: '10m', clockTolerance: 30 };
  const { payload } = await jwtVerify(token, keys, checks).catch((error: unknown) => {
    throw error instanceof errors.JOSEError ? notALogoutToken() : error;
  });
  const { sub, sid, events, nonce } = payload;
  // An ID token has the same issuer and audience. It has a nonce, and lacks the event.
  if (!isObject(events) || !isObject(events[LOGOUT_EVENT]) || nonce !== undefined) throw notALogoutToken();
  const logout = {
    ...(typeof sub === 'string' && { person_id: personIdOf(sub) }),
    ...(typeof sid === 'string' && { issuer_session_id: sid }),
  };
  if (Object.keys(logout).length === 0) throw notALogoutToken();
  return logout;
}

function notALogoutToken(): Refusal {
  const detail = "logout_token must be a recent logout token of the staff's issuer, made for this client.";
  return new Refusal('unreadable', 'unreadable_request', detail);
}
