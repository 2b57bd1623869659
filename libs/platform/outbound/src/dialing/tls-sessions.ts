import { LRUCache } from 'lru-cache';

/** A resumed session shows no certificate, so the server must prove its name again in a full handshake this often. */
const TRUSTED_FOR_MS = 3_600_000;
/** A session holds the server's certificate, and takes one to three kilobytes. */
const MAX_KEPT_BYTES = 32 * 2 ** 20;

export interface TlsSession {
  readonly ticket: Buffer;
  /** It goes by the full handshake that the session descends from, however often the server has renewed the ticket since. */
  readonly trustedUntilMs: number;
}

/** Until when the sessions may be resumed that follow from a full handshake now, with a certificate that expires at `validTo`. */
export function trustedUntilMs(validTo: string): number {
  return Math.min(Date.now() + TRUSTED_FOR_MS, Date.parse(validTo));
}

/**
 * The latest TLS session with each peer. Resuming one spares both ends the certificates and their signatures, which are most
 * of a handshake's cost. A peer's key must name its host, its port and the identity that it is spoken to with.
 */
export class TlsSessions {
  private readonly sessions = new LRUCache<string, TlsSession>({
    maxSize: MAX_KEPT_BYTES,
    sizeCalculation: ({ ticket }, key) => ticket.length + key.length,
  });
  private readonly refusers = new LRUCache<string, true>({ max: 10_000, ttl: TRUSTED_FOR_MS });

  find(key: string): TlsSession | undefined {
    const session = this.sessions.get(key);
    return session && Date.now() < session.trustedUntilMs ? session : undefined;
  }

  keep(key: string, session: TlsSession): void {
    if (!this.refusers.has(key)) this.sessions.set(key, session);
  }

  /** Some servers hand out tickets, and then fail a handshake that offers one. Such a peer is offered none for a while. */
  giveUpOn(key: string): void {
    this.sessions.delete(key);
    this.refusers.set(key, true);
  }
}
