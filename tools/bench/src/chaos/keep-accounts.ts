import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Rig } from '../rig';
import type { Findings } from './compare';
import type { Accounts } from './accounts';

/**
 * Saves a failed run, one JSON value a line, and gives the folder. Running the same seed again would repeat the faults,
 * but not the races.
 */
export function keepAccounts(rig: Rig, accounts: Accounts, findings: Findings): string {
  const folder = mkdtempSync(join(tmpdir(), 'aviso-chaos-'));
  const write = (name: string, lines: readonly string[]): void =>
    writeFileSync(join(folder, name), `${lines.join('\n')}\n`);

  write('findings.json', [JSON.stringify(findings, null, 2)]);
  for (const [name, items] of Object.entries(accounts)) {
    write(
      `${name}.jsonl`,
      Array.from(items as Iterable<unknown>, (item) => JSON.stringify(item)),
    );
  }
  rig.processes.forEach(({ services, output }, index) => write(`${services.join()}-${index}.log`, output));
  return folder;
}
