import { setTimeout as sleep } from 'node:timers/promises';
import { Webhook } from 'standardwebhooks';
import { type Measured, median, percentile } from '../reporting/figures';
import { atRate } from '../rig';
import { nowMs } from './receiver-process';
import { inOneProcess, type Setting, Stage } from './stage';
import { SINGLE } from './throughput';
import { dataOf, eventOf, Poster, secretOf, TYPES } from './workload';

const PER_SECOND = 100;
const EVENTS = 10 * PER_SECOND;
/**
 * These rounds are not counted, because for its first minute at this rate a new broker's JIT compiler takes much of a
 * core.
 */
const WARM_UP_ROUNDS = 6;
const TARGET_MS = { p50: 5, p99: 15 };
const IDLE_MS = 60_000;
const IDLE_TARGET = 0.02;

export function latency(setting: Setting): Promise<Measured> {
  return Stage.run(inOneProcess(setting), async (stage) => {
    await stage.round(SINGLE);
    const bare = new Poster(stage.receiver.origin);
    const time = async (send: (event: string, serial: number) => Promise<void>): Promise<number[]> => {
      const step = (serial: number): Promise<void> =>
        send(eventOf(serial, TYPES[1], dataOf(serial, `"sentAtMs":${nowMs()},`)), serial);
      const order = { expected: EVENTS, timesArrivals: true };
      return (await stage.receiver.count(order, () => atRate({ count: EVENTS, perSecond: PER_SECOND }, step)))
        .latenciesMs;
    };
    const rounds: number[][] = [];
    while (rounds.length < WARM_UP_ROUNDS + setting.rounds)
      rounds.push(await time((event) => stage.publish(event)));
    const signer = new Webhook(secretOf('/0'));
    const floor = await time((event, serial) => {
      const [id, now] = [String(serial), new Date()];
      const headers = {
        'webhook-id': id,
        'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
        'webhook-signature': signer.sign(id, now, event),
      };
      return bare.post('/0', headers, event);
    });

    const [p50 = NaN, p99 = NaN] = [50, 99].map((rank) =>
      median(rounds.slice(WARM_UP_ROUNDS).map((round) => percentile(round, rank))),
    );
    return {
      figures: [
        `from publishing to arrival at ${PER_SECOND} events a second: median ${p50.toFixed(1)} ms, p99 ${p99.toFixed(1)} ms`,
        `posted straight to the receiver: median ${median(floor).toFixed(1)} ms, p99 ${percentile(floor, 99).toFixed(1)} ms`,
      ],
      target: `under ${TARGET_MS.p50} and ${TARGET_MS.p99} ms`,
      isMet: p50 < TARGET_MS.p50 && p99 < TARGET_MS.p99,
    };
  });
}

export function idle(setting: Setting): Promise<Measured> {
  return Stage.run(setting, async (stage) => {
    await stage.round({ ...SINGLE, deliveries: 1_000 });
    // V8 compacts each heap once when the work ends, which is no cost of being idle.
    await sleep(2 * IDLE_MS);
    const before = stage.cpuMs();
    await sleep(IDLE_MS);
    const shares = [...stage.cpuMs()].map(([name, ms]) => ({
      name,
      share: (ms - (before.get(name) ?? 0)) / IDLE_MS,
    }));
    // A service that had died would have used no CPU and passed, so each must still be ready.
    await Promise.all(stage.rig.processes.map((service) => service.ready()));
    const isService = (name: string): boolean =>
      !['PostgreSQL', 'Kafka', 'publisher', 'receiver'].includes(name);
    const total = shares.reduce((sum, { name, share }) => sum + (isService(name) ? share : 0), 0);
    return {
      figures: [
        `the services together: ${(100 * total).toFixed(2)}% of a core`,
        shares.map(({ name, share }) => `${name} ${(100 * share).toFixed(2)}%`).join(', '),
      ],
      target: `under ${100 * IDLE_TARGET}%`,
      isMet: total < IDLE_TARGET,
    };
  });
}
