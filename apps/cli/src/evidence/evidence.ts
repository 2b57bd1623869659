import type { Command } from 'commander';
import { addRotateKeyCommand } from './rotate-key';

export function addEvidenceCommand(program: Command): void {
  const evidence = program.command('evidence').description('prove what was sent, where and when');
  addRotateKeyCommand(evidence);
}
