import { groupBy } from '@aviso/batching';
import { OPERATIONS_TENANT } from '@aviso/contracts';
import type { Session } from '@aviso/postgres';
import type { Catalogue } from '../catalogue/catalogue';
import type { VettedRow } from './vetted-row';

/** Gives planned rows the catalogue's warnings of their new patterns and filters. Most rows are alike, and are asked about once. */
export async function addWarnings(
  session: Session,
  catalogue: Catalogue,
  rows: readonly VettedRow[],
): Promise<void> {
  const affected = rows.filter(
    ({ plan }) =>
      plan.outcome === 'created' || plan.changed?.some((name) => name === 'events' || name === 'filter'),
  );
  const alike = groupBy(affected, ({ fields }) =>
    JSON.stringify([fields.tenant_id === OPERATIONS_TENANT, fields.events, fields.filter]),
  );
  for (const same of alike.values()) {
    const { tenant_id: tenantId = '', environment = 'live', events, filter } = same[0].fields;
    const matching = { events: events ?? [], filter: filter ?? null };
    const warnings = await catalogue.warnAbout(session, { tenantId, environment }, matching, matching);
    for (const row of same) for (const { message } of warnings ?? []) row.warnings.add(message);
  }
}
