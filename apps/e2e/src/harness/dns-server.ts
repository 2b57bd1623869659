import { createSocket } from 'node:dgram';
import { once } from 'node:events';

const HEADER_BYTES = 12;
const TYPE_A = 1;
const ANSWERED = 0x8580;
const NO_SUCH_NAME = 0x8583;
/** Points at the question's name; type A, class IN, no caching, four bytes of address. */
const A_RECORD = [0xc0, HEADER_BYTES, 0, TYPE_A, 0, 1, 0, 0, 0, 0, 0, 4];

/** A name server on loopback that knows only the IPv4 addresses it is told. */
export class DnsServer {
  private readonly names = new Map<string, string[]>();
  private readonly socket = createSocket('udp4');

  get address(): string {
    return `127.0.0.1:${this.socket.address().port}`;
  }

  set(name: string, ...addresses: string[]): void {
    this.names.set(name, addresses);
  }

  async start(): Promise<void> {
    this.socket.on('message', (query, { port, address }) =>
      this.socket.send(this.answer(query), port, address),
    );
    await once(this.socket.bind(0, '127.0.0.1'), 'listening');
  }

  async stop(): Promise<void> {
    await once(this.socket.close(), 'close');
  }

  private answer(query: Buffer): Buffer {
    const labels = [];
    let end = HEADER_BYTES;
    for (let length; (length = query.readUInt8(end++)) > 0; end += length) {
      labels.push(query.toString('ascii', end, end + length));
    }
    const known = this.names.get(labels.join('.').toLowerCase());
    const addresses = query.readUInt16BE(end) === TYPE_A ? (known ?? []) : [];

    const head = Buffer.from(query.subarray(0, end + 4)).fill(0, 6, HEADER_BYTES);
    head.writeUInt16BE(known ? ANSWERED : NO_SUCH_NAME, 2);
    head.writeUInt16BE(addresses.length, 6);
    const records = addresses.map((address) => Buffer.from([...A_RECORD, ...address.split('.').map(Number)]));
    return Buffer.concat([head, ...records]);
  }
}
