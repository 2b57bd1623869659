import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { delayed } from './delayed';
import { type Direction, type Moment, PostgresTap } from './postgres-tap';
import { Wire } from './wire';

const LOOPBACK = '127.0.0.1';
const SOCKET_OPTIONS = { allowHalfOpen: true, noDelay: true };

interface Connection {
  readonly sockets: Socket[];
  readonly tap: PostgresTap | undefined;
  isSilent: boolean;
}

interface Watch {
  readonly moment: Moment;
  readonly end: (reachedOn?: Connection) => void;
}

/**
 * A TCP link on loopback that can be slow or silent. It reads no faster than it can pass bytes on, so a sender blocks as
 * on a real link. Unlike a dead cable it still answers TCP keep-alives and accepts connections, as a stuck proxy does.
 */
export class Link {
  private readonly wires = { toServer: new Wire(), toClient: new Wire() };
  private readonly connections = new Set<Connection>();
  private readonly waitingToBeHeard: (() => void)[] = [];
  private readonly server: Server = createServer(SOCKET_OPTIONS, (client) => void this.serve(client));
  private isSilent = false;
  private roundTripMs = 0;
  private watch: Watch | undefined;

  private constructor(
    private targetPort: number,
    private readonly carriesPostgres: boolean,
  ) {}

  /** For any protocol. By default it listens on a port of the system's choice. */
  static to(targetPort: number, port = 0): Promise<Link> {
    return new Link(targetPort, false).listen(port);
  }

  /** Also follows PostgreSQL's protocol, without TLS, so that `reach` and `silenceAt` work. */
  static toPostgres(url: string): Promise<Link> {
    return new Link(Number(new URL(url).port), true).listen(0);
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  get carriedBytes(): Record<Direction, number> {
    return { toServer: this.wires.toServer.carriedBytes, toClient: this.wires.toClient.carriedBytes };
  }

  /** The same URL, by way of this link. */
  through(url: string): string {
    return Object.assign(new URL(url), { host: `${LOOPBACK}:${this.port}` }).href;
  }

  /** New connections go there. Open ones stay where they are. */
  retarget(targetPort: number): void {
    this.targetPort = targetPort;
  }

  /** For each direction, over all connections together. */
  limit(bytesPerSecond: number): void {
    for (const wire of Object.values(this.wires)) wire.limit(bytesPerSecond);
  }

  /** Adds this much to every round trip, by holding the server's bytes back. It does not limit how many are under way. */
  delay(roundTripMs: number): void {
    this.roundTripMs = roundTripMs;
  }

  /** Until `heal`, nothing passes on any connection, old or new: no byte, and no news that one end has closed. */
  silence(): void {
    this.isSilent = true;
  }

  /**
   * Gives true when the moment next comes, and lets the caller act before another byte of that connection passes. Gives
   * false if the link heals first, or is asked for another moment.
   */
  async reach(moment: Moment): Promise<boolean> {
    return (await this.watchFor(moment)) !== undefined;
  }

  /** As `reach`, and then the whole link falls silent, or only the connection on which the moment came. */
  async silenceAt(moment: Moment, extent: 'link' | 'connection' = 'link'): Promise<boolean> {
    const connection = await this.watchFor(moment);
    if (!connection) return false;
    if (extent === 'link') this.silence();
    else connection.isSilent = true;
    return true;
  }

  /** Ends every silence, limit, delay and watch. What was held back passes now. */
  heal(): void {
    this.watch?.end();
    this.limit(Infinity);
    this.delay(0);
    this.isSilent = false;
    for (const connection of this.connections) connection.isSilent = false;
    for (const resume of this.waitingToBeHeard.splice(0)) resume();
  }

  /** Closes both ends of every open connection, and drops what was held back. */
  cut(): void {
    for (const { sockets } of this.connections) for (const socket of sockets) socket.destroy();
  }

  async close(): Promise<void> {
    const closed = once(this.server.close(), 'close');
    this.cut();
    this.heal();
    await closed;
  }

  private async listen(port: number): Promise<this> {
    await once(this.server.listen(port, LOOPBACK), 'listening');
    return this;
  }

  private watchFor(moment: Moment): Promise<Connection | undefined> {
    if (!this.carriesPostgres) throw new Error('Only a link made by Link.toPostgres can tell moments.');
    this.watch?.end();
    return new Promise((resolve) => {
      const end: Watch['end'] = (reachedOn) => {
        this.watch = undefined;
        resolve(reachedOn);
      };
      this.watch = { moment, end };
    });
  }

  private async serve(client: Socket): Promise<void> {
    const tap = this.carriesPostgres ? new PostgresTap() : undefined;
    const connection: Connection = { sockets: [client], tap, isSilent: false };
    this.connections.add(connection);
    // `forward` meets a socket's error when it next reads, and passes it on by closing the other end.
    client.on('error', () => undefined);
    await this.untilHeard(connection);
    if (!client.destroyed) {
      const server = connect({ ...SOCKET_OPTIONS, host: LOOPBACK, port: this.targetPort });
      connection.sockets.push(server.on('error', () => undefined));
      await Promise.all([
        this.forward(connection, 'toServer', client, server),
        this.forward(connection, 'toClient', server, client),
      ]);
    }
    this.connections.delete(connection);
  }

  private async forward(
    connection: Connection,
    direction: Direction,
    from: Socket,
    to: Socket,
  ): Promise<void> {
    const pass = async (bytes: Buffer): Promise<void> => {
      const wire = this.wires[direction];
      for (let at = 0; at < bytes.length;) {
        await this.untilHeard(connection);
        const slice = bytes.subarray(at, at + wire.sliceBytes);
        at += slice.length;
        await wire.carry(slice.length);
        // A write to an end that has gone is answered with a reset, as TCP would.
        if (await new Promise((written) => to.write(slice, written))) return void from.destroy();
      }
    };
    try {
      for await (const chunk of this.chunksOf(from, direction)) {
        const { watch } = this;
        const offset = connection.tap?.scan(direction, chunk, watch?.moment);
        await pass(chunk.subarray(0, offset));
        if (offset === undefined) continue;
        if (watch === this.watch) watch?.end(connection);
        await nextTurn();
        await pass(chunk.subarray(offset));
      }
      await this.untilHeard(connection);
      to.end();
    } catch {
      await this.untilHeard(connection);
      to.destroy();
    }
  }

  private chunksOf(from: Socket, direction: Direction): AsyncIterable<Buffer> {
    const chunks = from.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>;
    return direction === 'toClient' ? delayed(chunks, () => this.roundTripMs) : chunks;
  }

  private async untilHeard(connection: Connection): Promise<void> {
    while (this.isSilent || connection.isSilent)
      await new Promise<void>((resume) => this.waitingToBeHeard.push(resume));
  }
}
