import type { Environment } from '@aviso/contracts';
import { TENANT_NAMES } from '@aviso/directory';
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
const FIND_EVERYWHERE = unprepared<LocatedId>(
  `WITH feed AS MATERIALIZED (
     SELECT id, tenant_id, environment FROM ledger.feeds WHERE tenant_id IS NOT NULL AND position > 0 ORDER BY id
   )
   SELECT 'subject' AS kind, subject AS id, tenant_id, environment, NULL AS origin_tenant_id
   FROM unnest($1::text[]) given (text), LATERAL (
     SELECT subject, tenant_id, environment FROM feed, LATERAL (
       SELECT subject FROM ledger.subjects WHERE feed_id = feed.id AND ${isKeyOfSubject('subject', 'given.text')} OFFSET 0
     ) document OFFSET 0
   ) found
   UNION ALL
   SELECT 'event', event.id, tenant_id, environment, origin_tenant_id
   FROM ledger.events event, LATERAL (SELECT * FROM ledger.feeds WHERE id = event.feed_id OFFSET 0) own
   WHERE event.id = ANY ($1) AND tenant_id IS NOT NULL
   UNION ALL
   SELECT 'delivery', given.text, tenant_id, environment, NULL
   FROM unnest($1, $2::uuid[]) given (text, uuid), LATERAL (
     SELECT tenant_id, environment FROM feed, LATERAL (
       SELECT FROM ledger.deliveries WHERE feed_id = feed.id AND id = given.uuid OFFSET 0
     ) delivery LIMIT 1
   ) found
   WHERE given.uuid IS NOT NULL`,
);

/** Reading a feed can make its row, so only a feed that has had an event shows that its tenant exists. */
const READ_TENANTS = unprepared<{ id: string; name: string | null }>(
  `SELECT id, name FROM ${TENANT_NAMES}
   FULL JOIN (SELECT DISTINCT tenant_id AS id FROM ledger.feeds WHERE tenant_id IS NOT NULL AND position > 0) fed USING (id)`,
);

/** What each text is the exact id of, in any tenant and environment, in no order. The archive is not searched. */
export async function findIdsEverywhere(session: Session, texts: readonly string[]): Promise<LocatedId[]> {
  const found = await session.run(FIND_EVERYWHERE, [
    texts,
    texts.map((text) => toDeliveryUuid(text) ?? null),
  ]);
  return found.map((row) => {
    if (row.kind !== 'subject') return row;
    const { subject, originTenantId } = documentOfKey(row.id);
    return { ...row, id: subject, origin_tenant_id: originTenantId };
  });
}

/** The name of every tenant, by its id. */
export async function readTenantNames(session: Session): Promise<Map<string, string | null>> {
  return new Map((await session.run(READ_TENANTS, [])).map(({ id, name }) => [id, name]));
}
