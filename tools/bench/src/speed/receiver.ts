import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { AUTHORITY, issueCertificate } from '@aviso/testbed';
import { type Count, nowMs, type Opening, type Order, type Ports } from './receiver-process';

const PATIENCE_MS = 300_000;
const SECURE_ORIGINS = 1_000;

/** Customers' servers in a process of their own, which counts distinct deliveries and verifies a sample of them. */
export class CountingReceiver {
  /** Where it takes plain HTTP. */
  readonly origin: string;
  /** Where it takes HTTPS. Each is a port of its own on loopback. */
  readonly secureOrigins: readonly string[];

  private constructor(
    private readonly child: ChildProcess,
    ports: Ports,
    /** The root that its certificate leads to, in PEM. */
    readonly ca: string,
  ) {
    this.origin = `http://127.0.0.1:${ports.plain}`;
    this.secureOrigins = ports.secure.map((port) => `https://127.0.0.1:${port}`);
  }

  /** Like a public server, it shows its own certificate and an intermediate. All the keys are P-256. */
  static async start(): Promise<CountingReceiver> {
    const root = issueCertificate('root', { extensions: [AUTHORITY] });
    const intermediate = issueCertificate('intermediate', { issuer: root, extensions: [AUTHORITY] });
    const own = issueCertificate('receiver', {
      issuer: intermediate,
      extensions: ['subjectAltName=IP:127.0.0.1'],
    });
    const child = fork(join(__dirname, 'receiver-process.js'));
    const keyPair = { key: own.key, cert: own.cert + intermediate.cert };
    child.send({ keyPair, secureOrigins: SECURE_ORIGINS } satisfies Opening);
    const [ports] = (await once(child, 'message')) as [Ports];
    return new CountingReceiver(child, ports, root.cert);
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  /** Calls `send` and counts the deliveries. The rate is taken from the start of `send` to the last arrival. */
  async count(order: Order, send: () => Promise<unknown>): Promise<Count & { perSecond: number }> {
    this.child.send(order);
    await once(this.child, 'message');
    const startedAtMs = nowMs();
    const [[count]] = await Promise.all([
      once(this.child, 'message', { signal: AbortSignal.timeout(PATIENCE_MS) }) as Promise<[Count]>,
      send(),
    ]);
    if (count.duplicates > 0) throw new Error(`${count.duplicates} deliveries came twice.`);
    if (count.forged > 0)
      throw new Error(`${count.forged} of ${count.forged + count.verified} signatures did not verify.`);
    return { ...count, perSecond: (1000 * order.expected) / (count.endedAtMs - startedAtMs) };
  }
}
