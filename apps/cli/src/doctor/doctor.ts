import { parseDurationMs } from '@aviso/contracts';
import { InvalidArgumentError } from 'commander';
import { readAddresses } from '../servers/addresses';
import { describeCheck, describeRemedy } from './check';
import { nodeNotes } from './notes';

export interface DoctorOptions {
  readonly json?: boolean;
  /** In milliseconds. */
  readonly grace: number;
}

const LONGEST_GRACE_MS = 365 * 86_400_000;

export function parseGrace(text: string): number {
  const graceMs = parseDurationMs(text);
  if (graceMs !== undefined && graceMs <= LONGEST_GRACE_MS) return graceMs;
  throw new InvalidArgumentError('It must be a duration such as 30s or 5m, up to 365d.');
}

/** Prints what every check found, and gives whether all passed. */
export async function doctor({ json, grace }: DoctorOptions): Promise<boolean> {
  const addresses = readAddresses();
  const { kafka, sourcesFile, schemaRegistry } = addresses;
  // These are imported late, so that the other commands start without loading the ledger and kafkajs.
  const { checkDatabase } = await import('./database-checks.js');
  const { checkKafka } = await import('./kafka-checks.js');
  const sourceChecks = sourcesFile || schemaRegistry ? await import('./source-checks.js') : undefined;
  const [database, ...others] = await Promise.all([
    checkDatabase(addresses, grace),
    checkKafka(kafka, grace),
    sourceChecks?.checkSourcesAndRegistry(addresses, grace) ?? [],
  ]);
  const checks = [...database.checks, ...others.flat()];
  const notes = [...nodeNotes(process.versions.node), ...database.notes];
  const healthy = checks.every(({ status }) => status === 'ok');
  const lines = [...checks.map(describeCheck), ...notes.map((note) => describeRemedy('note', note))];
  console.log(json ? JSON.stringify({ healthy, checks, notes }, null, 2) : lines.join('\n'));
  return healthy;
}
