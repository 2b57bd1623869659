import { TENANTS } from '@aviso/directory';
import { type Session, unprepared } from '@aviso/postgres';
import { mayBeTried, type Task } from '../setbacks';

/**
 * The erasure of a deleted tenant's copies from one feed of a partner. No index finds them, so each stage searches a
 * little in every step, and keeps its place. Erasures of one feed that are at the same stage share the search.
 */
export interface CopyErasure {
  readonly id: number;
  readonly originTenantId: string;
  readonly deletedAt: Date;
  readonly firstPosition: number;
  readonly lastPosition: number;
  readonly stage: 'events' | 'documents' | 'segments';
  /** The events or segments after this position are done. */
  readonly position: number;
  /** The documents up to this key are done. */
  readonly document: string;
}

/** Each has a chore of its own, so that a store that hangs does not hold up what needs only PostgreSQL. */
export type Whereabouts = 'ledger' | 'archive';

/** It takes the feed whose turn it is, and sends it to the back. A partner under a hold waits until that is lifted. */
const TAKE_TURN = unprepared<{ feedId: number }>(
  `WITH due AS (
     SELECT feed_id FROM ledger.copy_erasures JOIN ledger.feeds ON feeds.id = feed_id
     LEFT JOIN ${TENANTS} tenant ON tenant.id = tenant_id
     WHERE (stage = 'segments') = ($1 = 'archive') AND tenant_id IS NOT NULL AND legal_hold IS NOT TRUE
       AND ${mayBeTried('erasure', `(feeds.id || '/' || $1)`)}
     ORDER BY stepped_at LIMIT 1
   ), turned AS (
     UPDATE ledger.copy_erasures SET stepped_at = clock_timestamp() WHERE ctid = ANY (ARRAY(
       SELECT ctid FROM ledger.copy_erasures
       WHERE feed_id = (SELECT feed_id FROM due) AND (stage = 'segments') = ($1 = 'archive') FOR UPDATE SKIP LOCKED
     ))
   )
   SELECT feed_id::float8 AS "feedId" FROM due`,
);

const READ_ERASURES = unprepared<CopyErasure>(
  `SELECT id::float8, origin_tenant_id AS "originTenantId", deleted_at AS "deletedAt", stage, position::float8, document,
          first_position::float8 AS "firstPosition", last_position::float8 AS "lastPosition"
   FROM ledger.copy_erasures WHERE feed_id = $1 ORDER BY id`,
);

/** The next piece of work, or undefined if no feed has any that may be tried now. */
export async function takeErasureTurn(session: Session, where: Whereabouts): Promise<Task | undefined> {
  const [due] = await session.run(TAKE_TURN, [where]);
  return due && { work: 'erasure', target: `${due.feedId}/${where}`, feedId: due.feedId };
}

export function readCopyErasures(session: Session, feedId: number): Promise<CopyErasure[]> {
  return session.run(READ_ERASURES, [feedId]);
}

/** The erasure that an event is due to, if any. */
export function erasureOf(
  erasures: readonly CopyErasure[],
  { originTenantId, position }: { originTenantId: string | null; position: number },
): CopyErasure | undefined {
  return erasures.find((each) => each.originTenantId === originTenantId && position <= each.lastPosition);
}
