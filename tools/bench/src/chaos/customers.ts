import type { DnsServer } from '@aviso/testbed';
import { listen, type Listener, type Rig } from '../rig';
import type { Dice } from './dice';
import type { Arrival, ChaosEndpoint } from './accounts';

type Reply = 200 | 500 | 'reset' | 'silence';

interface Temper {
  readonly timeoutSeconds: number;
  readonly retrySchedule: readonly string[];
  /** `luck` is the same for every request of a delivery, and `earlier` counts those before this one. */
  readonly reply: (luck: number, earlier: number) => Reply;
}

const PATIENT = ['1s', '2s', '4s', '8s'];

const TEMPERS = {
  healthy: { timeoutSeconds: 5, retrySchedule: PATIENT, reply: () => 200 },
  flaky: {
    timeoutSeconds: 5,
    retrySchedule: PATIENT,
    reply: (luck, earlier) =>
      luck >= 0.3 / 3 ** earlier || earlier > 2 ? 200 : earlier === 1 ? 'reset' : 500,
  },
  stalling: {
    timeoutSeconds: 2,
    retrySchedule: PATIENT,
    reply: (luck, earlier) => (luck < 0.01 && earlier === 0 ? 'silence' : 200),
  },
  broken: { timeoutSeconds: 5, retrySchedule: ['1s', '2s'], reply: () => 500 },
  silent: { timeoutSeconds: 1, retrySchedule: ['1s'], reply: () => 'silence' },
} satisfies Record<string, Temper>;

type TemperName = keyof typeof TEMPERS;

/** Answers take a moment, so that a fault finds attempts in flight. */
const LONGEST_ANSWER_MS = 100;
/**
 * A receiver closes its connection after one answer in this many. The next one needs a DNS lookup, so that faults of the
 * resolver have an effect.
 */
const ANSWERS_PER_CONNECTION = 37;
const TENANTS_PER_TEMPER = 3;

/**
 * Gives the tenant that a document belongs to. Silent receivers get very few, because each of their attempts takes a
 * second.
 */
export function tenantOf(document: number): string {
  const share = document % 20;
  const common = share < 13 ? 'healthy' : share < 17 ? 'flaky' : share < 19 ? 'stalling' : 'broken';
  const temper: TemperName = document % 1000 === 0 ? 'silent' : common;
  return `${temper}-${document % TENANTS_PER_TEMPER}`;
}

/**
 * The run's tenants and their receivers, from healthy to silent. Each tenant has an ordered and an unordered endpoint,
 * and every request that reaches those is noted.
 */
export class Customers {
  readonly endpoints: ChaosEndpoint[] = [];
  readonly arrivals: Arrival[] = [];
  private readonly listeners: Listener[] = [];

  constructor(
    private readonly dice: Dice,
    private readonly dns: DnsServer,
  ) {}

  async subscribe(rig: Rig): Promise<void> {
    for (const [name, temper] of Object.entries(TEMPERS)) {
      for (let number = 0; number < TENANTS_PER_TEMPER; number++) {
        for (const ordered of [true, false])
          await this.addEndpoint(rig, `${name}-${number}`, ordered, temper);
      }
    }
  }

  close(): void {
    for (const listener of this.listeners) listener.close();
  }

  private async addEndpoint(rig: Rig, tenantId: string, ordered: boolean, temper: Temper): Promise<void> {
    // A fixed id keeps each endpoint on the same partition from run to run.
    const endpointId = `${tenantId}-${ordered ? 'ordered' : 'unordered'}`;
    const requestCounts = new Map<number, number>();
    const listener = await listen(({ headers }, body, response) => {
      const { id, data } = JSON.parse(body) as { id: string; data: { serial: number } };
      const earlier = requestCounts.get(data.serial) ?? 0;
      requestCounts.set(data.serial, earlier + 1);
      const reply = temper.reply(this.dice.fraction(`${endpointId}/${data.serial}`), earlier);
      const delayMs = reply === 'silence' ? 0 : data.serial % LONGEST_ANSWER_MS;
      this.arrivals.push({
        endpointId,
        eventId: id,
        sequence: headers['aviso-sequence'] === undefined ? null : Number(headers['aviso-sequence']),
        signedAtMs: Number(headers['webhook-timestamp']) * 1000,
        endsAtMs: Date.now() + delayMs,
        taken: reply === 200,
      });
      if (reply === 'silence') return;
      if (data.serial % ANSWERS_PER_CONNECTION === 0) response.setHeader('Connection', 'close');
      setTimeout(() => (reply === 'reset' ? response.destroy() : response.writeHead(reply).end()), delayMs);
    });
    this.listeners.push(listener);
    const host = `${endpointId}.test`;
    this.dns.zone.set(host, { a: ['127.0.0.1'] });
    await rig.createEndpoint(tenantId, {
      id: endpointId,
      url: listener.url.replace('127.0.0.1', host),
      ordered,
      timeout_seconds: temper.timeoutSeconds,
      retry_schedule: temper.retrySchedule,
    });
    this.endpoints.push({ id: endpointId, tenantId, ordered });
  }
}
