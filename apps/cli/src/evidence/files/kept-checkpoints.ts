import { findCheckpoints, type SignedCheckpoint } from '@aviso/evidence';
import { Option } from 'commander';
import { parseFilled } from '../../client/arguments';
import { ENGLISH } from '../words/english';
import type { Words } from '../words/words';
import type { TextLine } from './lines';
import { openFile, unusable } from './open-file';
import { parseLine } from './parse-line';

/** `--checkpoint`, which may be repeated, and gives a list of files. */
export function keptCheckpointsOption(purpose: string): Option {
  return new Option(
    '--checkpoint <file>',
    `a kept checkpoint, or an earlier evidence file, ${purpose}`,
  ).argParser((file, earlier: string[] = []) => [...earlier, parseFilled(file)]);
}

/** Gives every checkpoint of a text, or the latest one of an evidence file. It checks no signature. */
export async function readKeptCheckpoints(
  files: readonly string[] = [],
  words: Words = ENGLISH,
): Promise<SignedCheckpoint[]> {
  const kept: SignedCheckpoint[] = [];
  for (const file of files) {
    const opened = await openFile(file, words);
    const found =
      opened.kind === 'text' ? checkpointsIn(opened.text, file, words) : await latestIn(opened.lines);
    if (found.length === 0) throw unusable('no_checkpoint', file, words);
    kept.push(...found);
  }
  return kept;
}

/** Refuses a text with a damaged checkpoint. To skip that one would leave the user believing that it had been checked. */
export function checkpointsIn(text: string, file: string, words: Words): SignedCheckpoint[] {
  const { whole, hasDamaged } = findCheckpoints(text);
  if (hasDamaged) throw unusable('damaged_checkpoint', file, words);
  return whole;
}

async function latestIn(lines: AsyncIterable<TextLine>): Promise<SignedCheckpoint[]> {
  let latest: SignedCheckpoint | undefined;
  for await (const { text } of lines) {
    const line = parseLine(text);
    if (line && line.kind !== 'end' && line.checkpoint.size > (latest?.size ?? -1)) latest = line.checkpoint;
  }
  return latest ? [latest] : [];
}
