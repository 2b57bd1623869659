import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { count, type Measured, percentile, logProgress } from '../reporting/figures';
import { peakMb } from '../rig';
import { measureCeiling } from './ceiling';
import { drawChart } from './chart';
import { type RoundLoad, type RoundFigures, type Setting, Stage } from './stage';

const CHART = 'docs/images/speed.svg';

interface Workload {
  readonly name: string;
  readonly load: RoundLoad;
  /** The rate to reach, as a share of the ceiling: the rate of a bare loop that only signs and posts. */
  readonly target?: number;
  /** The other senders' shares, from runs of their own with this workload on two cores. */
  readonly peers?: Record<string, number>;
}

interface RatedRound extends RoundFigures {
  readonly share: number;
}

export const SINGLE: RoundLoad = { way: 'single', endpoints: 1, deliveries: 25_000 };
export const BATCHES: RoundLoad = { way: 'batch', endpoints: 1, deliveries: 50_000 };

const WORKLOADS: Workload[] = [
  {
    name: 'One event a request, one endpoint',
    load: SINGLE,
    target: 0.15,
    peers: { Outpost: 0.06, Svix: 0.03, Convoy: 0.01 },
  },
  {
    name: 'One event a request, five endpoints',
    load: { way: 'single', endpoints: 5, deliveries: 50_000 },
    target: 0.28,
    peers: { Outpost: 0.09, Svix: 0.09, Convoy: 0.02 },
  },
  { name: 'Batches of 100', load: BATCHES, target: 0.3 },
  { name: 'Records from Kafka', load: { ...BATCHES, way: 'kafka' }, target: 0.3 },
  { name: 'Batches, with subjects and idempotency keys', load: { ...BATCHES, isNamed: true } },
];

export const median = (values: readonly number[]): number => percentile(values, 50);

/**
 * Measures the ceiling just before and just after each load, and gives the load's rate as a share of the higher one.
 */
export function throughput(setting: Setting): Promise<Measured> {
  return Stage.run(setting, async (stage) => {
    logProgress('warming up');
    for (const { load } of WORKLOADS) await stage.round(load);
    const ceilings = [await measureCeiling(setting.receiver)];
    const results = WORKLOADS.map((workload) => ({ ...workload, rounds: [] as RatedRound[] }));
    for (let number = 1; number <= setting.rounds; number++) {
      for (const { load, rounds } of results) {
        const round = await stage.round(load);
        ceilings.push(await measureCeiling(setting.receiver));
        rounds.push({ ...round, share: round.perSecond / Math.max(...ceilings.slice(-2)) });
      }
      logProgress(
        `round ${number}: shares of ${results.map(({ rounds }) => rounds.at(-1)?.share.toFixed(3)).join(', ')}`,
      );
    }

    const shared = results.map((result) => ({
      ...result,
      share: median(result.rounds.map(({ share }) => share)),
    }));
    const isComparable = availableParallelism() === 2 && setting.rounds > 1 && !setting.isOneProcess;
    if (isComparable) writeFileSync(CHART, drawChart(shared));
    const peaks = stage.rig.processes.map((each) => `${each.services.join(' ')} ${whole(peakMb(each))} MB`);
    return {
      figures: [
        `the ceiling: a median of ${whole(median(ceilings))} a second, from ${whole(Math.min(...ceilings))} to ${whole(Math.max(...ceilings))}`,
        ...shared.flatMap(({ name, rounds, share }) => [
          `${name}: ${whole(median(rounds.map(({ perSecond }) => perSecond)))} deliveries a second, ${share.toFixed(3)} of the ceiling`,
          `  CPU per delivery, in µs: ${cpuOf(rounds)}`,
        ]),
        `peak resident memory: ${peaks.join(', ')}`,
        isComparable
          ? `the chart is in ${CHART}`
          : 'no chart: the peers compare only with several rounds on two cores, and a process per service',
      ],
      target: `shares of ${WORKLOADS.flatMap(({ target }) => target ?? []).join(', ')}`,
      isMet: shared.every(({ share, target = 0 }) => share >= target),
    };
  });
}

export function whole(value: number | undefined): string {
  return count(Math.round(value ?? NaN));
}

export function cpuOf(rounds: readonly RoundFigures[]): string {
  const names = [...(rounds[0]?.cpuMicroseconds.keys() ?? [])].sort();
  return names
    .map(
      (name) =>
        `${name} ${whole(median(rounds.map(({ cpuMicroseconds }) => cpuMicroseconds.get(name) ?? 0)))}`,
    )
    .join(', ');
}
