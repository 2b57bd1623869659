import { logProgress, type Measured, median, whole } from '../reporting/figures';
import { peakMb } from '../rig';
import { type BareLoop, measureCeiling } from './ceiling';
import type { RoundFigures, RoundLoad, Stage } from './stage';

export interface Workload {
  readonly name: string;
  readonly load: RoundLoad;
  /** The loop whose rate is this load's ceiling. Workloads that follow each other with the same one share its runs. */
  readonly loop: BareLoop;
  /** The rate to reach, as a share of the ceiling. */
  readonly target?: number;
}

interface RatedRound extends RoundFigures {
  readonly ceiling: number;
}

/** A workload with its rounds, and the median of their shares. */
export type Rated<Given extends Workload = Workload> = Given & {
  readonly rounds: readonly RatedRound[];
  readonly share: number;
};

/** Measures the ceiling just before and just after each load, and gives the load's rate as a share of the higher one. */
export async function rateWorkloads<Given extends Workload>(
  stage: Stage,
  workloads: readonly Given[],
  roundCount: number,
): Promise<Rated<Given>[]> {
  logProgress('warming up');
  for (const { load } of workloads) await stage.round(load);
  const results = workloads.map((workload) => ({ ...workload, rounds: [] as RatedRound[] }));
  let last: { loop: BareLoop; perSecond: number } | undefined;
  for (let number = 1; number <= roundCount; number++) {
    for (const { load, loop, rounds } of results) {
      const before = last?.loop === loop ? last.perSecond : await measureCeiling(stage, load, loop);
      const round = await stage.round(load);
      last = { loop, perSecond: await measureCeiling(stage, load, loop) };
      rounds.push({ ...round, ceiling: Math.max(before, last.perSecond) });
    }
    const shares = results.map(({ rounds }) => shareOf(rounds.slice(-1)).toFixed(3));
    logProgress(`round ${number}: shares of ${shares.join(', ')}`);
  }
  return results.map((result) => ({ ...result, share: shareOf(result.rounds) }));
}

/** What to print of rated workloads, and whether each has met its target. */
export function judgeShares(stage: Stage, rated: readonly Rated[]): Measured {
  const peaks = stage.rig.processes.map((each) => `${each.services.join(' ')} ${whole(peakMb(each))} MB`);
  return {
    figures: [...rated.flatMap(figuresOf), `peak resident memory: ${peaks.join(', ')}`],
    target: `shares of ${rated.flatMap(({ target }) => target ?? []).join(', ')}`,
    isMet: rated.every(({ share, target = 0 }) => share >= target),
  };
}

export function cpuOf(rounds: readonly RoundFigures[]): string {
  const names = [...(rounds[0]?.cpuMicroseconds.keys() ?? [])].sort();
  const typical = (name: string): number =>
    median(rounds.map(({ cpuMicroseconds }) => cpuMicroseconds.get(name) ?? 0));
  return names.map((name) => `${name} ${whole(typical(name))}`).join(', ');
}

function shareOf(rounds: readonly RatedRound[]): number {
  return median(rounds.map(({ perSecond, ceiling }) => perSecond / ceiling));
}

function figuresOf({ name, load, rounds, share }: Rated): string[] {
  const typical = (figure: Exclude<keyof RatedRound, 'cpuMicroseconds'>): number =>
    median(rounds.map((round) => round[figure]));
  const megabytes = (perSecond: number): string =>
    load.data ? ` (${whole((perSecond * Buffer.byteLength(load.data(0))) / 1e6)} MB)` : '';
  const [rate, ceiling] = [typical('perSecond'), typical('ceiling')];
  const perHundred = (figure: 'handshakes' | 'resumedHandshakes'): string => whole(100 * typical(figure));
  return [
    `${name}: ${whole(rate)} deliveries${megabytes(rate)} a second, ${share.toFixed(3)} of a ceiling of ${whole(ceiling)}${megabytes(ceiling)}`,
    `  CPU per delivery, in µs: ${cpuOf(rounds)}`,
    ...(typical('handshakes') > 0
      ? [
          `  handshakes for 100 deliveries: ${perHundred('handshakes')}, of which ${perHundred('resumedHandshakes')} resumed`,
        ]
      : []),
  ];
}
