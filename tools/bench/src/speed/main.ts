import { Option } from 'commander';
import { benchCommand } from '../reporting/bench-command';
import { measurementArgument, report } from '../reporting/report';
import { archive } from './archive';
import { crowding } from './crowding';
import { distance } from './distance';
import { evidenceCost } from './evidence-cost';
import { inFlight, largePayloads, storage } from './footprint';
import { idle, latency } from './latency';
import { CountingReceiver } from './receiver';
import { cold, largeDocuments, warm } from './secure';
import { throughput } from './throughput';

const MEASUREMENTS = {
  warm,
  cold,
  'large-documents': largeDocuments,
  throughput,
  latency,
  distance,
  storage,
  'in-flight': inFlight,
  'large-payloads': largePayloads,
  idle,
  crowding,
  'evidence-cost': evidenceCost,
  archive,
};

const command = benchCommand('bench')
  .description('Measures speed and cost, each time on a private Aviso of its own.')
  .addArgument(measurementArgument(MEASUREMENTS))
  .addOption(
    new Option('--rounds <n>', 'how many to take the median of')
      .choices(['1', '3', '5', '7', '9'])
      .default('3'),
  )
  .option('--one-process', 'run all the services in one process, as npm start does')
  .option(
    '--no-one-process',
    'run a process for each service; with neither, each measurement has its own way',
  )
  .parse();
const { rounds, oneProcess } = command.opts<{ rounds: string; oneProcess?: boolean }>();

void CountingReceiver.start().then((receiver) =>
  report(MEASUREMENTS, command.args, { receiver, rounds: Number(rounds), isOneProcess: oneProcess }),
);
