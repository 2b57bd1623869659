import { type KnownCluster, type OwnCluster, partitionFor } from '@aviso/kafka';
import {
  type Deadline,
  Failure,
  failureOf,
  type Message,
  type OnAddress,
  type Target,
} from '@aviso/outbound';
import {
  type BrokerAccess,
  demandAllowedScheme,
  dialBroker,
  sessionIdentityOf,
} from '../sessions/broker-access';
import { before } from '../sessions/failures';
import { QueueTransport } from '../sessions/queue-transport';
import { SessionPool } from '../sessions/session-pool';
import { isHost } from '../urls/broker-url';
import { type KafkaUrl, parseKafkaUrl } from '../urls/kafka-url';
import { hasMoved, kafkaFailureOf, LeaderUnreachable } from './kafka-failures';
import { KafkaSession } from './kafka-session';

const OWN_BROKER = "This address is one of Aviso's own brokers, which cannot be a destination";

interface Address {
  readonly host: string;
  readonly port: number;
}

interface Trip {
  readonly url: KafkaUrl;
  readonly target: Target;
  readonly identity: string;
  readonly own: KnownCluster;
  readonly deadline: Deadline;
  readonly onAddress: OnAddress;
}

/** Writes each message as one record. The URL's broker says which broker leads the record's partition. */
export class KafkaTransport extends QueueTransport {
  private readonly pool: SessionPool<KafkaSession>;

  constructor(
    private readonly access: BrokerAccess,
    private readonly ownCluster: OwnCluster,
  ) {
    super();
    this.pool = new SessionPool(access.clock);
  }

  close(): Promise<void> {
    this.ownCluster.close();
    return this.pool.close();
  }

  protected async publish(
    message: Message,
    target: Target,
    deadline: Deadline,
    onAddress: OnAddress,
  ): Promise<string> {
    const url = parseKafkaUrl(target.url);
    demandAllowedScheme(this.access.guard, url, target);
    if (this.ownCluster.hasTopic(url.topic))
      throw new Failure("The topic has the name of one of Aviso's own");
    const own = await before(deadline, '', this.ownCluster.describe()).catch(() => {
      throw new Failure(
        "Aviso's own Kafka does not answer, so no destination can be told apart from it",
        true,
      );
    });
    const trip = { url, target, identity: sessionIdentityOf(target), own, deadline, onAddress };
    try {
      return await this.write(message, trip).catch((error: unknown) => {
        if (hasMoved(error) && !deadline.expired) return this.write(message, trip);
        throw error;
      });
    } catch (error) {
      throw kafkaFailureOf(error);
    }
  }

  private async write({ body, headers, key = null }: Message, trip: Trip): Promise<string> {
    const { deadline, target, url } = trip;
    const [first, map] = await this.at(url, trip, async (session) => {
      return [
        session,
        await before(deadline, 'waiting for the broker to describe the topic', session.map()),
      ] as const;
    });
    try {
      const { partition, leader } = partitionFor(map, key);
      const record = { key, value: body, headers, timestamp: Math.floor(this.access.clock.nowMs()) };
      const offset = await this.at(checked(leader), trip, (session) =>
        before(
          deadline,
          'waiting for the broker to confirm',
          session.produce(record, partition, target.timeoutMs),
        ),
      );
      return `Partition ${partition}, offset ${offset}`;
    } catch (error) {
      first.forgetMap();
      throw error;
    }
  }

  private at<Result>(
    broker: Address,
    trip: Trip,
    work: (session: KafkaSession) => Promise<Result>,
  ): Promise<Result> {
    const { identity, deadline, url } = trip;
    const address = `${broker.host}:${broker.port}`;
    const open = (): Promise<KafkaSession> =>
      this.open(broker, trip).catch((error: unknown) => {
        if (address === `${url.host}:${url.port}`) throw error;
        const { message, isLocal } = failureOf(kafkaFailureOf(error));
        throw new LeaderUnreachable(`At ${address}, which the cluster advertises: ${message}`, isLocal);
      });
    return this.pool.use({ identity, address, deadline, open }, (session) => {
      trip.onAddress(session.address);
      return work(session);
    });
  }

  private async open(
    { host, port }: Address,
    { url, target, own, deadline, onAddress }: Trip,
  ): Promise<KafkaSession> {
    const { dialer, clock } = this.access;
    if (own.addresses.has(`${host}:${port}`)) throw new Failure(OWN_BROKER);
    const dialled = await dialBroker(
      dialer,
      { host, port, isSecure: url.isSecure, tls: target.tls },
      deadline,
      onAddress,
    );
    const session = new KafkaSession(dialled, { topic: url.topic, own, clock });
    try {
      // This comes before signing in, so that an endpoint cannot be used to try passwords on Aviso's brokers.
      if (own.addresses.has(`${dialled.address}:${port}`)) throw new Failure(OWN_BROKER);
      await before(deadline, "waiting for the broker's first answers", session.start(target.credentials));
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }
}

/** An advertised address is the broker's own text, which must not reach a resolver or an attempt's error unchecked. */
function checked(advertised: Address): Address {
  const host = advertised.host.toLowerCase().replace(/^\[|[\].]$/g, '');
  const { port } = advertised;
  if (isHost(host) && port > 0 && port <= 65_535) return { host, port };
  throw new Failure('The cluster advertises a broker whose host or port is not valid');
}
