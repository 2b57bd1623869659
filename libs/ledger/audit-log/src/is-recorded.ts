import { type Session, unprepared } from '@aviso/postgres';
import { auditEntriesJson } from './add-entries';
import type { NewAuditEntry } from './entry';

const SAME_COLUMNS = [
  'tenant_id',
  'environment',
  'details',
  'actor_kind',
  'actor_id',
  'actor_name',
  'actor_role',
  'link_user',
];
const columnsOf = (row: string): string => SAME_COLUMNS.map((column) => `${row}.${column}`).join(', ');

const FIND_EQUAL = unprepared(
  `SELECT FROM audit.entries stored, json_populate_recordset(NULL::audit.entries, $1) given
   WHERE stored.action = $2 AND (stored.target = $3 OR $3 IS NULL AND stored.target IS NULL) AND stored.occurred_at >= $4
     AND (${columnsOf('stored')}) IS NOT DISTINCT FROM (${columnsOf('given')})
   LIMIT 1`,
);

/** Whether the log has an entry from this time or later that says all the same. */
export async function isRecordedSince(
  session: Session,
  entry: NewAuditEntry,
  sinceMs: number,
): Promise<boolean> {
  const values = [auditEntriesJson([entry]), entry.action, entry.target ?? null, new Date(sinceMs)];
  return (await session.run(FIND_EQUAL, values)).length > 0;
}
