import { type Session, unprepared } from '@aviso/postgres';

/** One of a subject's events, without its data. */
export interface Milestone {
  readonly position: number;
  readonly id: string;
  readonly type: string;
  readonly occurred_at: Date;
  readonly deliver: boolean;
}

const LIST_MILESTONES = unprepared<Milestone>(
  `WITH own AS MATERIALIZED (
     SELECT position::float8, id, type, occurred_at, kind = 'published' AS deliver FROM ledger.events
     WHERE subject = $2 AND feed_id = $1
   )
   SELECT * FROM own WHERE position < $3 ORDER BY position DESC LIMIT $4`,
);

/** A subject's events before the position `before`, the last accepted first. */
export function listMilestones(
  session: Session,
  feedId: number,
  { subject, before }: { subject: string; before: number },
  limit: number,
): Promise<Milestone[]> {
  return session.run(LIST_MILESTONES, [feedId, subject, before, limit]);
}
