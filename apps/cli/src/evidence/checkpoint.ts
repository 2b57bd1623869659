import { appendFile } from 'node:fs/promises';
import type { AvisoClient } from '@aviso/client';
import { parseSignedCheckpoint, type SignedCheckpoint } from '@aviso/evidence';
import type { Command } from 'commander';
import { parseFilled } from '../client/arguments';
import { clientCommand, type ClientOptions, connect } from '../client/connection';
import { UsageError } from '../process/failure';
import { note, say, sayJson } from '../process/terminal';

export interface LatestCheckpoint extends SignedCheckpoint {
  /** The note as Aviso gave it. */
  readonly signed: string;
}

export function addCheckpointCommand(evidence: Command): void {
  clientCommand(evidence, 'checkpoint')
    .description("print the latest checkpoint of a tenant's log, to keep where the operator cannot change it")
    .option('--keep <file>', 'add it to the end of this file instead', parseFilled)
    .action(async ({ keep, ...options }: ClientOptions & { keep?: string }) => {
      const { signed, origin, size } = await fetchCheckpoint(await connect(options, 'tenant'));
      if (keep !== undefined) await keepIn(keep, signed);
      if (options.json) sayJson({ origin, size, checkpoint: signed });
      else if (keep === undefined) signed.trimEnd().split('\n').forEach(say);
      else note(`Added the checkpoint of ${origin}, at size ${size}, to ${keep}.`);
    });
}

export async function fetchCheckpoint(client: AvisoClient): Promise<LatestCheckpoint> {
  const signed = await client.request('GET /v1/evidence/checkpoint');
  const checkpoint = typeof signed === 'string' ? parseSignedCheckpoint(signed) : undefined;
  if (!checkpoint) throw new Error('The answer is not a checkpoint. Is --url right?');
  return { ...checkpoint, signed };
}

/** The file is never replaced, because the oldest checkpoint in it is the one that proves the most. */
async function keepIn(file: string, signed: string): Promise<void> {
  // An editor may have dropped the line feed after the last checkpoint.
  await appendFile(file, `\n${signed}`, { flush: true }).catch((error: Error) => {
    throw new UsageError(`${file} cannot be written: ${error.message}`);
  });
}
