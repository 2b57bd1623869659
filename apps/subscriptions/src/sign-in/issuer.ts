import { claimAt, type Claims } from '@aviso/access';
import { Reminders, Turns } from '@aviso/batching';
import { isObject, printable, type Refusal } from '@aviso/contracts';
import type { StaffSignInSettings } from '@aviso/settings';
import { Logger } from '@nestjs/common';
import { createRemoteJWKSet, type JWTVerifyGetKey } from 'jose';
import { LRUCache } from 'lru-cache';
import * as client from 'openid-client';
import { nameIn } from './person';
import { deniedSignIn, failedSignIn, issuerUnavailable, staleSignIn } from './refusals';

const TIMEOUT_SECONDS = 5;
/** Short, so that an outage is told on the panel's own page, and not by the browser once it has left for the issuer. */
const DISCOVERY_KEPT_MS = 30_000;

/** What one sign-in must remember between leaving for the issuer and coming back. */
export interface Challenge {
  readonly redirectUri: string;
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

interface Discovered {
  readonly configuration: client.Configuration;
  readonly keys: JWTVerifyGetKey;
}

/** The OpenID Connect issuer at which staff sign in. Nothing calls it until somebody does, so it may be down at start-up. */
export class StaffIssuer {
  /** Requests that come while the document is being read share that read. A failure is not kept. */
  private readonly discovered = new LRUCache<string, Discovered>({
    max: 1,
    ttl: DISCOVERY_KEPT_MS,
    fetchMethod: () => this.discover(),
  });
  /** Anybody can come back with a made-up code, so only a few are put to the issuer at once. */
  private readonly exchanges = new Turns({ capacity: 4, perTenant: 4, maxWaiting: 100 });
  private readonly reminders = new Reminders();

  constructor(private readonly settings: StaffSignInSettings) {}

  /** Where to send a browser to sign in. `isFresh` asks for a password even if the issuer remembers somebody. */
  async challenge(redirectUri: string, isFresh: boolean): Promise<{ url: string; challenge: Challenge }> {
    const { configuration } = await this.current();
    const [state, nonce] = [client.randomState(), client.randomNonce()];
    const verifier = client.randomPKCECodeVerifier();
    const url = client.buildAuthorizationUrl(configuration, {
      redirect_uri: redirectUri,
      scope: this.settings.scope,
      state,
      nonce,
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      ...(isFresh && { prompt: 'login' }),
    });
    return { url: url.href, challenge: { redirectUri, state, nonce, verifier } };
  }

  /** What the issuer says of the person whose browser came back with this query. */
  async claimsOf(challenge: Challenge, query: string): Promise<Claims> {
    const answer = new URL(challenge.redirectUri);
    answer.search = query;
    if (answer.searchParams.get('state') !== challenge.state) throw staleSignIn();
    const { configuration } = await this.current();
    return this.exchanges.run('', () =>
      this.exchange(configuration, answer, challenge).catch((error: unknown) => {
        this.report(error);
        throw refusalFor(error);
      }),
    );
  }

  /** The name under which the issuer signs, and its public keys. */
  async signer(): Promise<{ issuer: string; keys: JWTVerifyGetKey }> {
    const { configuration, keys } = await this.current();
    return { issuer: configuration.serverMetadata().issuer, keys };
  }

  private async exchange(
    configuration: client.Configuration,
    answer: URL,
    { state, nonce, verifier }: Challenge,
  ): Promise<Claims> {
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const tokens = await client.authorizationCodeGrant(configuration, answer, checks);
    // Expecting a nonce makes the library demand an ID token.
    const claims = tokens.claims() as client.IDToken;
    const isComplete = claimAt(claims, this.settings.roleClaim) !== undefined && nameIn(claims) !== undefined;
    if (isComplete || !configuration.serverMetadata().userinfo_endpoint) return claims;
    // The standard lets an issuer keep all but the subject out of the ID token, and give it only here.
    return { ...(await client.fetchUserInfo(configuration, tokens.access_token, claims.sub)), ...claims };
  }

  private current(): Promise<Discovered> {
    return this.discovered.forceFetch('').catch((error: unknown) => {
      this.report(error);
      throw issuerUnavailable();
    });
  }

  private async discover(): Promise<Discovered> {
    const { issuer, clientId, clientSecret, clientAuthentication } = this.settings;
    const url = new URL(issuer);
    const authenticate =
      clientAuthentication === 'client_secret_post' ? client.ClientSecretPost : client.ClientSecretBasic;
    const configuration = await client.discovery(url, clientId, undefined, authenticate(clientSecret), {
      timeout: TIMEOUT_SECONDS,
      // The first makes the library check an ID token's signature. The settings allow plain HTTP only on this machine.
      execute: [
        client.enableNonRepudiationChecks,
        ...(url.protocol === 'http:' ? [client.allowInsecureRequests] : []),
      ],
    });
    return {
      configuration,
      keys: createRemoteJWKSet(new URL(String(configuration.serverMetadata().jwks_uri))),
    };
  }

  private report(error: unknown): void {
    const reason = printable(reasonOf(error)).slice(0, 500);
    if (this.reminders.isDue(reason))
      new Logger('sign-in').warn(`A sign-in at ${this.settings.issuer} failed: ${reason}`);
  }
}

function refusalFor(error: unknown): Refusal {
  const { error: oauthError, code, cause } = error as { error?: string; code?: string; cause?: unknown };
  if (oauthError === 'access_denied') return deniedSignIn();
  if (oauthError === 'invalid_grant') return staleSignIn();
  // `fetch` throws a TypeError when it gets no answer.
  const isUnanswered = error instanceof TypeError || code === 'OAUTH_TIMEOUT';
  const isOutage = isUnanswered || (cause instanceof Response && cause.status >= 500);
  return isOutage ? issuerUnavailable() : failedSignIn();
}

/** The messages of an error and of its causes. Their other properties can hold tokens, so only these are read. */
function reasonOf(error: unknown): string {
  if (!isObject(error)) return '';
  const { message, status, error: oauthError, error_description, cause } = error;
  // This is there when the discovery document names another issuer than the one that was asked.
  const named = isObject(error.body) ? error.body.issuer : undefined;
  const inner = error.error === undefined ? reasonOf(cause) : '';
  return [message, status, oauthError, error_description, named, inner]
    .filter(Boolean)
    .map(String)
    .join(': ');
}
