import type { Clock } from '@aviso/clock';
import type { OnAddress } from '../dialing/address-race';
import type { Deadline } from '../dialing/deadline';
import { Dialer, type DialerOptions } from '../dialing/dialer';
import { timeoutFailure } from '../dialing/failures';
import { webPeerOf } from '../dialing/peer';
import { identityKeyOf } from '../dialing/secure-contexts';
import type { AddressGuard } from '../guard/address-guard';
import { hostOf } from '../guard/endpoint-url';
import type { TlsIdentity } from '../transport';
import { HttpConnection } from './connection';
import { HttpConnectionPool } from './connection-pool';
import type { Reply } from './exchange';
import type { HttpRequest } from './request';

/** An attempt waits no longer than this to learn whether a failing host has moved. */
const LOOKUP_PATIENCE_MS = 250;

export interface ConnectionOptions extends DialerOptions {
  /** Over all origins. The default keeps the connections of thousands of slow attempts that end together. */
  readonly maxIdleConnections?: number;
}

/** Carries each request on a kept connection of its origin and identity, or else on a new one. */
export class HttpConnections {
  private readonly dialer: Dialer;
  private readonly pool: HttpConnectionPool;

  constructor(
    private readonly guard: AddressGuard,
    clock: Clock,
    { maxIdleConnections = 6_000, ...dialing }: ConnectionOptions,
  ) {
    this.dialer = new Dialer(guard, dialing);
    this.pool = new HttpConnectionPool(maxIdleConnections, clock);
  }

  async post(
    request: HttpRequest,
    tls: TlsIdentity | undefined,
    deadline: Deadline,
    onAddress: OnAddress,
  ): Promise<Reply> {
    const { url } = request;
    const key = `${url.origin} ${identityKeyOf(tls)}`;
    if (this.pool.claimLookup(key)) await this.followHost(key, hostOf(url), deadline);

    const reused = this.pool.take(key);
    if (reused) {
      onAddress(reused.address);
      try {
        return this.settle(key, url, reused, await reused.post(request, deadline));
      } catch (error) {
        // A server may close an idle connection just as it is reused. That is no failure, so a new one is dialled.
        if (reused.wasAnswered || deadline.expired) {
          this.blame(key, url, reused);
          throw error;
        }
      }
    }
    const fresh = new HttpConnection(await this.dialer.connect(webPeerOf(url, tls), deadline, onAddress));
    this.pool.adopt(key, fresh);
    try {
      return this.settle(key, url, fresh, await fresh.post(request, deadline));
    } catch (error) {
      this.blame(key, url, fresh);
      throw error;
    }
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private settle(key: string, url: URL, connection: HttpConnection, reply: Reply): Reply {
    const { statusCode } = reply.head;
    if (statusCode >= 500) this.blame(key, url, connection);
    else if (statusCode >= 300) this.pool.noteFailure(key);
    this.pool.release(key, connection);
    return reply;
  }

  private blame(key: string, url: URL, connection: HttpConnection): void {
    this.pool.noteFailure(key);
    this.dialer.demote(webPeerOf(url), connection.address);
  }

  /** Retires the connections to addresses that the host has left. A lookup that finds nothing changes nothing. */
  private followHost(key: string, host: string, deadline: Deadline): Promise<void> {
    return new Promise((resolve, reject) => {
      const patience = setTimeout(resolve, LOOKUP_PATIENCE_MS);
      deadline.onExpiry(() => reject(timeoutFailure(deadline, `waiting for DNS to resolve ${host}`)));
      void Promise.all(this.guard.screen(host)).then((lookups) => {
        const allowed = lookups.flatMap((lookup) => lookup.allowed);
        const isFound = allowed.length > 0 || lookups.some(({ forbidden }) => forbidden.length > 0);
        if (isFound) this.pool.keepOnly(key, allowed);
        clearTimeout(patience);
        resolve();
      });
    });
  }
}
