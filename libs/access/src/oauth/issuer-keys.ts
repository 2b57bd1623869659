import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '@aviso/contracts';
import type { OAuthSettings } from '@aviso/settings';
import { Logger } from '@nestjs/common';
import { createRemoteJWKSet, errors, type JWTVerifyGetKey } from 'jose';

const TIMEOUT_MS = 5_000;
/** How long a key that the issuer has withdrawn may go on working. */
const FRESH_MS = 5 * 60_000;
/** Tokens with made-up key ids cause no more than one fetch in this time. */
const COOLDOWN_MS = 1_000;

type KeySet = ReturnType<typeof createRemoteJWKSet>;

/** The issuer's published keys, read again when they are old or when a token names one that they lack. */
export class IssuerKeys {
  private keySet: KeySet | undefined;
  private comingFetch: Promise<void> | undefined;
  private failedAtMs = -Infinity;

  constructor(private readonly settings: OAuthSettings) {}

  readonly find: JWTVerifyGetKey = async (header, token) => {
    if (!this.keySet?.fresh && performance.now() - this.failedAtMs < COOLDOWN_MS) throw unavailable();
    try {
      const keySet = (this.keySet ??= await this.locate());
      return await keySet(header, token).catch(async (error: unknown) => {
        if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
        await this.nextFetch(keySet);
        return keySet(header, token);
      });
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys)
        throw error;
      this.failedAtMs = performance.now();
      new Logger('oauth').warn(`The keys of ${this.settings.issuer} cannot be read: ${String(error)}`);
      throw unavailable();
    }
  };

  /** A key may be newer than the last fetch, so its token waits for the next. All that wait share it, even if it fails. */
  private nextFetch(keySet: KeySet): Promise<void> {
    return (this.comingFetch ??= sleep(COOLDOWN_MS)
      .then(() => keySet.reload())
      .finally(() => (this.comingFetch = undefined)));
  }

  private async locate(): Promise<KeySet> {
    const url = new URL(this.settings.jwksUrl ?? (await discoverJwksUrl(this.settings.issuer)));
    return createRemoteJWKSet(url, {
      timeoutDuration: TIMEOUT_MS,
      cacheMaxAge: FRESH_MS,
      cooldownDuration: FRESH_MS,
    });
  }
}

async function discoverJwksUrl(issuer: string): Promise<string> {
  const url = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}. Set AVISO_OAUTH_JWKS_URL.`);
  return ((await response.json()) as { jwks_uri: string }).jwks_uri;
}

/** Not a 401, which would make a client throw a good token away. */
function unavailable(): Refusal {
  return new Refusal(
    'unavailable',
    'issuer_unavailable',
    "The token issuer's keys cannot be read. Try again shortly.",
  );
}
