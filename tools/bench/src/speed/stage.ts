import { bodyOf, type Env, type Service, SERVICES } from '@aviso/testbed';
import { cpuMsByName, Rig } from '../rig';
import { type Customers, FEW_CUSTOMERS } from './customers';
import type { CountingReceiver } from './receiver';
import type { Manner } from './receiver-process';
import { CONNECTIONS, dataOf, eventOf, inParallel, Poster, secretOf, TYPES } from './workload';

const BATCH = 100;

export interface RoundLoad {
  readonly way: 'single' | 'batch' | 'kafka';
  readonly deliveries: number;
  /** How many endpoints each event goes to. */
  readonly endpoints: 1 | 5;
  /** By default, the one of `TYPES` that goes to so many endpoints. */
  readonly type?: string;
  /** Makes each event's data. By default it is about 500 bytes. */
  readonly data?: (serial: number) => string;
  /** Whether each event has a subject and an idempotency key. */
  readonly isNamed?: boolean;
  readonly manner?: Manner;
}

export interface RoundFigures {
  readonly perSecond: number;
  readonly cpuMicroseconds: ReadonlyMap<string, number>;
  /** How many TLS handshakes there were for each delivery, and how many of those resumed a session. */
  readonly handshakes: number;
  readonly resumedHandshakes: number;
}

export interface Setting {
  readonly receiver: CountingReceiver;
  /** Undefined if the command line leaves it to each measurement. A stage then has a process for each service. */
  readonly isOneProcess: boolean | undefined;
  readonly rounds: number;
  /** By default, `FEW_CUSTOMERS`. */
  readonly customers?: Customers;
  /** These three are as in `RigOptions`. */
  readonly checkout?: string;
  readonly env?: Env;
  readonly hasLinks?: boolean;
}

/** The setting of a measurement whose target is for the services in one process. */
export function inOneProcess(setting: Setting): Setting {
  return { ...setting, isOneProcess: setting.isOneProcess ?? true };
}

/** An installation with its customers' endpoints at the receiver, and a publisher. */
export class Stage {
  private serial = 0;
  private readonly poster: Poster;

  private constructor(
    readonly rig: Rig,
    readonly receiver: CountingReceiver,
    readonly customers: Customers,
    private readonly headers: Record<string, string>,
    /** The id of each tenant's first endpoint. */
    readonly endpointIds: readonly string[],
  ) {
    this.poster = new Poster(rig.process('fanout').url);
  }

  static run<Result>(setting: Setting, work: (stage: Stage) => Promise<Result>): Promise<Result> {
    const { receiver, isOneProcess, customers = FEW_CUSTOMERS, checkout, env, hasLinks } = setting;
    const services: readonly (Service | readonly Service[])[] = isOneProcess ? [SERVICES] : SERVICES;
    return Rig.run({ services, checkout, env, hasLinks, outboundCa: receiver.ca }, async (rig) => {
      const { key }: { key: string } = bodyOf(
        await rig.admin.post('/v1/keys', { scopes: ['events:publish'] }),
        201,
      );
      const endpointIds: string[] = [];
      await inParallel(customers.tenants.length, 4, async (index) => {
        for (const { origin, path, events } of customers.endpointsOf(index, receiver)) {
          const fields = { url: origin + path, events, secret: secretOf(path) };
          const id = await rig.createEndpoint(customers.tenants[index] as string, fields);
          endpointIds[index] ??= id;
        }
      });
      const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
      return work(new Stage(rig, receiver, customers, headers, endpointIds));
    });
  }

  publish(event: string): Promise<void> {
    return this.poster.post('/v1/events', this.headers, event);
  }

  publishBatch(events: readonly string[]): Promise<void> {
    return this.poster.post('/v1/events/batch', this.headers, `{"events":[${events.join()}]}`);
  }

  async round(load: RoundLoad): Promise<RoundFigures> {
    const { deliveries, manner } = load;
    const before = this.cpuMs();
    const count = await this.receiver.count({ expected: deliveries, manner }, () => this.send(load));
    // Writing the last outcomes belongs to this round's cost, and must not be counted in the next one's.
    await this.rig.drained();
    const used = [...this.cpuMs()].map(
      ([name, ms]) => [name, (1000 * (ms - (before.get(name) ?? 0))) / deliveries] as const,
    );
    return {
      perSecond: count.perSecond,
      cpuMicroseconds: new Map(used),
      handshakes: count.handshakes / deliveries,
      resumedHandshakes: count.resumedHandshakes / deliveries,
    };
  }

  send({
    way,
    deliveries,
    endpoints,
    type = TYPES[endpoints],
    data = dataOf,
    isNamed,
  }: RoundLoad): Promise<void> {
    const next = (): string => {
      const serial = this.serial++;
      const names = isNamed ? `"subject":"doc_${serial}","idempotency_key":"doc_${serial}/processed",` : '';
      return eventOf(serial, type, data(serial), names, this.customers.tenants);
    };
    const events = deliveries / endpoints;
    if (way === 'single') return inParallel(events, CONNECTIONS, () => this.publish(next()));
    return inParallel(events / BATCH, CONNECTIONS, () => {
      const batch = Array.from({ length: BATCH }, next);
      if (way === 'batch') return this.publishBatch(batch);
      return this.rig.kafka.send(
        batch.map((value, index) => ({ topic: 'events', key: `doc_${this.serial - index}`, value })),
      );
    });
  }

  cpuMs(): Map<string, number> {
    const services = this.rig.processes.map(
      ({ pid, services: [only, ...more] }) => [pid, more.length > 0 ? 'Aviso' : String(only)] as const,
    );
    return cpuMsByName(new Map([...services, [process.pid, 'publisher'], [this.receiver.pid, 'receiver']]));
  }
}
