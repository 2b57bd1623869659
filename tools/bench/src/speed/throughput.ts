import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Measured } from '../reporting/figures';
import type { BareLoop } from './ceiling';
import { drawChart, type Group } from './chart';
import { judgeShares, rateWorkloads, type Workload } from './shares';
import { inOneProcess, type RoundLoad, type Setting, Stage } from './stage';

const CHART = 'docs/images/speed.svg';

export const SINGLE: RoundLoad = { way: 'single', endpoints: 1, deliveries: 25_000 };
export const BATCHES: RoundLoad = { way: 'batch', endpoints: 1, deliveries: 50_000 };

const loop: BareLoop = { posts: 60_000 };

/** The peers' shares are from runs of their own with this workload on two cores. */
const WORKLOADS: (Workload & Pick<Group, 'peers'>)[] = [
  {
    name: 'One event a request, one endpoint',
    load: SINGLE,
    loop,
    target: 0.18,
    peers: { Outpost: 0.06, Svix: 0.03, Convoy: 0.01 },
  },
  {
    name: 'One event a request, five endpoints',
    load: { way: 'single', endpoints: 5, deliveries: 50_000 },
    loop,
    target: 0.33,
    peers: { Outpost: 0.09, Svix: 0.09, Convoy: 0.02 },
  },
  { name: 'Batches of 100', load: BATCHES, loop, target: 0.36 },
  { name: 'Records from Kafka', load: { ...BATCHES, way: 'kafka' }, loop, target: 0.36 },
  { name: 'Batches, with subjects and idempotency keys', load: { ...BATCHES, isNamed: true }, loop },
];

/** Small events for twenty tenants, over plain HTTP, by each way of publishing. */
export function throughput(given: Setting): Promise<Measured> {
  const setting = inOneProcess(given);
  return Stage.run(setting, async (stage) => {
    const rated = await rateWorkloads(stage, WORKLOADS, setting.rounds);
    const isComparable = availableParallelism() === 2 && setting.rounds > 1 && setting.isOneProcess;
    if (isComparable) writeFileSync(CHART, drawChart(rated));
    const measured = judgeShares(stage, rated);
    const chart = isComparable
      ? `the chart is in ${CHART}`
      : 'no chart: the peers compare only with several rounds on two cores, and one process';
    return { ...measured, figures: [...measured.figures, chart] };
  });
}
