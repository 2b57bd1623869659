import { findMatching, foldText, nameMatcher } from '@aviso/contracts';
import { findTenantsWithEvents } from '@aviso/ledger-port';
import { type Session, unprepared } from '@aviso/postgres';
import type { TenantView } from './shapes';

interface Named {
  readonly id: string;
  readonly name: string;
}

const READ_NAMES = unprepared<Named>(
  `SELECT id, name FROM subscriptions.tenants WHERE id > $1 AND name <> '' ORDER BY id LIMIT $2`,
);

const matching = (table: string, id: string): string =>
  `(SELECT DISTINCT ${id} AS id FROM subscriptions.${table} WHERE ${id} > $1 AND strpos(lower(${id}), $2) > 0 ORDER BY 1 LIMIT $3)`;

/** The tenants in `$4`, and those after id `$1` that have an endpoint, a key or settings and whose id holds `$2`. */
const LIST = unprepared<TenantView>(
  `SELECT id, name, default_profile, coalesce(contacts, '{}') AS contacts, locale, time_zone,
          retention_days, archive_years, partner_id, legal_hold IS TRUE AS legal_hold FROM (
     ${matching('endpoints', 'tenant_id')} UNION ${matching('keys', 'tenant_id')} UNION ${matching('tenants', 'id')}
     UNION SELECT unnest($4::text[])
   ) known LEFT JOIN subscriptions.tenants USING (id)
   ORDER BY id LIMIT $3`,
);

/** The tenants after `afterId` whose id or name matches. Nobody creates a tenant: it exists once it has anything stored. */
export async function listTenants(
  session: Session,
  afterId: string,
  search: string,
  limit: number,
): Promise<TenantView[]> {
  const partOfId = foldText(search).trim();
  const matches = nameMatcher(search);
  const named = partOfId
    ? await findMatching<Named>(
        (last, count) => session.run(READ_NAMES, [last?.id ?? afterId, count]),
        ({ name }) => matches(name),
        limit,
      )
    : [];
  const withEvents = await findTenantsWithEvents(session, afterId, partOfId, limit);
  return session.run(LIST, [afterId, partOfId, limit, [...named.map(({ id }) => id), ...withEvents]]);
}
