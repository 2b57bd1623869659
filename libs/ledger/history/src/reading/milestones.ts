import type { DocumentName } from '@aviso/ledger-core';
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
     WHERE subject = $2 AND feed_id = $1 AND origin_tenant_id IS NOT DISTINCT FROM $5
   )
   SELECT * FROM own WHERE position < $3 ORDER BY position DESC LIMIT $4`,
);

/** A document's events before the position `before`, the last accepted first. */
export function listMilestones(
  session: Session,
  feedId: number,
  { subject, originTenantId, before }: DocumentName & { before: number },
  limit: number,
): Promise<Milestone[]> {
  return session.run(LIST_MILESTONES, [feedId, subject, before, limit, originTenantId]);
}
