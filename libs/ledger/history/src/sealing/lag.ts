import { onlyRow, type Session, unprepared } from '@aviso/postgres';
import { OLDEST_QUEUED } from './queue';

export interface SealingLag {
  /** How long the oldest attempt that is queued for a log has waited. 0 if none is. */
  readonly seconds: number;
  /** Whose attempt that is. */
  readonly tenantId: string | null;
  /** Feeds with attempts from before the upgrade that have yet to be queued. */
  readonly feedsInArrears: number;
}

const MEASURE = unprepared<SealingLag>(
  `WITH ${OLDEST_QUEUED}
   SELECT coalesce(date_part('epoch', now() - queued_at), 0) AS seconds, tenant_id AS "tenantId", "feedsInArrears"
   FROM (SELECT count(*)::float8 AS "feedsInArrears" FROM ledger.log_arrears) arrears LEFT JOIN (
     SELECT queued_at, tenant_id FROM (
       TABLE oldest_queued UNION ALL (SELECT feed_id, queued_at FROM ledger.unhashed ORDER BY queued_at LIMIT 1)
     ) waiting JOIN ledger.feeds ON id = feed_id
     WHERE tenant_id IS NOT NULL ORDER BY queued_at LIMIT 1
   ) oldest ON true`,
);

export async function measureSealingLag(session: Session): Promise<SealingLag> {
  return onlyRow(await session.run(MEASURE));
}
