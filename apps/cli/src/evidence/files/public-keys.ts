import { existsSync } from 'node:fs';
import { findVerifierKeys, looksLikeVerifierKey, type Verifier } from '@aviso/evidence';
import type { Words } from '../words/words';
import { openFile, unusable } from './open-file';

/** Reads the keys of each `--public-key`, which is a key itself or the name of a file that has some. */
export async function readPublicKeys(given: readonly string[], words: Words): Promise<Verifier[]> {
  const verifiers: Verifier[] = [];
  for (const value of given) {
    const isKey = looksLikeVerifierKey(value) && !existsSync(value);
    const name = isKey ? '--public-key' : value;
    const { whole, hasDamaged } = findVerifierKeys(isKey ? value : await readKeyFile(value, words));
    if (hasDamaged || whole.length === 0) throw unusable(hasDamaged ? 'damaged_key' : 'no_key', name, words);
    verifiers.push(...whole);
  }
  return verifiers;
}

async function readKeyFile(file: string, words: Words): Promise<string> {
  const opened = await openFile(file, words);
  if (opened.kind === 'text') return opened.text;
  await opened.lines.return();
  throw unusable('key_in_evidence', file, words);
}
