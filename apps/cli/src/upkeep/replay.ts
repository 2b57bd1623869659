import type { ReplayStep } from '@aviso/fanout';
import { describeRollback } from '@aviso/ledger-intake';
import { auditCommand } from '../servers/audit-command';
import { readServiceSettings } from '../servers/serve';
import { withDatabase } from './with-database';

/**
 * Takes the events topic and the sources' topics in again from `since`, an RFC 3339 time. Without it, starts where Aviso has noticed that
 * PostgreSQL lost commits.
 */
export async function replay(since: string | undefined): Promise<void> {
  const settings = readServiceSettings(process.env);
  const { FanoutModule, Replay } = await import('@aviso/fanout');
  const { borrowService } = await import('@aviso/host');
  return borrowService({ settings, service: FanoutModule, provider: Replay }, async (replayer) => {
    if (since !== undefined) {
      await recordStart(since);
      return report(replayer.since(Date.parse(since)));
    }
    const rollbacks = await replayer.rollbacks();
    if (rollbacks.length === 0) {
      return console.log(
        'Aviso has noticed no lost commits. To take the topic in again anyway, give --since.',
      );
    }
    for (const rollback of rollbacks) console.log(describeRollback(rollback));
    await recordStart(undefined);
    await report(replayer.after(rollbacks));
    console.log('What was published by REST or gRPC in that time is not in the topic. Publish it again.');
  });
}

/** A replay takes many transactions, so its entry in the audit log comes first. */
function recordStart(since: string | undefined): Promise<void> {
  return withDatabase([], (database) =>
    auditCommand(database, { action: 'events.replayed', details: { since } }),
  );
}

async function report(steps: AsyncIterable<ReplayStep>): Promise<void> {
  let total = 0;
  const owed: string[] = [];
  for await (const step of steps) {
    if ('problem' in step) {
      console.log(`Source ${step.sourceName} was not read again. ${step.problem}`);
      if (step.isOwed) owed.push(step.sourceName);
      continue;
    }
    const { sourceName, partition, records, isIncomplete } = step;
    const where = sourceName ? `Source ${sourceName}, partition ${partition}` : `Partition ${partition}`;
    total += records;
    if (records > 0) console.log(`${where}: records read again: ${records}.`);
    if (isIncomplete) console.log(`${where}: the topic no longer reaches back that far.`);
  }
  console.log(`Records read again: ${total}. Those that the ledger already had added nothing.`);
  if (owed.length > 0) throw new Error(`Run this again once these sources can be read: ${owed.join(', ')}.`);
}
