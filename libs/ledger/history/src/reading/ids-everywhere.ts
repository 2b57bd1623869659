import type { Environment } from '@aviso/contracts';
import { documentOfKey, isKeyOfSubject, toDeliveryUuid } from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';
import type { KnownId } from './known-ids';

/** A document, event or delivery, and where it is. */
export interface LocatedId extends Pick<KnownId, 'kind' | 'id'> {
  readonly tenant_id: string;
  readonly environment: Environment;
  /** For a partner's copy of a document or an event: the taxpayer that it came from. */
  readonly origin_tenant_id: string | null;
}

/**
 * Only events have an index that starts with their id. For documents and deliveries, the primary key is probed once for
 * each feed, in the key's order. An index across feeds would make every intake pay for a search that is seldom made.
 * `OFFSET 0` keeps the planner from turning the probes into a join that reads a whole table.
 */
const FEEDS = `(SELECT id, tenant_id, environment FROM ledger.feeds WHERE tenant_id IS NOT NULL AND position > 0 ORDER BY id) feed`;

const FIND_EVERYWHERE = unprepared<LocatedId>(
  `(SELECT 'subject' AS kind, subject AS id, tenant_id, environment, NULL AS origin_tenant_id FROM ${FEEDS}, LATERAL (
      SELECT subject FROM ledger.subjects WHERE feed_id = feed.id AND ${isKeyOfSubject('subject', '$1::text')} OFFSET 0
    ) document
    WHERE $2::uuid IS NULL ORDER BY subject <> $1, environment, tenant_id LIMIT $3)
   UNION ALL
   (SELECT 'event', event.id, tenant_id, environment, origin_tenant_id
    FROM ledger.events event, LATERAL (SELECT * FROM ledger.feeds WHERE id = event.feed_id OFFSET 0) feed
    WHERE event.id = $1 AND tenant_id IS NOT NULL ORDER BY origin_tenant_id IS NOT NULL, environment, tenant_id LIMIT $3)
   UNION ALL
   (SELECT 'delivery', $1, tenant_id, environment, NULL FROM ${FEEDS}, LATERAL (
      SELECT FROM ledger.deliveries WHERE feed_id = feed.id AND id = $2 OFFSET 0
    ) delivery
    WHERE $2 IS NOT NULL LIMIT 1)`,
);

/**
 * What a text is the exact id of, in any tenant and environment: up to `limit` of each kind, originals before copies and
 * live before test. A text in the form of a delivery's id is not tried as a document's. The archive is not searched.
 */
export async function findIdEverywhere(session: Session, text: string, limit: number): Promise<LocatedId[]> {
  const found = await session.run(FIND_EVERYWHERE, [text, toDeliveryUuid(text) ?? null, limit]);
  return found.map((row) => {
    if (row.kind !== 'subject') return row;
    const { subject, originTenantId } = documentOfKey(row.id);
    return { ...row, id: subject, origin_tenant_id: originTenantId };
  });
}
