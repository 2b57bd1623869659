import { X509Certificate } from 'node:crypto';
import type { Socket } from 'node:net';
import { LRUCache } from 'lru-cache';
import type { AddressGuard } from '../guard/address-guard';
import { AddressRace, type Dialled, type OnAddress } from './address-race';
import type { Deadline } from './deadline';
import { Failure, failureOf, UnansweredLookup } from './failures';
import { type HandshakeOptions, shakeHands, UntrustedServer } from './handshake';
import { IssuerFinder } from './issuer-finder';
import { type Peer, webPeerOf } from './peer';
import { type ProxyOptions, proxyRoute } from './proxy-route';
import { directRoute, type Route } from './route';
import { identityKeyOf, SecureContexts } from './secure-contexts';
import { TlsSessions } from './tls-sessions';

export type { Peer };

const MAX_FETCHED_INTERMEDIATES = 3;
const MAX_DEMOTED_ADDRESSES = 16;

export interface DialerOptions {
  /** PEM certificates to trust besides the public authorities. */
  readonly ca?: string | undefined;
  readonly proxy?: ProxyOptions | undefined;
}

/** Opens sockets, and only to addresses that the guard has just judged: no name is resolved a second time. */
export class Dialer {
  private readonly contexts: SecureContexts;
  private readonly route: Route;
  private readonly sessions = new TlsSessions();
  private readonly issuers = new IssuerFinder(
    async (url, deadline) => (await this.dial(webPeerOf(url), [], deadline)).socket,
  );
  /** What completed each server's chain, in PEM. It is kept by server and identity, so a false one misleads no other. */
  private readonly intermediates = new LRUCache<string, readonly string[]>({
    maxSize: 16 * 1024 * 1024,
    sizeCalculation: (pems) => pems.join('').length,
    ttl: 24 * 3_600_000,
  });
  /** By host and port, ending with the address that failed last. */
  private readonly demoted = new LRUCache<string, readonly string[]>({ max: 10_000 });

  constructor(
    private readonly guard: AddressGuard,
    { ca, proxy }: DialerOptions,
  ) {
    this.contexts = new SecureContexts(ca);
    this.route = proxy ? proxyRoute(proxy, this.contexts.shared) : directRoute;
  }

  /** A certificate chain that lacks an intermediate is completed and tried again. */
  async connect(peer: Peer, deadline: Deadline, onAddress?: OnAddress): Promise<Dialled> {
    const key = keyOf(peer);
    const remembered = this.intermediates.get(key);
    if (remembered) {
      try {
        return await this.dial(peer, remembered, deadline, onAddress);
      } catch (error) {
        if (!(error instanceof UntrustedServer)) throw error;
        this.intermediates.delete(key);
      }
    }
    const fetched: X509Certificate[] = [];
    for (;;) {
      const intermediates = fetched.map(String);
      try {
        const dialled = await this.dial(peer, intermediates, deadline, onAddress);
        if (intermediates.length > 0) this.intermediates.set(key, intermediates);
        return dialled;
      } catch (error) {
        const isIncomplete = error instanceof UntrustedServer && error.incompleteChain.length > 0;
        if (!isIncomplete || fetched.length === MAX_FETCHED_INTERMEDIATES) throw error;
        const issuer = await this.issuers.next([...error.incompleteChain, ...fetched], deadline);
        if (issuer instanceof X509Certificate) fetched.push(issuer);
        else throw issuer ? new Failure(`${error.message}; ${issuer.message}`) : error;
      }
    }
  }

  /** Has later dials try the host's other addresses first, since this one takes connections and then fails. */
  demote({ host, port }: Peer, address: string): void {
    const others = this.demoted.get(`${host} ${port}`)?.filter((other) => other !== address) ?? [];
    this.demoted.set(`${host} ${port}`, [...others, address].slice(-MAX_DEMOTED_ADDRESSES));
  }

  /** If a handshake fails in which a session was offered, the peer is dialled once more, with none. */
  private async dial(
    peer: Peer,
    intermediates: readonly string[],
    deadline: Deadline,
    onAddress?: OnAddress,
  ): Promise<Dialled> {
    const { host, isSecure, protocol, tls } = peer;
    if (!isSecure) return this.race(peer, undefined, deadline, onAddress);

    const key = keyOf(peer);
    const options: HandshakeOptions = {
      host,
      protocol,
      secureContext: this.contexts.of(tls, intermediates),
      clientCertificate: tls?.clientCertificate ?? null,
      session: this.sessions.find(key),
      onSession: (session) => this.sessions.keep(key, session),
    };
    let hasOffered = false;
    const secure = (socket: Socket): Promise<Socket> => {
      hasOffered = options.session !== undefined;
      return shakeHands(socket, options);
    };
    try {
      return await this.race(peer, secure, deadline, onAddress);
    } catch (error) {
      // A certificate that is refused has come in a full handshake, so the session is not to blame.
      if (!hasOffered || error instanceof UntrustedServer) throw error;
      this.sessions.giveUpOn(key);
      if (deadline.expired) throw error;
      return this.dial(peer, intermediates, deadline, onAddress);
    }
  }

  private async race(
    { host, port }: Peer,
    secure: ((socket: Socket) => Promise<Socket>) | undefined,
    deadline: Deadline,
    onAddress?: OnAddress,
  ): Promise<Dialled> {
    const demoted = this.demoted.get(`${host} ${port}`) ?? [];
    const race = new AddressRace({
      host,
      port,
      deadline,
      route: this.route,
      onAddress,
      lookups: this.guard.screen(host),
      demoted,
      secure,
    });
    try {
      const dialled = await race.winner;
      onAddress?.(dialled.address);
      // No other address did better, so to keep trying them first would only add their head starts to every dial.
      if (demoted.includes(dialled.address))
        this.demoted.set(
          `${host} ${port}`,
          demoted.filter((other) => other !== dialled.address),
        );
      return dialled;
    } catch (error) {
      if (error instanceof UnansweredLookup && (await this.guard.isResolverDown())) {
        throw new Failure("Aviso's own name servers do not answer", true);
      }
      const failure = failureOf(error);
      if (race.skipped.length > 0)
        failure.message += `; not allowed, so not dialled: ${race.skipped.join(', ')}`;
      throw failure;
    }
  }
}

/** Equal for peers that may share a session, or the intermediates that completed a chain. */
function keyOf({ host, port, tls }: Peer): string {
  return `${host} ${port} ${identityKeyOf(tls)}`;
}
