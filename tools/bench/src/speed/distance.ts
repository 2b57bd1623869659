import { type Measured, median, whole } from '../reporting/figures';
import { nowMs } from './receiver-process';
import { inOneProcess, type Setting, Stage } from './stage';
import { SINGLE } from './throughput';
import { dataOf, eventOf, secretOf, WORKLOAD_TENANTS } from './workload';

const BATCH = 500;
const ONE_AT_A_TIME_TARGET = 120;
const LEAST_SHARE_OF_LIMIT = 0.9;

/** A backlog for one endpoint, which has these options. */
interface Trial {
  readonly name: string;
  readonly roundTripMs: number;
  readonly options: { ordered?: boolean; max_concurrency?: number; rate_limit?: number };
  readonly deliveries: number;
  /** The least rate that meets the target. */
  readonly least: number;
}

const oneAtATime = (roundTripMs: number, least: number): Trial[] => [
  { name: 'one subject, ordered', roundTripMs, options: { ordered: true }, deliveries: 1_000, least },
  { name: 'max_concurrency 1', roundTripMs, options: { max_concurrency: 1 }, deliveries: 1_000, least },
];

const limited = (limit: number): Trial => ({
  name: `rate_limit ${limit}`,
  roundTripMs: 50,
  options: { rate_limit: limit },
  // A lane's cap starts at 16, and takes a good part of a second to grow to what a high limit needs.
  deliveries: limit * (limit < 1_000 ? 5 : 10),
  least: LEAST_SHARE_OF_LIMIT * limit,
});

const TRIALS: Trial[] = [
  ...oneAtATime(0, 0),
  ...oneAtATime(5, ONE_AT_A_TIME_TARGET),
  ...[1, 10, 100, 1_000, 3_000].map(limited),
];

/** Measures the endpoints that wait for the ledger between their attempts, with a slow link to PostgreSQL. */
export function distance(setting: Setting): Promise<Measured> {
  return Stage.run({ ...inOneProcess(setting), hasLinks: true }, async (stage) => {
    await stage.round(SINGLE);
    const undelayedMs = await roundTripMsOf(stage);
    const results = [];
    for (const [index, trial] of TRIALS.entries()) {
      for (const link of stage.rig.links) link.delay(Math.max(0, trial.roundTripMs - undelayedMs));
      const rounds = [];
      while (rounds.length < setting.rounds)
        rounds.push(await run(stage, trial, `${index}_${rounds.length}`));
      results.push({
        ...trial,
        measuredMs: await roundTripMsOf(stage),
        perSecond: median(rounds.map(({ perSecond }) => perSecond)),
        busiest: Math.max(...rounds.map(({ busiest }) => busiest)),
      });
    }
    return {
      figures: results.map(
        ({ name, measuredMs, perSecond, busiest }) =>
          `${name}, with a round trip of ${measuredMs.toFixed(1)} ms: ${perSecond.toFixed(1)} a second, and ${whole(busiest)} in the busiest second`,
      ),
      target: `${ONE_AT_A_TIME_TARGET} a second at 5 ms; at 50 ms, ${LEAST_SHARE_OF_LIMIT} of each limit, and no second above it`,
      isMet: results.every(
        ({ perSecond, least, busiest, options }) =>
          perSecond >= least && busiest <= (options.rate_limit ?? Infinity),
      ),
    };
  });
}

/** The rate is taken from the first arrival to the last. */
async function run(
  stage: Stage,
  { options, deliveries }: Trial,
  name: string,
): Promise<{ perSecond: number; busiest: number }> {
  const [path, type] = [`/${name}`, `trial.${name}`];
  const endpoint = { url: stage.receiver.origin + path, events: [type], secret: secretOf(path), ...options };
  await stage.rig.createEndpoint(WORKLOAD_TENANTS[0] as string, endpoint);
  const event = eventOf(0, type, dataOf(0, `"sentAtMs":${nowMs()},`), '"subject":"doc_0",');
  const { arrivalsMs } = await stage.receiver.count(
    { expected: deliveries, timesArrivals: true },
    async () => {
      for (let left = deliveries; left > 0; left -= BATCH)
        await stage.publishBatch(Array.from({ length: Math.min(left, BATCH) }, () => event));
    },
  );
  await stage.rig.drained();
  const spanMs = (arrivalsMs.at(-1) as number) - (arrivalsMs[0] as number);
  return { perSecond: (1000 * (deliveries - 1)) / spanMs, busiest: mostInOneSecond(arrivalsMs) };
}

function mostInOneSecond(timesMs: readonly number[]): number {
  let first = 0;
  return timesMs.reduce((most, atMs, last) => {
    while (atMs - (timesMs[first] as number) >= 1000) first += 1;
    return Math.max(most, last - first + 1);
  }, 0);
}

async function roundTripMsOf({ rig }: Stage): Promise<number> {
  const timesMs: number[] = [];
  while (timesMs.length < 21) {
    const startedAtMs = nowMs();
    await rig.database.orm.query('SELECT');
    timesMs.push(nowMs() - startedAtMs);
  }
  return median(timesMs);
}
