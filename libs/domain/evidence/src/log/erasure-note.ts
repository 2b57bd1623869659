import { type NoteSigner, signNote } from './note';

/** An attempt whose row has been erased, with what is needed to find its leaf and to know it again. */
export interface ErasedAttempt {
  readonly deliveryId: string;
  readonly number: number;
  readonly startedAtMs: number;
  /** The hash of its entry, as its row gave it just before it was erased. */
  readonly hash: Buffer;
}

/** What Aviso signs when it erases some of a deleted tenant's copies from its partner's history. */
export interface ErasureNote {
  /** The SHA-256 of the deleted tenant's id, in hex. */
  readonly tenantSha256: string;
  /** When that tenant was deleted, in RFC 3339. */
  readonly deletedAt: string;
  readonly attempts: readonly ErasedAttempt[];
}

/** The same key signs checkpoints. Their first line is a log's name, which has no space, so neither passes for the other. */
const TITLE = 'aviso erasure v1';

export function signErasureNote(
  { tenantSha256, deletedAt, attempts }: ErasureNote,
  signer: NoteSigner,
): string {
  const lines = attempts.map(
    ({ deliveryId, number, startedAtMs, hash }) =>
      `${deliveryId} ${number} ${startedAtMs} ${hash.toString('base64')}`,
  );
  return signNote(`${[TITLE, `${tenantSha256} ${deletedAt}`, ...lines].join('\n')}\n`, [signer]);
}

/** Reads the text of a note whose signature has been checked. Undefined if the note is of another kind. */
export function parseErasureNote(text: string): ErasureNote | undefined {
  const [title, head = '', ...lines] = text.trimEnd().split('\n');
  if (title !== TITLE) return undefined;
  const [tenantSha256 = '', deletedAt = ''] = head.split(' ');
  const attempts = lines.map((line): ErasedAttempt => {
    const [deliveryId = '', number, startedAtMs, hash = ''] = line.split(' ');
    return {
      deliveryId,
      number: Number(number),
      startedAtMs: Number(startedAtMs),
      hash: Buffer.from(hash, 'base64'),
    };
  });
  return { tenantSha256, deletedAt, attempts };
}
