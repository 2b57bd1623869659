import type { Measured } from '../reporting/figures';
import { MANY_CUSTOMERS, SPREAD_TYPE } from './customers';
import { LARGE_INVOICE, quickInvoices, USUAL_INVOICE } from './invoices';
import { judgeShares, rateWorkloads, type Workload } from './shares';
import { inOneProcess, type RoundLoad, type Setting, Stage } from './stage';

/** These loads have production's shape: HTTPS, whole invoices, a thousand tenants and one event a request. */

export const WARM: RoundLoad = {
  way: 'single',
  endpoints: 1,
  deliveries: 30_000,
  data: quickInvoices(USUAL_INVOICE),
};
export const COLD: RoundLoad = { ...WARM, deliveries: 6_000, manner: 'closes' };
export const LARGE: RoundLoad = { ...WARM, deliveries: 4_000, data: quickInvoices(LARGE_INVOICE) };

const spread = (load: RoundLoad): RoundLoad => ({ ...load, type: SPREAD_TYPE });

/** The receiver keeps its connections. */
export function warm(setting: Setting): Promise<Measured> {
  return measure(setting, [
    { name: 'One origin', load: WARM, loop: { posts: 30_000 }, target: 0.28 },
    { name: 'A thousand origins', load: spread(WARM), loop: { posts: 30_000 }, target: 0.28 },
  ]);
}

/** The receiver closes each connection after its answer. The bare loop makes full handshakes, except in the last row. */
export function cold(setting: Setting): Promise<Measured> {
  const posts = 2_000;
  return measure(setting, [
    { name: 'One origin, against full handshakes', load: COLD, loop: { posts }, target: 0.9 },
    { name: 'A thousand origins, against full handshakes', load: spread(COLD), loop: { posts }, target: 0.9 },
    {
      name: 'One origin that resumes no session',
      load: { ...COLD, deliveries: 4_000, manner: 'forgets' },
      loop: { posts },
    },
    { name: 'One origin, against a loop that resumes sessions', load: COLD, loop: { posts, resumes: true } },
  ]);
}

/** As `warm`, with invoices of 100 kB. */
export function largeDocuments(setting: Setting): Promise<Measured> {
  return measure(setting, [{ name: 'Invoices of 100 kB', load: LARGE, loop: { posts: 4_000 }, target: 0.5 }]);
}

function measure(setting: Setting, workloads: readonly Workload[]): Promise<Measured> {
  return Stage.run({ ...inOneProcess(setting), customers: MANY_CUSTOMERS }, async (stage) =>
    judgeShares(stage, await rateWorkloads(stage, workloads, setting.rounds)),
  );
}
