import type { Command } from 'commander';
import { addAuditCommand } from './audit/command';
import { addCheckpointCommand } from './checkpoint';
import { addEvidenceExportCommand } from './export';
import { addEvidenceKeysCommand } from './keys';
import { addEvidenceVerifyCommand } from './verify/verify';

export function addEvidenceCommand(program: Command): void {
  const evidence = program.command('evidence').description('prove what was sent, where and when');
  addEvidenceExportCommand(evidence);
  addEvidenceVerifyCommand(evidence);
  addEvidenceKeysCommand(evidence);
  addAuditCommand(evidence);
  addCheckpointCommand(evidence);
  evidence
    .command('rotate-key')
    .description('sign checkpoints with a new key from now on, and print its public half')
    // It is imported late, so that the commands that work offline start without the ledger.
    .action(async () => (await import('./rotate-key.js')).rotateLogKey());
}
