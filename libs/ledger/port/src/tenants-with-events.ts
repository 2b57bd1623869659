import { type Session, unprepared } from '@aviso/postgres';

/** Reading a feed can make its row, so only a feed that has had an event shows that its tenant exists. */
const FIND = unprepared<{ id: string }>(
  `SELECT DISTINCT tenant_id AS id FROM ledger.feeds
   WHERE tenant_id > $1 AND position > 0 AND strpos(lower(tenant_id), $2) > 0 ORDER BY 1 LIMIT $3`,
);

/** The first tenants after `afterId` that have had an event, and whose id in lower case holds `text`. */
export async function findTenantsWithEvents(
  session: Session,
  afterId: string,
  text: string,
  limit: number,
): Promise<string[]> {
  return (await session.run(FIND, [afterId, text, limit])).map(({ id }) => id);
}
