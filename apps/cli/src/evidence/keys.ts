import { Readable } from 'node:stream';
import type { Command } from 'commander';
import { parseFilled } from '../client/arguments';
import { type ClientOptions, connectAnonymously, URL_HELP } from '../client/connection';
import { writeWhole } from '../client/write-whole';
import { say } from '../process/terminal';

export function addEvidenceKeysCommand(evidence: Command): void {
  evidence
    .command('keys')
    .description('print the public keys that check receipts, the current one first; it needs no API key')
    .option('--url <url>', URL_HELP)
    .option('-o, --out <file>', 'write them to this file instead', parseFilled)
    .action(async ({ out, ...options }: ClientOptions & { out?: string }) => {
      const { data } = await connectAnonymously(options).request('GET /v1/evidence/keys');
      const keys = data.map(({ verifier_key }) => verifier_key);
      if (out === undefined) keys.forEach(say);
      else await writeWhole(out, Readable.from(keys.map((key) => `${key}\n`)));
    });
}
