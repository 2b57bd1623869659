import type { Command } from 'commander';
import { addCheckpointCommand } from './checkpoint';
import { addEvidenceExportCommand } from './export';
import { addEvidenceKeysCommand } from './keys';
import { addRotateKeyCommand } from './rotate-key';
import { addEvidenceVerifyCommand } from './verify/verify';

export function addEvidenceCommand(program: Command): void {
  const evidence = program.command('evidence').description('prove what was sent, where and when');
  addEvidenceExportCommand(evidence);
  addEvidenceVerifyCommand(evidence);
  addEvidenceKeysCommand(evidence);
  addCheckpointCommand(evidence);
  addRotateKeyCommand(evidence);
}
