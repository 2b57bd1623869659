import { isSignedBy, namesKey, type Note, parseNote, type Verifier } from './note';
import type { TreeHead } from './proofs';

/** What a checkpoint's note says, as c2sp.org/tlog-checkpoint defines it. */
export interface Checkpoint extends TreeHead {
  /** The log's name, which no other log has. */
  readonly origin: string;
}

/** A checkpoint with the note that carries it. Its signatures have not been checked. */
export interface SignedCheckpoint extends Checkpoint {
  readonly note: Note;
}

export type SignatureVerdict =
  { readonly verdict: 'good'; readonly verifier: Verifier } | { readonly verdict: 'bad' | 'unknown_key' };

/** Other logs may add lines after these three. */
const CHECKPOINT = /^([^\n]+)\n(0|[1-9]\d{0,14})\n([A-Za-z0-9+/]{43}=)\n/;

export function formatCheckpoint({ origin, size, root }: Checkpoint): string {
  return `${origin}\n${size}\n${root.toString('base64')}\n`;
}

/** Reads the text of a note. Undefined if it is no checkpoint. */
export function parseCheckpoint(text: string): Checkpoint | undefined {
  const [, origin, size, root] = CHECKPOINT.exec(text) ?? [];
  return origin && root ? { origin, size: Number(size), root: Buffer.from(root, 'base64') } : undefined;
}

/** Reads a whole note, exactly as it was signed. Undefined if it is no note, or its text is no checkpoint. */
export function parseSignedCheckpoint(signed: string): SignedCheckpoint | undefined {
  const note = parseNote(signed);
  const checkpoint = note && parseCheckpoint(note.text);
  return checkpoint && { ...checkpoint, note };
}

/** Signatures by other keys are ignored, as those of witnesses must be. One that fails under a given key spoils the note. */
export function judgeSignatures(
  { note }: SignedCheckpoint,
  verifiers: readonly Verifier[],
): SignatureVerdict {
  const named = verifiers.filter((verifier) => note.signatures.some((line) => namesKey(line, verifier)));
  const [verifier] = named;
  if (!verifier) return { verdict: 'unknown_key' };
  return named.every((each) => isSignedBy(note, each)) ? { verdict: 'good', verifier } : { verdict: 'bad' };
}
