import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import type { KafkaSettings } from '@aviso/settings';
import {
  type Cluster,
  type ISocketFactoryArgs,
  Kafka,
  logLevel,
  PartitionAssigners,
  type RetryOptions,
} from 'kafkajs';
import { registerCodecs } from './codecs';
import { diagnose } from './diagnosis';
import { CLIENT_ID, patchKafkajs } from './patches';
import { saslOptionsOf } from './sasl';
import { likeliestFirst, watchForAnswer } from './seeds';

registerCodecs();
patchKafkajs();

const TIMEOUT_MS = 5_000;
const KEEP_ALIVE_MS = 60_000;

/**
 * These retries take about three seconds in all, which covers a leader's election. After that the client is replaced.
 */
export const RETRY: RetryOptions = { retries: 8, initialRetryTime: 100, maxRetryTime: 500 };

/**
 * A kafkajs client whose sockets we own. kafkajs can cancel nothing, and its `disconnect` waits for
 * answers that a lost broker never gives, so each client is used until it fails and is then destroyed.
 */
export class Client {
  readonly kafkajs: Kafka;
  private readonly sockets = new Set<Socket>();
  private heardAtMs = performance.now();
  private socketFault: Error | undefined;
  private destroyed = false;

  constructor(private readonly settings: KafkaSettings) {
    this.kafkajs = new Kafka({
      clientId: CLIENT_ID,
      brokers: likeliestFirst(settings.brokers),
      sasl: settings.sasl && saslOptionsOf(settings.sasl),
      authenticationTimeout: TIMEOUT_MS,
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

  /** The error, reworded if it comes of TLS or SASL. */
  explain(error: unknown): unknown {
    return diagnose(error, this.socketFault, this.settings);
  }

  /** Fails every request in flight, and every later one. */
  destroy(): void {
    this.destroyed = true;
    for (const socket of this.sockets) socket.destroy(new Error('The client is closed.'));
  }

  private openSocket({ host, port, onConnect }: ISocketFactoryArgs): Socket {
    if (this.destroyed) throw new Error('The client is closed.');
    const { tls } = this.settings;
    const socket: Socket = tls
      ? connectTls({ host, port, servername: isIP(host) ? undefined : host, ...tls }, onConnect)
      : connect({ host, port }, onConnect);
    socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS);
    watchForAnswer(`${host}:${port}`, socket);
    socket.on('error', (error) => (this.socketFault = error));
    this.sockets.add(socket);
    socket.on('data', () => (this.heardAtMs = performance.now()));
    socket.on('close', () => {
      this.sockets.delete(socket);
      // kafkajs calls `unref` at every disconnect, also of a closed socket, where each call would leave a listener behind.
      socket.unref = () => socket;
    });
    return socket;
  }
}

/**
 * Gets at kafkajs's internal `Cluster`, which it hands only to a consumer's partition assigner. That consumer is made
 * for this purpose, and never connects.
 */
export function clusterOf({ kafkajs }: Client): Cluster {
  let cluster: Cluster | undefined;
  kafkajs.consumer({
    groupId: 'unused',
    allowAutoTopicCreation: false,
    partitionAssigners: [
      (context) => {
        cluster = context.cluster;
        return PartitionAssigners.roundRobin(context);
      },
    ],
  });
  return cluster as Cluster;
}
