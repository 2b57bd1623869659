import { availableParallelism, loadavg } from 'node:os';
import { Argument, Command } from 'commander';
import { backlog } from './backlog';
import { neighbours } from './neighbours';
import { pages } from './pages';
import { recovery } from './recovery';
import { retries } from './retries';
import { scaling } from './scaling';

const MEASUREMENTS = { neighbours, backlog, retries, pages, recovery, scaling };
type Name = keyof typeof MEASUREMENTS;
const NAMES = Object.keys(MEASUREMENTS) as Name[];

async function measure(names: readonly Name[]): Promise<boolean> {
  let areAllMet = true;
  for (const name of names) {
    const { figures, target, isMet } = await MEASUREMENTS[name]();
    const machine = `load average at the end: ${loadavg()[0]?.toFixed(1)} on ${availableParallelism()} cores`;
    const lines = [...figures, machine, `target: ${target}`, `verdict: ${isMet ? 'met' : 'MISSED'}`];
    console.log(`\n${name}\n${lines.map((line) => `  ${line}\n`).join('')}`);
    areAllMet &&= isMet;
  }
  return areAllMet;
}

const chosen = new Command('npm run measure --')
  .description(
    'Measures what backlogs, troubled endpoints and long histories cost, each time on a private Aviso of its own.',
  )
  .addArgument(new Argument('[measurement...]', 'which to run; all by default').choices(NAMES))
  .parse().args as Name[];

// Exiting also closes the receivers, which are left listening until the services that call them have gone.
measure(chosen.length > 0 ? chosen : NAMES).then(
  (areAllMet) => process.exit(areAllMet ? 0 : 1),
  (error: unknown) => {
    console.error(error instanceof Error ? error.message : error);
    process.exit(2);
  },
);
