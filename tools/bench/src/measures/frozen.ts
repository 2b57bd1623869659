import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, type Moment, type ServiceProcess } from '@aviso/testbed';
import { listen, atRate, RestPublisher, Rig } from '../rig';
import { type Measured, percentile, logProgress } from '../reporting/figures';
import { timedEvent } from './quiet-tenant';

const TENANTS = Array.from({ length: 24 }, (_, index) => `tenant_${index}`);
const PER_SECOND = 100;
const WARM_UP_MS = 5_000;
const STUCK_MS = 40_000;
/**
 * This is less than Kafka's session timeout, so no work has been taken over by then. What arrives sooner did not depend
 * on the stuck process.
 */
const BEFORE_TAKEOVER_MS = 5_000;
const MOST_OTHERS_MS = 1_000;
const MOST_OWN_MS = 30_000;

interface Trouble {
  readonly service: 'fanout' | 'dispatcher';
  readonly moment: Moment;
  /** Whether the process is frozen. If not, it runs on and its link to PostgreSQL is silent. */
  readonly freezes: boolean;
}

interface Arrival {
  /** A tenant and the way that it publishes. */
  readonly stream: string;
  readonly sentAtMs: number;
  readonly tookMs: number;
}

const TROUBLES: Readonly<Record<string, Trouble>> = {
  'fan-out frozen in a result': {
    service: 'fanout',
    moment: { at: 'mid-result', afterBytes: 20, sql: /store_events/ },
    freezes: true,
  },
  'fan-out silenced before Sync': {
    service: 'fanout',
    moment: { at: 'before-sync', sql: /store_events/ },
    freezes: false,
  },
  'dispatcher frozen in a claim': {
    service: 'dispatcher',
    moment: { at: 'mid-result', afterBytes: 2_000, sql: /picked/ },
    freezes: true,
  },
  'dispatcher silenced in a write': {
    service: 'dispatcher',
    moment: { at: 'before-sync', sql: /ledger\.settle/ },
    freezes: false,
  },
};

/** One of two replicas gets stuck in mid-statement, and stays so, while tenants publish by REST and by Kafka. */
export async function frozen(only: string): Promise<Measured> {
  const figures: string[] = [];
  let isMet = true;
  for (const [name, trouble] of Object.entries(TROUBLES)) {
    if (!name.includes(only)) continue;
    const { othersMs, ownMs } = await measure(trouble);
    const [p99Ms, resumedMs] = [percentile(othersMs, 99), percentile(ownMs, 100)];
    figures.push(
      `${name.padEnd(32)}others: p99 ${p99Ms.toFixed(0)} ms, max ${percentile(othersMs, 100).toFixed(0)} ms ` +
        `(of ${othersMs.length}); its own work: at most ${(resumedMs / 1000).toFixed(1)} s late (of ${ownMs.length})`,
    );
    logProgress(figures.at(-1) as string);
    isMet &&= p99Ms < MOST_OTHERS_MS && resumedMs < MOST_OWN_MS;
  }
  return { figures, target: `others' p99 under 1 s, and the stuck process's own work within 30 s`, isMet };
}

function measure({ service, moment, freezes }: Trouble): Promise<{ othersMs: number[]; ownMs: number[] }> {
  const services = ['subscriptions', 'fanout', 'dispatcher', service] as const;
  return Rig.run({ services, hasLinks: true }, async (rig) => {
    const arrivals = await subscribe(rig);
    const victim = rig.processes.at(-1) as ServiceProcess;
    const strike = async (): Promise<number> => {
      await sleep(WARM_UP_MS);
      await rig.linkOf(victim).silenceAt(moment);
      if (freezes) victim.signal('SIGSTOP');
      return performance.now();
    };
    const count = ((WARM_UP_MS + STUCK_MS) / 1000) * PER_SECOND;
    const [struckAtMs] = await Promise.all([strike(), publish(rig, count)]);
    await eventually(
      () => {
        if (arrivals.size < count)
          throw new Error(`Only ${arrivals.size} of ${count} events arrived.\n${rig.report()}`);
      },
      { timeoutMs: 90_000 },
    );
    return divide([...arrivals.values()], struckAtMs);
  });
}

/** Gives each event's first arrival, by its id. */
async function subscribe(rig: Rig): Promise<Map<string, Arrival>> {
  const arrivals = new Map<string, Arrival>();
  const { url } = await listen((request, body, response) => {
    const { id, type, data } = JSON.parse(body) as { id: string; type: string; data: { sentAtMs: number } };
    const arrival = {
      stream: `${request.url}/${type}`,
      sentAtMs: data.sentAtMs,
      tookMs: performance.now() - data.sentAtMs,
    };
    if (!arrivals.has(id)) arrivals.set(id, arrival);
    response.end();
  });
  for (const tenantId of TENANTS)
    await rig.createEndpoint(tenantId, { url: `${url}/${tenantId}`, id: `ep_${tenantId}` });
  return arrivals;
}

/** REST goes to the healthy fan-out alone, as it does once a balancer's probe has failed. */
function publish(rig: Rig, count: number): Promise<void> {
  const publisher = new RestPublisher(rig, [rig.process('fanout')]);
  return atRate({ count, perSecond: PER_SECOND }, (index) => {
    const key = TENANTS[(index >> 1) % TENANTS.length] as string;
    return index % 2 === 0
      ? publisher.publish(timedEvent(key, 'rest'))
      : rig.kafka.send([{ topic: 'events', key, value: JSON.stringify(timedEvent(key, 'kafka')) }]);
  });
}

/**
 * Divides the arrivals' times between the stuck process's work and the others'. A stream belongs to the stuck process
 * if nothing of it arrived until the takeover.
 */
function divide(arrivals: readonly Arrival[], struckAtMs: number): { othersMs: number[]; ownMs: number[] } {
  const isServed = ({ sentAtMs, tookMs }: Arrival): boolean =>
    sentAtMs > struckAtMs + 1_000 && sentAtMs + tookMs < struckAtMs + BEFORE_TAKEOVER_MS;
  const others = new Set(arrivals.filter(isServed).map(({ stream }) => stream));
  const timesOf = (isOther: boolean): number[] =>
    arrivals
      .filter(
        ({ stream, sentAtMs, tookMs }) => sentAtMs + tookMs > struckAtMs && others.has(stream) === isOther,
      )
      .map(({ tookMs }) => tookMs);
  return { othersMs: timesOf(true), ownMs: timesOf(false) };
}
