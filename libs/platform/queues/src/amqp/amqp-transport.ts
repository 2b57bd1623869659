import { type Deadline, Failure, type Message, type OnAddress, type Target } from '@aviso/outbound';
import {
  type BrokerAccess,
  demandAllowedScheme,
  dialBroker,
  sessionIdentityOf,
} from '../sessions/broker-access';
import { before } from '../sessions/failures';
import { QueueTransport } from '../sessions/queue-transport';
import { SessionPool } from '../sessions/session-pool';
import { type AmqpUrl, parseAmqpUrl } from '../urls/amqp-url';
import { AmqpSession } from './amqp-session';
import { loadAmqplib } from './amqplib';

const BLOCKED = 'while the broker blocked publishers; it is short of memory or disk';

/** Publishes each message as persistent and mandatory, and waits for the broker's confirmation. */
export class AmqpTransport extends QueueTransport {
  private readonly amqplib = loadAmqplib();
  private readonly pool: SessionPool<AmqpSession>;

  constructor(private readonly access: BrokerAccess) {
    super();
    this.pool = new SessionPool(access.clock);
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  protected async publish(
    message: Message,
    target: Target,
    deadline: Deadline,
    onAddress: OnAddress,
  ): Promise<string> {
    const url = parseAmqpUrl(target.url);
    demandAllowedScheme(this.access.guard, url, target);
    if (!target.credentials && !target.tls?.clientCertificate) {
      throw new Failure('The endpoint has neither credentials nor a client certificate to sign in with');
    }
    const open = (): Promise<AmqpSession> => this.open(url, target, deadline, onAddress);
    await this.pool.use(
      { identity: sessionIdentityOf(target), address: url.host, deadline, open },
      (session) => {
        onAddress(session.address);
        const phase = (): string => (session.isBlocked ? BLOCKED : 'waiting for the broker to confirm');
        return before(deadline, phase, session.publish(message, url));
      },
    );
    return 'Confirmed by the broker';
  }

  private async open(
    url: AmqpUrl,
    { credentials, tls }: Target,
    deadline: Deadline,
    onAddress: OnAddress,
  ): Promise<AmqpSession> {
    const { host, port, isSecure } = url;
    const dialled = await dialBroker(this.access.dialer, { host, port, isSecure, tls }, deadline, onAddress);
    const session = new AmqpSession(dialled, this.amqplib);
    try {
      await before(deadline, "waiting for the broker's first answers", session.start(url, credentials));
      return session;
    } catch (error) {
      session.abort();
      throw error;
    }
  }
}
