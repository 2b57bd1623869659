import { type Session, unprepared } from '@aviso/postgres';
import type { PositionFinding } from './findings';

const FIND_MISPLACED = unprepared<{ id: string; position: string }>(
  `(SELECT id, position::text FROM ledger.events WHERE feed_id = $1 AND position < 1 ORDER BY events.position LIMIT 100)
   UNION ALL
   (SELECT id, position::text FROM ledger.events WHERE feed_id = $1 AND position > ${Number.MAX_SAFE_INTEGER}
    ORDER BY events.position LIMIT 100)`,
);

/** History is read by position, so the audit would never reach the attempts of these events. The API could still show them. */
export async function findMisplacedEvents(session: Session, feedId: number): Promise<PositionFinding[]> {
  return (await session.run(FIND_MISPLACED, [feedId])).map(({ id, position }) => ({
    problem: 'position',
    detail: `Event ${JSON.stringify(id)} is at position ${position}, which Aviso never gives.`,
  }));
}
