import { shareAccess, TENANTS } from '@aviso/directory';
import { type Transaction, unprepared } from '@aviso/postgres';

/** What a tenant's settings say about its history. */
export interface Policy {
  /** Null if the tenant has no retention of its own. */
  readonly ownCutoff: Date | null;
  /** Segments whose history is all from before this time have expired. Null if the tenant has no `archive_years`. */
  readonly archiveCutoff: Date | null;
}

const FIND_TENANT = unprepared<{ tenantId: string }>(
  'SELECT tenant_id AS "tenantId" FROM ledger.feeds WHERE id = $1 AND tenant_id IS NOT NULL',
);

/** The setting tells the trigger `keep_history` that this transaction has looked at the hold and the archive itself. */
const READ_POLICY = unprepared<Policy>(
  `SELECT now() - make_interval(days => retention_days) AS "ownCutoff",
          now() - make_interval(years => archive_years) AS "archiveCutoff",
          set_config('aviso.heeds_holds', 'on', true)
   FROM ledger.feeds LEFT JOIN ${TENANTS} tenant ON tenant.id = tenant_id
   WHERE feeds.id = $1 AND tenant_id IS NOT NULL AND legal_hold IS NOT TRUE`,
);

/**
 * Reads the policy of a feed's tenant, and keeps it from changing until the transaction ends. Once the request that sets
 * a hold has been answered, nothing more is removed. Undefined means that nothing may be: the tenant is under a hold, or
 * has been deleted and is left to the erasure.
 */
export async function lockPolicy(transaction: Transaction, feedId: number): Promise<Policy | undefined> {
  const [feed] = await transaction.run(FIND_TENANT, [feedId]);
  if (!feed) return undefined;
  await shareAccess(transaction, feed.tenantId);
  return (await transaction.run(READ_POLICY, [feedId]))[0];
}
