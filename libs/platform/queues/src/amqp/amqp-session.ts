import { type Credentials, VERSION } from '@aviso/contracts';
import type { Dialled, Message } from '@aviso/outbound';
import type { ChannelModel } from 'amqplib';
import { connectionLost } from '../sessions/failures';
import type { BrokerSession } from '../sessions/session-pool';
import type { AmqpUrl } from '../urls/amqp-url';
import { amqpFailureOf, openingFailureOf } from './amqp-failures';
import type { AmqpConnection, Amqplib } from './amqplib';
import { MeteredStream } from './metered-stream';
import { ConfirmingChannel } from './confirming-channel';

const FRAME_BYTES = 128 * 1024;
const GOODBYE_MS = 1_000;
/** A returned message comes with its route, its properties and its framing. */
const RETURN_OVERHEAD_BYTES = 4 * 1024;

const OPENING = {
  clientProperties: {
    product: 'Aviso',
    version: VERSION,
    capabilities: {
      publisher_confirms: true,
      'basic.nack': true,
      'connection.blocked': true,
      authentication_failure_close: true,
    },
  },
  locale: 'en_US',
  channelMax: 0,
  frameMax: FRAME_BYTES,
  maxFrameSize: FRAME_BYTES,
  // Each attempt has a deadline and an idle connection is soon closed, so heartbeats would find nothing.
  heartbeat: 0,
  capabilities: '',
  insist: 0,
};

/** One identity's connection to a broker, with a channel for each attempt in flight. */
export class AmqpSession implements BrokerSession {
  readonly address: string;
  /** The broker has stopped reading from publishers, because it is short of memory or disk. */
  isBlocked = false;
  private readonly stream: MeteredStream;
  private readonly connection: AmqpConnection;
  private readonly model: ChannelModel;
  private readonly spare: ConfirmingChannel[] = [];
  private readonly waiters = new Set<(failure: Error) => void>();
  private ending: Error | undefined;

  constructor({ socket, address }: Dialled, { Connection, ChannelModel }: Amqplib) {
    this.address = address;
    this.stream = new MeteredStream(socket, (failure) => this.end(failure));
    this.connection = new Connection(this.stream);
    this.model = new ChannelModel(this.connection);
    this.model.on('error', (error) => this.end(amqpFailureOf(error)));
    this.model.on('close', (error) => this.end(error ? amqpFailureOf(error) : connectionLost(undefined)));
    this.model.on('blocked', () => (this.isBlocked = true)).on('unblocked', () => (this.isBlocked = false));
  }

  get takesAttempts(): boolean {
    return !this.ending && !this.stream.isWorn;
  }

  /** With no credentials it signs in by its client certificate, and never as `guest`. */
  start({ vhost }: AmqpUrl, credentials: Credentials | null | undefined): Promise<void> {
    const login = credentials
      ? { mechanism: 'PLAIN', response: Buffer.from(`\0${credentials.username}\0${credentials.password}`) }
      : { mechanism: 'EXTERNAL', response: Buffer.alloc(0) };
    return this.untilEnded(
      new Promise((resolve) => {
        const fields = { ...OPENING, ...login, virtualHost: vhost };
        this.connection.open(fields, (error) => (error ? this.end(openingFailureOf(error)) : resolve()));
      }),
    );
  }

  publish(message: Message, url: AmqpUrl): Promise<void> {
    const bytes =
      message.body.length + Buffer.byteLength(JSON.stringify(message.headers)) + RETURN_OVERHEAD_BYTES;
    return this.stream.allowReturn(bytes, async () => {
      const channel = await this.untilEnded(this.takeChannel());
      await this.untilEnded(channel.publish(message, url)).finally(() => this.spare.push(channel));
    });
  }

  /** Says goodbye first, or the broker would log a warning. */
  async close(): Promise<void> {
    const patience = setTimeout(() => this.abort(), GOODBYE_MS);
    await this.untilEnded(this.model.close()).catch(() => undefined);
    clearTimeout(patience);
    this.abort();
  }

  abort(): void {
    this.end(connectionLost(undefined));
  }

  private async takeChannel(): Promise<ConfirmingChannel> {
    for (let spare; (spare = this.spare.pop());) if (spare.isOpen) return spare;
    try {
      return new ConfirmingChannel(await this.model.createConfirmChannel());
    } catch (error) {
      throw amqpFailureOf(error);
    }
  }

  /** `Promise.race` against the connection's end would keep every attempt in memory for as long as the connection lives. */
  private untilEnded<Result>(work: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.ending) reject(this.ending);
      this.waiters.add(reject);
      void work.then(resolve, reject).finally(() => this.waiters.delete(reject));
    });
  }

  private end(cause: Error): void {
    this.ending ??= cause;
    this.stream.destroy();
    for (const reject of this.waiters) reject(this.ending);
  }
}
