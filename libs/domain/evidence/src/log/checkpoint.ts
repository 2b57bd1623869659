import type { TreeHead } from './proofs';

/** What a checkpoint's note says, as c2sp.org/tlog-checkpoint defines it. */
export interface Checkpoint extends TreeHead {
  /** The log's name, which no other log has. */
  readonly origin: string;
}

/** Other logs may add lines after these three. */
const CHECKPOINT = /^([^\n]+)\n(0|[1-9]\d{0,14})\n([A-Za-z0-9+/]{43}=)\n/;

export function formatCheckpoint({ origin, size, root }: Checkpoint): string {
  return `${origin}\n${size}\n${root.toString('base64')}\n`;
}

/** Reads the text of a note. Undefined if it is no checkpoint. */
export function parseCheckpoint(text: string): Checkpoint | undefined {
  const match = CHECKPOINT.exec(text);
  if (!match) return undefined;
  return { origin: match[1], size: Number(match[2]), root: Buffer.from(match[3], 'base64') };
}
