import type { Environment } from '@aviso/contracts';
import { type Session, unprepared } from '@aviso/postgres';
import type { AuditAction } from './actions';
import { foldName } from './add-entries';
import type { AuditActor, AuditDetails } from './entry';

export interface StoredAuditEntry {
  /** A UUID. Entries are ordered by their time, and then by this. */
  readonly id: string;
  readonly occurredAt: Date;
  readonly actor: Required<AuditActor>;
  readonly action: AuditAction;
  readonly tenantId: string | null;
  readonly environment: Environment | null;
  readonly target: string | null;
  readonly details: AuditDetails;
}

export interface AuditFilter {
  /** An actor's id or name, or a panel link's user. What a link did is also found by its maker. */
  readonly actor?: string;
  readonly action?: string;
  readonly tenantId?: string;
  readonly environment?: Environment;
  readonly target?: string;
  readonly sinceMs?: number;
  readonly untilMs?: number;
  /** Only entries that are older than this one. */
  readonly before?: Pick<StoredAuditEntry, 'occurredAt' | 'id'>;
}

/** A column, and the value that it must have. */
type Match = readonly [column: string, value: string | undefined];

const NEWEST_FIRST = 'occurred_at DESC, id DESC';
const ENTRY = `
  id, occurred_at AS "occurredAt", action, tenant_id AS "tenantId", environment, target, details,
  json_build_object('kind', actor_kind, 'id', actor_id, 'name', actor_name, 'role', actor_role, 'user', link_user) AS actor`;

/** The newest entries that pass the filter. */
export function readAuditEntries(
  session: Session,
  filter: AuditFilter,
  limit: number,
): Promise<StoredAuditEntry[]> {
  const values: unknown[] = [];
  const bind = (value: unknown): string => `$${values.push(value)}`;
  const { sinceMs, untilMs, before, environment } = filter;
  const conditions = [
    sinceMs !== undefined && `occurred_at >= ${bind(new Date(sinceMs))}`,
    untilMs !== undefined && `occurred_at < ${bind(new Date(untilMs))}`,
    before && `(occurred_at, id) < (${bind(before.occurredAt)}, ${bind(before.id)})`,
    environment && `environment = ${bind(environment)}`,
  ];

  /**
   * Walks the index of the first column that has a value. With a plain `=`, the planner could walk the whole log by time
   * instead, and would for a value that is common but old, such as the actor of an import. It does not know that an array
   * of one holds one value, so only that column's index gives this order.
   */
  function walk(matches: readonly Match[]): string {
    const [first, ...others] = matches.filter(([, value]) => value !== undefined);
    const where = [
      first && `${first[0]} = ANY (${bind([first[1]])})`,
      ...others.map(([column, value]) => `${column} = ${bind(value)}`),
      ...conditions,
    ].filter(Boolean);
    const order = first ? `${first[0]} DESC, ${NEWEST_FIRST}` : NEWEST_FIRST;
    return `(SELECT * FROM audit.entries WHERE ${where.join(' AND ') || 'true'} ORDER BY ${order} LIMIT ${bind(limit)})`;
  }

  // The columns are listed from the one that usually leaves the fewest entries.
  const walks = actorMatches(filter.actor).map((actor) =>
    walk([['target', filter.target], ['tenant_id', filter.tenantId], actor, ['action', filter.action]]),
  );
  const sql = `SELECT ${ENTRY} FROM (${walks.join(' UNION ')}) entry ORDER BY ${NEWEST_FIRST} LIMIT ${bind(limit)}`;
  return session.run(unprepared<StoredAuditEntry>(sql), values);
}

/** An entry passes if it has any one of these. */
function actorMatches(actor: string | undefined): Match[] {
  if (actor === undefined) return [['actor_id', undefined]];
  return [
    ['actor_id', actor],
    ['folded_name', foldName(actor)],
    ['folded_user', foldName(actor)],
  ];
}
