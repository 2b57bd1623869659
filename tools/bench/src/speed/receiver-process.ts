import { constants } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { type AddressInfo, createServer as createTcpServer, type Server, type Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import type { KeyPair } from '@aviso/testbed';
import { Webhook } from 'standardwebhooks';
import { secretOf } from './workload';

/** Checking every signature would take much of the two cores from the sender. */
const VERIFY_EVERY = 100;

/**
 * What a receiver does with a connection once it has answered. One that `closes` lets the next connection resume the
 * TLS session, as most servers do for a few minutes. One that `forgets` demands a full handshake each time.
 */
export type Manner = 'keeps' | 'closes' | 'forgets';

/** The first message to the process. It answers with `Ports`. */
export interface Opening {
  readonly keyPair: KeyPair;
  readonly secureOrigins: number;
}

export interface Ports {
  readonly plain: number;
  readonly secure: readonly number[];
}

/** Starts a count afresh. The answer comes once `expected` distinct deliveries have arrived. */
export interface Order {
  readonly expected: number;
  readonly answerAfterMs?: number;
  /** Whether to read `data.sentAtMs` from each body. */
  readonly timesArrivals?: boolean;
  /** By default it `keeps` its connections. */
  readonly manner?: Manner;
}

export interface Count {
  readonly endedAtMs: number;
  readonly duplicates: number;
  /** How many of the signatures that were checked were right, and how many wrong. */
  readonly verified: number;
  readonly forged: number;
  readonly handshakes: number;
  readonly resumedHandshakes: number;
  readonly arrivalsMs: number[];
  readonly latenciesMs: number[];
  /** How many requests were open, ten times a second from the first arrival. */
  readonly open: number[];
}

/** Reads the machine's monotonic clock, so that times from different processes can be compared. */
export const nowMs = (): number => Number(process.hrtime.bigint()) / 1e6;

class Counter {
  readonly count = {
    duplicates: 0,
    verified: 0,
    forged: 0,
    handshakes: 0,
    resumedHandshakes: 0,
    arrivalsMs: [] as number[],
    latenciesMs: [] as number[],
    open: [] as number[],
  };
  private readonly seen = new Set<string>();
  private requests = 0;
  private open = 0;

  constructor(readonly order: Order) {}

  receive(request: IncomingMessage, response: ServerResponse): void {
    const isSampled = this.requests++ % VERIFY_EVERY === 0;
    const chunks: Buffer[] = [];
    if (isSampled || this.order.timesArrivals) request.on('data', (chunk: Buffer) => chunks.push(chunk));
    request.resume().on('end', () => {
      if (this.order.timesArrivals) this.time(Buffer.concat(chunks));
      this.answer(response);
      if (isSampled) this.verify(request, Buffer.concat(chunks));
      this.note(request);
    });
  }

  shookHands(socket: TLSSocket): void {
    this.count.handshakes += 1;
    if (socket.isSessionReused()) this.count.resumedHandshakes += 1;
  }

  sampleOpen(): void {
    if (this.seen.size > 0 && this.order.answerAfterMs) this.count.open.push(this.open);
  }

  private time(body: Buffer): void {
    const atMs = nowMs();
    this.count.arrivalsMs.push(atMs);
    this.count.latenciesMs.push(atMs - Number(/"sentAtMs":([\d.]+)/.exec(body.toString())?.[1]));
  }

  private answer(response: ServerResponse): void {
    const { answerAfterMs, manner = 'keeps' } = this.order;
    if (manner !== 'keeps') response.setHeader('connection', 'close');
    if (!answerAfterMs) return void response.end();
    this.open += 1;
    setTimeout(() => (this.open--, response.end()), answerAfterMs);
  }

  /** Each path has a secret of its own, so a request that was signed for another endpoint fails too. */
  private verify({ url = '', headers }: IncomingMessage, body: Buffer): void {
    try {
      new Webhook(secretOf(url)).verify(body, headers as Record<string, string>);
      this.count.verified += 1;
    } catch {
      this.count.forged += 1;
    }
  }

  private note({ url, headers }: IncomingMessage): void {
    const before = this.seen.size;
    this.seen.add(`${url}/${String(headers['webhook-id'])}`);
    if (this.seen.size === before) this.count.duplicates += 1;
    else if (this.seen.size === this.order.expected) process.send?.({ ...this.count, endedAtMs: nowMs() });
  }
}

async function listen(server: Server): Promise<number> {
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 8192 }), 'listening');
  return (server.address() as AddressInfo).port;
}

async function serve({ keyPair, secureOrigins }: Opening): Promise<void> {
  let counter = new Counter({ expected: Infinity });
  const receive = (request: IncomingMessage, response: ServerResponse): void =>
    counter.receive(request, response);
  const options = { keepAliveTimeout: 120_000 };
  const secureServer = (secureOptions: number): Server =>
    createSecureServer({ ...options, ...keyPair, secureOptions }, receive).on('secureConnection', (socket) =>
      counter.shookHands(socket),
    );
  // Without tickets, a Node server has nothing to resume a session from.
  const [resuming, forgetting] = [secureServer(0), secureServer(constants.SSL_OP_NO_TICKET)];
  const handOver = (socket: Socket): unknown =>
    (counter.order.manner === 'forgets' ? forgetting : resuming).emit('connection', socket);

  const ports: Ports = {
    plain: await listen(createServer(options, receive)),
    secure: await Promise.all(
      Array.from({ length: secureOrigins }, () => listen(createTcpServer({ noDelay: true }, handOver))),
    ),
  };
  setInterval(() => counter.sampleOpen(), 100);
  process.on('message', (order: Order) => {
    counter = new Counter(order);
    process.send?.('ready');
  });
  process.send?.(ports);
}

if (require.main === module) {
  process.once('message', (opening: Opening) => void serve(opening));
  process.on('disconnect', () => process.exit());
}
