import type { Realm } from '@aviso/contracts';
import { type Checkpoint, type Note, parseCheckpoint, parseNote } from '@aviso/evidence';
import { type Session, unprepared } from '@aviso/postgres';

/** A feed's log, as its latest checkpoint describes it. */
export interface Log extends Checkpoint {
  readonly feedId: number;
  /** The signed note, as it is published. */
  readonly checkpoint: string;
}

/** What is stored of a log is not what the sealer wrote. */
export class DamagedLog extends Error {
  constructor(feedId: number, damage: string) {
    super(`The log of feed ${feedId} is damaged: ${damage}.`);
  }
}

const READ_CHECKPOINT = unprepared<{ checkpoint: string }>(
  'SELECT checkpoint FROM ledger.logs WHERE feed_id = $1',
);

/** Undefined until the feed's first attempt is sealed. It checks no signature. */
export async function readLog(session: Session, feedId: number): Promise<Log | undefined> {
  const [row] = await session.run(READ_CHECKPOINT, [feedId]);
  return row && parseLog(feedId, row.checkpoint).log;
}

/** How the origin of a realm's log begins, in the installation whose keys have this name. */
export function originStem(keyName: string, { tenantId, environment }: Realm): string {
  return `${keyName}/${tenantId}/${environment}/`;
}

export function parseLog(feedId: number, checkpoint: string): { log: Log; note: Note } {
  const note = parseNote(checkpoint);
  const head = note && parseCheckpoint(note.text);
  if (!head) throw new DamagedLog(feedId, 'its checkpoint cannot be read');
  return { log: { ...head, feedId, checkpoint }, note };
}
