import { parseSignedCheckpoint, type SignedCheckpoint } from './checkpoint';
import { parseVerifierKey, type Verifier } from './note';

/**
 * People keep checkpoints and keys in mail, tickets and editors, which quote, indent and wrap them. These functions lift
 * them out again. That forgives no change of meaning, because a key holds its own id and a checkpoint its signature.
 */

export interface Lifted<Item> {
  readonly whole: Item[];
  /** Whether the text also holds the remains of one that cannot be read. */
  readonly hasDamaged: boolean;
}

const ROOT = '[A-Za-z0-9+/]{43}=';
/** The dash may have become a hyphen, or up to three characters of another encoding. Mail wraps after the key's name. */
const SIGNATURE = String.raw`\S{1,3} (\S+)\s([A-Za-z0-9+/]{91}=)\n`;
const CHECKPOINT = new RegExp(String.raw`^(.+\n\d+\n${ROOT}\n)((?:${SIGNATURE})+)`, 'gm');
const REMAINS = new RegExp(`^(${ROOT}\\n|${SIGNATURE})`, 'm');
const KEY_ID = /\+[0-9a-f]{8}\+/;

export function findCheckpoints(text: string): Lifted<SignedCheckpoint> {
  const lines = text.split(/[\r\n]+/).map((line) => line.replace(/^[\s>]+/, '').trimEnd());
  const bare = `${lines
    .filter(Boolean)
    .join('\n')
    .replace(/[^\S\n]+/g, ' ')}\n`;
  const matches = [...bare.matchAll(CHECKPOINT)];
  const whole = matches.flatMap(([, head, signatures = '']) => {
    const mended = signatures.replace(new RegExp(SIGNATURE, 'g'), '— $1 $2\n');
    return parseSignedCheckpoint(`${head}\n${mended}`) ?? [];
  });
  return { whole, hasDamaged: REMAINS.test(bare.replace(CHECKPOINT, '')) || whole.length < matches.length };
}

/** Also reads the JSON of `GET /v1/evidence/keys`, in which .NET escapes each plus sign and PHP each slash. */
export function findVerifierKeys(text: string): Lifted<Verifier> {
  const words = text
    .replace(/\\u002b/gi, '+')
    .replaceAll('\\/', '/')
    .split(/[\s"'`“”‘’«»<>()[\],;=]+/);
  const keys = words.filter(looksLikeVerifierKey).map((word) => parseVerifierKey(word.replace(/\.$/, '')));
  return { whole: keys.filter((key) => key !== undefined), hasDamaged: keys.includes(undefined) };
}

export function looksLikeVerifierKey(text: string): boolean {
  return KEY_ID.test(text);
}
