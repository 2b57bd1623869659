import { findRollbacks } from '@aviso/ledger-intake';
import { type DnsServer, startDnsServer } from '@aviso/testbed';
import { Logger } from '@nestjs/common';
import { InvalidArgumentError } from 'commander';
import { benchCommand } from '../reporting/bench-command';
import { Rig } from '../rig';
import { drain, readDeadLetters, readLedger } from './aftermath';
import { compare, isClean } from './compare';
import { Customers } from './customers';
import { Dice } from './dice';
import type { Accounts } from './accounts';
import { keepAccounts } from './keep-accounts';
import { ChaosLoad } from './load';
import { planFaults, SESSION_TIMEOUT_MS } from './plan';
import { readLogs } from './read-logs';
import { Saboteur } from './saboteur';
import { Standby } from './standby';
import { summarise } from './summary';
import { assertRunning, type Targets } from './victims';

interface ChaosOptions {
  readonly seed: number;
  readonly events: number;
  readonly faults: number;
  readonly rate: number;
}

const SERVICES = [
  'subscriptions',
  'fanout',
  'fanout',
  'dispatcher',
  'dispatcher',
  'history',
  'history',
] as const;

function say(line: string): void {
  console.log(`${process.uptime().toFixed(1).padStart(6)} s  ${line}`);
}

async function chaos(
  targets: Targets,
  { seed, events, faults: faultCount, rate }: ChaosOptions,
): Promise<boolean> {
  const { rig, dns } = targets;
  const dice = new Dice(seed);
  const customers = new Customers(dice, dns);
  const load = new ChaosLoad(rig);
  const saboteur = new Saboteur(targets, say);
  // After Ctrl-C, a fault's end may start a service while the rig is being taken down.
  process.once('exit', () => rig.processes.forEach((each) => each.signal('SIGKILL')));
  await customers.subscribe(rig);

  say(`publishing ${events} events, ${rate} a second`);
  await Promise.all([
    load.publish({ count: events, perSecond: rate }),
    saboteur.carryOut(planFaults(dice, { count: faultCount, durationMs: (events / rate) * 1000 })),
  ]);
  say('waiting for the ledger to drain');
  await drain(rig, load.accepted.length);
  rig.processes.forEach(assertRunning);
  if ((await findRollbacks(rig.database)).length > 0)
    throw new Error('Aviso says that PostgreSQL has lost commits.');

  say('comparing');
  const { endpoints, arrivals } = customers;
  const ledger = await readLedger(rig, endpoints, arrivals);
  const deadLetters = await readDeadLetters(rig, ledger);
  const logs = await readLogs(rig, new Set(endpoints.map(({ tenantId }) => tenantId)));
  customers.close();
  const accounts: Accounts = {
    endpoints,
    arrivals,
    ledger,
    deadLetters,
    ...logs,
    accepted: load.accepted,
    faults: saboteur.faults,
  };
  const findings = compare(accounts);
  console.log(`\n${summarise(accounts, findings, load)}`);
  if (!isClean(findings))
    console.log(`The accounts and the processes' output are in ${keepAccounts(rig, accounts, findings)}`);
  return isClean(findings);
}

function runWith(dns: DnsServer): Promise<boolean> {
  const env = { AVISO_KAFKA_SESSION_TIMEOUT: `${SESSION_TIMEOUT_MS}ms`, AVISO_DNS_SERVERS: dns.address };
  return Rig.run({ services: SERVICES, env, hasLinks: true, hasOutbox: true }, (rig) => {
    const standby = new Standby(rig);
    return chaos({ rig, dns, standby }, options).finally(() => standby.close());
  });
}

function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    const digits = text.trim().replace(/[,_](?=\d{3}(\D|$))/g, '');
    if (/^\d{1,15}$/.test(digits) && Number(digits) >= least) return Number(digits);
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  };
}

const options = benchCommand('chaos')
  .description('Runs Aviso under load and faults, and checks that every accepted event is accounted for.')
  .option('--seed <n>', 'decides the faults and which requests fail', wholeNumber(0), 1)
  .option('--events <n>', 'how many events to publish', wholeNumber(1), 100_000)
  .option('--faults <n>', 'how many faults to spread over the run', wholeNumber(0), 40)
  .option('--rate <n>', 'events a second', wholeNumber(1), 250)
  .parse()
  .opts<ChaosOptions>();

// The publisher's Kafka client would report every outage that the run itself causes.
Logger.overrideLogger(false);
say(`starting PostgreSQL, Kafka and ${SERVICES.length} services, with seed ${options.seed}`);
startDnsServer()
  .then(runWith)
  .then(
    (passed) => process.exit(passed ? 0 : 1),
    (error: unknown) => {
      console.error(error);
      process.exit(1);
    },
  );
