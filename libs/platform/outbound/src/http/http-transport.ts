import { type Clock, SystemClock } from '@aviso/clock';
import { LIMITS } from '@aviso/contracts';
import type { OnAddress } from '../dialing/address-race';
import { Deadline } from '../dialing/deadline';
import { Failure, failureOf } from '../dialing/failures';
import type { AddressGuard } from '../guard/address-guard';
import { type Answer, type Message, type Target, Transport } from '../transport';
import { type ConnectionOptions, HttpConnections } from './connections';
import { excerptOfReply } from './excerpt';
import type { Reply } from './exchange';
import { keptHeadersOf } from './kept-headers';
import { requestHeadOf } from './request';
import { meaningOf } from './status';

const NO_EXCERPT = Buffer.alloc(0);

export interface HttpTransportOptions extends ConnectionOptions {
  /** A date in `Retry-After` and the age of connections are measured by it. */
  readonly clock?: Clock;
}

/** Posts each message to its URL, at an address that the guard allows. It follows no redirect. */
export class HttpTransport extends Transport {
  private readonly connections: HttpConnections;
  private readonly clock: Clock;
  /** An endpoint's attempts share one target, whose URL is then parsed once. */
  private readonly urls = new WeakMap<Target, URL>();

  constructor(
    private readonly guard: AddressGuard,
    { clock = new SystemClock(), ...options }: HttpTransportOptions = {},
  ) {
    super();
    this.connections = new HttpConnections(guard, clock, options);
    this.clock = clock;
  }

  async send(message: Message, target: Target): Promise<Answer> {
    const startedAtMs = performance.now();
    const deadline = new Deadline(target.timeoutMs);
    let remoteAddress: string | undefined;
    try {
      const reply = await this.post(message, target, deadline, (address) => (remoteAddress = address));
      const { statusCode } = reply.head;
      const retryAfter = reply.head.first('retry-after');
      const { kind, askedWaitMs } = meaningOf(
        { statusCode, retryAfter },
        this.clock.nowMs(),
        target.successStatuses,
      );
      const durationMs = Math.round(performance.now() - startedAtMs);
      const excerpt = await excerptOfReply(reply, target.excerptBytes ?? LIMITS.responseExcerptBytes);
      const { hasSecretPath } = target;
      const headers = keptHeadersOf(reply.head, { isAccepted: kind === 'accepted', hasSecretPath });
      return { kind, askedWaitMs, statusCode, error: null, excerpt, headers, remoteAddress, durationMs };
    } catch (error) {
      const failure = failureOf(error);
      const receiversFault = deadline.expired ? 'overloaded' : 'failed';
      return {
        kind: failure.isLocal ? 'local_fault' : receiversFault,
        askedWaitMs: 0,
        statusCode: null,
        error: failure.message,
        excerpt: NO_EXCERPT,
        remoteAddress,
        durationMs: Math.round(performance.now() - startedAtMs),
      };
    } finally {
      deadline.clear();
    }
  }

  close(): Promise<void> {
    return this.connections.close();
  }

  private post(message: Message, target: Target, deadline: Deadline, onAddress: OnAddress): Promise<Reply> {
    let url = this.urls.get(target);
    if (!url) this.urls.set(target, (url = new URL(target.url)));
    if (!this.guard.allowsScheme(url, target.environment)) {
      throw new Failure('Plain http is not allowed; the URL must use https');
    }
    const request = {
      url,
      head: requestHeadOf(url, message),
      body: message.body,
      excerptBytes: target.excerptBytes,
    };
    return this.connections.post(request, target.tls, deadline, onAddress);
  }
}
