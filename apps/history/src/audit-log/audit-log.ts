import { PANEL_PREFIX } from '@aviso/access';
import {
  type AuditFilter,
  readAuditEntries,
  readCompleteUntil,
  type StoredAuditEntry,
} from '@aviso/audit-log';
import type { Realm } from '@aviso/contracts';
import { readErasures } from '@aviso/directory';
import { Database } from '@aviso/postgres';
import { mapPage, pageSize, queryTimeMs, readCursor, toPage } from '@aviso/rest';
import { Injectable } from '@nestjs/common';
import type { AuditEntryView, AuditPage, AuditQuery } from './shapes';

/** The time and the id of a page's last entry. */
const CURSOR = /^\d{1,14} [0-9a-f]{32}$/;

@Injectable()
export class AuditLog {
  constructor(private readonly database: Database) {}

  /** Reads the part of one realm or, given none, the whole log. */
  async page(realm: Realm | undefined, query: AuditQuery): Promise<AuditPage> {
    const size = pageSize(query);
    const asked = filterOf(query);
    const complete_until = await readCompleteUntil(this.database.planned);
    const filter = realm ? await this.within(realm, asked) : asked;
    const entries = filter ? await readAuditEntries(this.database.planned, filter, size + 1) : [];
    const page = toPage(entries, size, (entry) => `${entry.occurredAt.getTime()} ${hexOf(entry)}`);
    return { ...mapPage(page, present), complete_until };
  }

  /**
   * Narrows a filter to a realm's part, or gives undefined if it names another realm. That part starts after the tenant's
   * last erasure, because the id may have been another company's until then.
   */
  private async within(realm: Realm, filter: AuditFilter): Promise<AuditFilter | undefined> {
    const { tenantId = realm.tenantId, environment = realm.environment, sinceMs = 0 } = filter;
    if (tenantId !== realm.tenantId || environment !== realm.environment) return undefined;
    const [erasure] = await readErasures(this.database, [tenantId]);
    const startMs = erasure ? erasure.erasedAt.getTime() + 1 : 0;
    return { ...filter, tenantId, environment, sinceMs: Math.max(sinceMs, startMs) };
  }
}

function filterOf(query: AuditQuery): AuditFilter {
  const [timeMs, id] = readCursor(query, CURSOR)?.split(' ') ?? [];
  return {
    // An endpoint's changes name a panel link by its maker's id after this prefix, and that may be pasted here.
    actor: query.actor?.trim().replace(new RegExp(`^${PANEL_PREFIX}`), ''),
    action: query.action,
    tenantId: query.tenant_id,
    environment: query.environment,
    target: query.target,
    sinceMs: queryTimeMs(query.since),
    untilMs: queryTimeMs(query.until),
    before: id === undefined ? undefined : { occurredAt: new Date(Number(timeMs)), id },
  };
}

const hexOf = ({ id }: StoredAuditEntry): string => id.replaceAll('-', '');

function present(entry: StoredAuditEntry): AuditEntryView {
  const { kind, id, name, role, user } = entry.actor;
  return {
    id: `aud_${hexOf(entry)}`,
    occurred_at: entry.occurredAt,
    actor: user ?? name ?? id,
    actor_id: id,
    actor_kind: kind,
    actor_role: role,
    made_by: kind === 'panel_link' ? (name ?? id) : null,
    action: entry.action,
    tenant_id: entry.tenantId,
    environment: entry.environment,
    target: entry.target,
    details: entry.details,
  };
}
