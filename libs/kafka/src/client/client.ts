import { connect, type Socket } from 'node:net';
import type { KafkaSettings } from '@aviso/settings';
import { type ISocketFactoryArgs, Kafka, logLevel, type RetryOptions } from 'kafkajs';
import { registerCodecs } from './codecs';
import { patchKafkajs } from './patches';

registerCodecs();
patchKafkajs();

const TIMEOUT_MS = 5_000;
const KEEP_ALIVE_MS = 60_000;

/** About three seconds in all: enough for a leader's election. Longer trouble is met with a new client. */
export const RETRY: RetryOptions = { retries: 8, initialRetryTime: 100, maxRetryTime: 500 };

/**
 * A kafkajs client whose sockets we own. kafkajs can cancel nothing, and its `disconnect` waits for
 * answers that a lost broker never gives, so each client is used until it fails and is then destroyed.
 */
export class Client {
  readonly kafkajs: Kafka;
  private readonly sockets = new Set<Socket>();
  private heardAtMs = performance.now();
  private destroyed = false;

  constructor({ brokers }: KafkaSettings) {
    this.kafkajs = new Kafka({
      clientId: 'aviso',
      brokers: [...brokers],
      connectionTimeout: TIMEOUT_MS,
      requestTimeout: TIMEOUT_MS,
      retry: RETRY,
      // It logs routine answers as errors. What matters is also thrown, and is logged where it is caught.
      logLevel: logLevel.NOTHING,
      socketFactory: (target) => this.openSocket(target),
    });
  }

  /** How long ago any broker last sent anything. */
  get silentForMs(): number {
    return performance.now() - this.heardAtMs;
  }

  /** Fails every request in flight, and every later one. */
  destroy(): void {
    this.destroyed = true;
    for (const socket of this.sockets) socket.destroy(new Error('The client is closed.'));
  }

  private openSocket({ host, port, onConnect }: ISocketFactoryArgs): Socket {
    if (this.destroyed) throw new Error('The client is closed.');
    const socket = connect(
      { host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS },
      onConnect,
    );
    this.sockets.add(socket);
    socket.on('data', () => (this.heardAtMs = performance.now()));
    socket.on('close', () => this.sockets.delete(socket));
    return socket;
  }
}
