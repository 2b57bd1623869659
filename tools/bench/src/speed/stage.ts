import { bodyOf, type Env, type Service, SERVICES } from '@aviso/testbed';
import { cpuMsByName, Rig } from '../rig';
import type { CountingReceiver } from './receiver';
import { CONNECTIONS, dataOf, eventOf, inParallel, Poster, WORKLOAD_TENANTS, TYPES } from './workload';

const BATCH = 100;

export interface RoundLoad {
  readonly way: 'single' | 'batch' | 'kafka';
  readonly deliveries: number;
  /** How many endpoints each event goes to. */
  readonly endpoints: 1 | 5;
  /** Whether each event has a subject and an idempotency key. */
  readonly isNamed?: boolean;
}

export interface RoundFigures {
  readonly perSecond: number;
  readonly cpuMicroseconds: ReadonlyMap<string, number>;
}

/** An installation whose tenants have one endpoint for one of `TYPES`, and five for the other. */
export class Stage {
  private serial = 0;
  private readonly poster: Poster;

  private constructor(
    readonly rig: Rig,
    readonly receiver: CountingReceiver,
    private readonly headers: Record<string, string>,
    /** The id of the one endpoint of each tenant that takes both types. */
    readonly endpointIds: readonly string[],
  ) {
    this.poster = new Poster(rig.process('fanout').url);
  }

  static run<Result>(
    { receiver, isOneProcess, checkout, env }: Setting,
    work: (stage: Stage) => Promise<Result>,
  ): Promise<Result> {
    const services: readonly (Service | readonly Service[])[] = isOneProcess ? [SERVICES] : SERVICES;
    return Rig.run({ services, checkout, env }, async (rig) => {
      const { key }: { key: string } = bodyOf(
        await rig.admin.post('/v1/keys', { scopes: ['events:publish'] }),
        201,
      );
      const endpointIds: string[] = [];
      for (const tenantId of WORKLOAD_TENANTS) {
        endpointIds.push(
          await rig.createEndpoint(tenantId, { url: `${receiver.origin}/0`, events: ['document.*'] }),
        );
        for (const path of [1, 2, 3, 4])
          await rig.createEndpoint(tenantId, { url: `${receiver.origin}/${path}`, events: [TYPES[5]] });
      }
      return work(
        new Stage(
          rig,
          receiver,
          { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
          endpointIds,
        ),
      );
    });
  }

  publish(event: string): Promise<void> {
    return this.poster.post('/v1/events', this.headers, event);
  }

  async round(load: RoundLoad): Promise<RoundFigures> {
    const before = this.cpuMs();
    const { perSecond } = await this.receiver.count({ expected: load.deliveries }, () => this.send(load));
    // Writing the last outcomes belongs to this round's cost, and must not be counted in the next one's.
    await this.rig.drained();
    const used = [...this.cpuMs()].map(
      ([name, ms]) => [name, (1000 * (ms - (before.get(name) ?? 0))) / load.deliveries] as const,
    );
    return { perSecond, cpuMicroseconds: new Map(used) };
  }

  send({ way, deliveries, endpoints, isNamed }: RoundLoad): Promise<void> {
    const next = (): string => {
      const serial = this.serial++;
      return eventOf(
        serial,
        TYPES[endpoints],
        dataOf(serial),
        isNamed ? `"subject":"doc_${serial}","idempotency_key":"doc_${serial}/processed",` : '',
      );
    };
    const events = deliveries / endpoints;
    if (way === 'single') return inParallel(events, CONNECTIONS, () => this.publish(next()));
    return inParallel(events / BATCH, CONNECTIONS, () => {
      const batch = Array.from({ length: BATCH }, next);
      if (way === 'batch')
        return this.poster.post('/v1/events/batch', this.headers, `{"events":[${batch.join()}]}`);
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

export interface Setting {
  readonly receiver: CountingReceiver;
  readonly isOneProcess: boolean;
  readonly rounds: number;
  /** As in `RigOptions`. */
  readonly checkout?: string;
  readonly env?: Env;
}
