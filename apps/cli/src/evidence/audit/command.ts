import { ENVIRONMENTS } from '@aviso/contracts';
import { type Command, Option } from 'commander';
import { parseFilled, readId } from '../../client/arguments';
import { ExitCode } from '../../process/failure';
import { keptCheckpointsOption } from '../files/kept-checkpoints';
import type { AuditOptions } from './audit';

export function addAuditCommand(evidence: Command): void {
  evidence
    .command('audit')
    .description('read the ledger and the archive against their logs, and name every row that was altered')
    .option('--tenant <id>', 'only this tenant', readId)
    .addOption(new Option('--environment <name>', 'only this environment').choices(ENVIRONMENTS))
    .option(
      '--public-key <key or file>',
      'trust this key, and not those in the database',
      (key, earlier: string[] = []) => [...earlier, parseFilled(key)],
    )
    .addOption(keptCheckpointsOption('which its log must extend'))
    .option('--json', 'print a line of JSON for each finding and each log')
    .action(async (options: AuditOptions) => {
      // It is imported late, so that the commands that work offline start without the ledger.
      const { auditEvidence } = await import('./audit.js');
      if (!(await auditEvidence(options))) process.exitCode = ExitCode.failure;
    });
}
