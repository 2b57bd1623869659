import { groupBy } from '@aviso/batching';
import { type Findings, isClean } from './compare';
import type { Accounts } from './accounts';
import type { ChaosLoad } from './load';

const EXAMPLES = 3;

const figure = (count: number): string => count.toLocaleString('en-US');

function row(label: string, count: number, note = ''): string {
  return `${label.padEnd(30)}${figure(count).padStart(9)}  ${note}`.trimEnd();
}

function finding(label: string, names: readonly string[]): string {
  const examples = names.slice(0, EXAMPLES).join(', ');
  return row(label, names.length, examples && `such as ${examples}`);
}

export function summarise(
  { accepted, arrivals, attempts, faults }: Accounts,
  findings: Findings,
  load: ChaosLoad,
): string {
  const { single, batch, kafka, table } = load.countByChannel;
  const kinds = [...groupBy(faults, ({ target, action }) => `${target} ${action}`)].sort();
  const { duplicatedAtFault, duplicatedUnexplained } = findings;
  return [
    row('faults', faults.length, kinds.map(([kind, { length }]) => `${kind} ${length}`).join(', ')),
    row(
      'events accepted',
      accepted.length,
      `${figure(single)} singly, ${figure(batch)} in batches, ${figure(kafka)} by Kafka, ${figure(table)} by the outbox table`,
    ),
    row('publishes repeated', load.retries),
    row(
      'deliveries owed',
      findings.owed,
      `${figure(findings.delivered)} delivered, ${figure(findings.failed)} failed`,
    ),
    row('requests received', arrivals.length),
    row('attempts recorded', attempts.length),
    '',
    finding('lost', findings.lost),
    finding('stranded', findings.stranded),
    finding('misordered', findings.misordered),
    finding('failed with no dead letter', findings.missingDeadLetters),
    row('duplicated', duplicatedAtFault.length + duplicatedUnexplained.length),
    row('  in flight at a fault', duplicatedAtFault.length),
    finding('  unexplained', duplicatedUnexplained),
    finding('attempts with no leaf', findings.unsealed),
    finding('surplus leaves', findings.surplusLeaves),
    finding('logs not as signed', findings.unsignedLogs),
    '',
    isClean(findings) ? 'PASSED' : 'FAILED',
  ].join('\n');
}
