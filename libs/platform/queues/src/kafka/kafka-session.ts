import type { Clock } from '@aviso/clock';
import type { Credentials } from '@aviso/contracts';
import {
  ForeignBroker,
  type ForeignRecord,
  type KnownCluster,
  type TopicMap,
  UnreadableAnswer,
} from '@aviso/kafka';
import { type Dialled, Failure } from '@aviso/outbound';
import type { BrokerSession } from '../sessions/session-pool';
import { KafkaLine } from './kafka-line';

/** Partitions that are added to the topic are used after this long. */
const MAP_LIFE_MS = 60_000;

interface Purpose {
  readonly topic: string;
  readonly own: KnownCluster;
  readonly clock: Clock;
}

/** One identity's connection to one broker, for one topic. */
export class KafkaSession implements BrokerSession {
  readonly address: string;
  private readonly line: KafkaLine;
  private readonly broker: ForeignBroker;
  private kept: { readonly map: Promise<TopicMap>; readonly untilMs: number } | undefined;

  constructor(
    { socket, address }: Dialled,
    private readonly purpose: Purpose,
  ) {
    this.address = address;
    this.line = new KafkaLine(socket);
    this.broker = new ForeignBroker((request, maxBytes) => this.line.exchange(request, maxBytes));
  }

  get takesAttempts(): boolean {
    return this.line.isOpen;
  }

  /** Every broker is asked for its cluster's id, because one cluster could advertise a broker of another as its own. */
  async start(credentials: Credentials | null | undefined): Promise<void> {
    if (credentials) {
      const { mechanism = 'plain', username = '', password = '' } = credentials;
      await this.broker.signIn({ mechanism: mechanism.toLowerCase(), username, password });
    }
    await this.map();
    this.line.isEstablished = true;
  }

  /** Attempts share one request, and its answer until that is old or forgotten. */
  map(): Promise<TopicMap> {
    const nowMs = this.purpose.clock.monotonicMs();
    if (!this.kept || nowMs > this.kept.untilMs)
      this.kept = { map: this.fetchMap(), untilMs: nowMs + MAP_LIFE_MS };
    return this.kept.map;
  }

  forgetMap(): void {
    this.kept = undefined;
  }

  produce(record: ForeignRecord, partition: number, timeoutMs: number): Promise<bigint> {
    return this.watch(this.broker.produce(record, { topic: this.purpose.topic, partition, timeoutMs }));
  }

  close(): Promise<void> {
    return Promise.resolve(this.line.end());
  }

  private async fetchMap(): Promise<TopicMap> {
    const map = await this.watch(this.broker.map(this.purpose.topic));
    if (map.clusterId !== this.purpose.own.clusterId) return map;
    this.line.end();
    throw new Failure("The broker has the cluster id of Aviso's own Kafka, which cannot be a destination");
  }

  private async watch<Result>(request: Promise<Result>): Promise<Result> {
    try {
      return await request;
    } catch (error) {
      if (error instanceof UnreadableAnswer) this.line.end(error);
      throw error;
    }
  }
}
