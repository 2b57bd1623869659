import { whole } from '../reporting/figures';
import type { Rig } from '../rig';

export type TableBytes = Readonly<Record<string, number>>;

/**
 * The bytes of each of the ledger's tables, and all that PostgreSQL has written to its write-ahead log. `queue` and
 * `unsealed` are left out, because they hold only work that is still to be done.
 */
export async function sizesOf({ database }: Rig): Promise<{ tables: TableBytes; logBytes: number }> {
  const [sizes] = await database.orm.query(
    `SELECT json_object_agg(relname, pg_total_relation_size(oid) ORDER BY relname) AS tables,
            (pg_current_wal_lsn() - '0/0')::float8 AS "logBytes"
     FROM pg_class
     WHERE relnamespace = 'ledger'::regnamespace AND relkind = 'r' AND relname NOT IN ('queue', 'unsealed')`,
  );
  return sizes;
}

export function growthOf(before: TableBytes, after: TableBytes): TableBytes {
  return Object.fromEntries(
    Object.entries(after).map(([table, bytes]) => [table, bytes - (before[table] ?? 0)]),
  );
}

/** The bytes that each delivery takes in all the tables together, and in words those of each table that has any. */
export function perDelivery(tables: TableBytes, deliveries: number): { bytes: number; parts: string } {
  const shares = Object.entries(tables).map(([table, bytes]) => ({ table, each: bytes / deliveries }));
  return {
    bytes: shares.reduce((sum, { each }) => sum + each, 0),
    parts: shares
      .flatMap(({ table, each }) => (Math.abs(each) >= 1 ? `${table} ${whole(each)}` : []))
      .join(', '),
  };
}
