import { X509Certificate } from 'node:crypto';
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
  private readonly issuers = new IssuerFinder(
    async (url, deadline) => (await this.race(webPeerOf(url), [], deadline)).socket,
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
    const key = `${peer.host} ${peer.port} ${identityKeyOf(peer.tls)}`;
    const remembered = this.intermediates.get(key);
    if (remembered) {
      try {
        return await this.race(peer, remembered, deadline, onAddress);
      } catch (error) {
        if (!(error instanceof UntrustedServer)) throw error;
        this.intermediates.delete(key);
      }
    }
    const fetched: X509Certificate[] = [];
    for (;;) {
      const intermediates = fetched.map(String);
      try {
        const dialled = await this.race(peer, intermediates, deadline, onAddress);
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

  private async race(
    peer: Peer,
    intermediates: readonly string[],
    deadline: Deadline,
    onAddress?: OnAddress,
  ): Promise<Dialled> {
    const { host, port, isSecure, protocol, tls } = peer;
    const handshake: HandshakeOptions | undefined = isSecure
      ? {
          host,
          protocol,
          secureContext: this.contexts.of(tls, intermediates),
          clientCertificate: tls?.clientCertificate ?? null,
        }
      : undefined;
    const demoted = this.demoted.get(`${host} ${port}`) ?? [];
    const race = new AddressRace({
      host,
      port,
      deadline,
      route: this.route,
      onAddress,
      lookups: this.guard.screen(host),
      demoted,
      secure: handshake && ((socket) => shakeHands(socket, handshake)),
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
