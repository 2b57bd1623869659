import { isDeepStrictEqual } from 'node:util';
import { demandOffered } from '@aviso/endpoints';
import type { Profiles } from '@aviso/profiles';
import { demandLinkable } from '../tenant-settings/link-partner';
import type { PatchTenant, TenantView } from '../tenant-settings/shapes';
import { givenIn, saveTenant, TENANT_DEFAULTS } from '../tenant-settings/stored-tenant';
import { pick } from './merge';
import type { Row } from './row';
import type { ImportedTenant } from './shapes';
import type { TenantImport } from './tenant-import';

/** Plans a tenant's own row, and gives the settings that the tenant will have. */
export async function planTenant(
  within: TenantImport,
  profiles: Profiles,
  row: Row<ImportedTenant>,
  id: string,
  stored: TenantView | undefined,
): Promise<TenantView> {
  const merge = within.merge(row, 'tenant', 'tenant_id');
  const { tenant_id, legal_hold, ...others } = merge.wanted;
  // A hold is lifted only by false, and never by a blank.
  const wanted = givenIn({ ...others, legal_hold: legal_hold ?? undefined } as PatchTenant);
  const before = stored ?? { id, ...TENANT_DEFAULTS };
  // A link would bring an erased partner back, and the next import would then restore its keys and endpoints too.
  if (wanted.partner_id && !within.overwrites && within.existing.isErased(wanted.partner_id)) {
    row.warnings.add(`is not linked to ${wanted.partner_id}, which was erased in Aviso`);
    // The link that it had is not what the row asks for either, so that one ends.
    wanted.partner_id = null;
  }
  const settled = merge.settle(
    Object.keys(wanted).filter(
      (name) => !isDeepStrictEqual(Reflect.get(wanted, name), Reflect.get(before, name)),
    ),
  );
  const changes = pick(wanted, settled.changed);
  const { default_profile, partner_id } = changes;
  if (default_profile) row.check(() => demandOffered(profiles, default_profile, 'default_profile'));
  if (partner_id)
    await demandLinkable(within.session, id, partner_id).catch((error) => row.addRefusal(error));

  // A partner has been given the defaults already if one of its taxpayers was imported before it.
  const isNew = !merge.wasImported && isDeepStrictEqual(before, { id, ...TENANT_DEFAULTS });
  row.plan = {
    ...(isNew ? { outcome: 'created' } : settled),
    write:
      isNew || settled.changed.length > 0
        ? (unit) => saveTenant(unit, within.caller, id, changes)
        : undefined,
  };
  return { ...before, ...changes };
}
