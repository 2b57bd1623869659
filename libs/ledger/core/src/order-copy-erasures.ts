import { type Session, unprepared } from '@aviso/postgres';

const ORDER_ERASURES = unprepared<{ partnerId: string }>(
  `WITH handed AS (
     DELETE FROM ledger.copy_spans WHERE origin_feed_id = ANY ($1::bigint[])
     RETURNING *, (SELECT tenant_id FROM ledger.feeds WHERE id = feed_id) AS partner_id
   ), ordered AS (
     INSERT INTO ledger.copy_erasures (feed_id, origin_tenant_id, first_position, last_position, position)
     SELECT feed_id, origin_tenant_id, first_position, last_position, last_position FROM handed WHERE partner_id IS NOT NULL
   )
   SELECT DISTINCT partner_id AS "partnerId" FROM handed WHERE partner_id IS NOT NULL`,
);

/**
 * Has the history service erase the copies that these feeds gave, and gives the partners that have them. The feeds must
 * have been detached. Intake widens a span under its origin's lock, so by then no copy can come after its span's end.
 */
export async function orderCopyErasures(session: Session, feedIds: readonly number[]): Promise<string[]> {
  return (await session.run(ORDER_ERASURES, [feedIds])).map(({ partnerId }) => partnerId);
}
