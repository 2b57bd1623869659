import type { Realm } from '@aviso/contracts';
import type { Feed } from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';

const LIST_FEEDS = unprepared<Feed>(
  `SELECT id::float8, position::float8, tenant_id AS "tenantId", environment FROM ledger.feeds
   WHERE tenant_id = coalesce($1, tenant_id) AND environment = coalesce($2, environment) ORDER BY tenant_id, environment`,
);

/** A deleted tenant's feeds have no tenant, and are left out: their rows and their logs are being erased. */
export function listFeedsToAudit(
  session: Session,
  { tenantId, environment }: Partial<Realm>,
): Promise<Feed[]> {
  return session.run(LIST_FEEDS, [tenantId ?? null, environment ?? null]);
}
