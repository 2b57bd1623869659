import { groupBy } from '@aviso/batching';
import { type AttemptFacts, hashEntry, sha256, signErasureNote } from '@aviso/evidence';
import { type Session, type Transaction, unprepared } from '@aviso/postgres';
import type { LogKeys } from './keys';

const NOTES_PER_READ = 20;

/** A tenant whose copies are being erased. */
export interface DeletedOrigin {
  readonly originTenantId: string;
  readonly deletedAt: Date;
}

const ADD_NOTE = unprepared('INSERT INTO ledger.erasure_notes (feed_id, note) VALUES ($1, $2)');

const READ_NOTES = unprepared<{ id: number; note: string }>(
  `SELECT id::float8, note FROM ledger.erasure_notes WHERE feed_id = $1 AND id > $2 ORDER BY erasure_notes.id LIMIT ${NOTES_PER_READ}`,
);

/**
 * Signs that these attempts are erased, in the transaction that erases them. Their leaves stay in the log, and the audit
 * would otherwise take each for a removal.
 *
 * The hashes are worked out from the rows, and not copied from the log. A row that somebody had changed, or had made out
 * to be a deleted tenant's, thus gets a hash that no leaf has, and its leaf is still reported.
 */
export async function noteErased(
  transaction: Transaction,
  keys: LogKeys,
  feedId: number,
  erased: readonly { readonly attempt: AttemptFacts; readonly erasure: DeletedOrigin }[],
): Promise<void> {
  if (erased.length === 0) return;
  const { signer } = await keys.read(transaction);
  for (const [{ originTenantId, deletedAt }, own] of groupBy(erased, ({ erasure }) => erasure)) {
    const note = {
      tenantSha256: sha256(originTenantId).toString('hex'),
      deletedAt: deletedAt.toISOString(),
      attempts: own.map(({ attempt }) => ({ ...attempt, hash: hashEntry(attempt) })),
    };
    await transaction.run(ADD_NOTE, [feedId, signErasureNote(note, signer)]);
  }
}

/** A feed's notes as they are stored, the oldest first. It checks no signature. */
export async function* readErasureNotes(
  session: Session,
  feedId: number,
): AsyncGenerator<{ id: number; note: string }> {
  for (let after: number | undefined = 0; after !== undefined;) {
    const values: unknown[] = [feedId, after];
    const notes = await session.run(READ_NOTES, values);
    yield* notes;
    after = notes[NOTES_PER_READ - 1]?.id;
  }
}
