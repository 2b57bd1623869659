import { audit, type Caller } from '@aviso/access';
import { localeNamed, tidyContacts, tidyTimeZone } from '@aviso/contracts';
import { lockAccess } from '@aviso/directory';
import { type Session, statement } from '@aviso/postgres';
import { linkPartner } from './link-partner';
import type { PatchTenant, TenantView } from './shapes';
import { tenantEdits } from './tenant-deed';

export const TENANT_DEFAULTS: Omit<TenantView, 'id'> = {
  name: null,
  default_profile: null,
  contacts: [],
  locale: null,
  time_zone: null,
  retention_days: null,
  archive_years: null,
  legal_hold: false,
  partner_id: null,
};

const READ_TENANTS = statement<TenantView>(
  'read-tenant-settings',
  `SELECT id, ${Object.keys(TENANT_DEFAULTS).join(', ')} FROM subscriptions.tenants WHERE id = ANY ($1::text[])`,
);

/** The partner that was read may be erased meanwhile, so it is not written back. */
const WRITTEN = Object.keys(TENANT_DEFAULTS).filter((name) => name !== 'partner_id') as (keyof TenantView)[];

const WRITE_TENANT = statement(
  'write-tenant',
  `INSERT INTO subscriptions.tenants (id, ${WRITTEN.join(', ')})
   VALUES ($1, ${WRITTEN.map((_name, at) => `$${at + 2}`).join(', ')})
   ON CONFLICT (id) DO UPDATE SET ${WRITTEN.map((name) => `${name} = excluded.${name}`).join(', ')}`,
);

/** Gives nothing for a tenant that has never been given settings. */
export async function findTenant(session: Session, id: string): Promise<TenantView | undefined> {
  return (await findTenants(session, [id]))[0];
}

export function findTenants(session: Session, ids: readonly string[]): Promise<TenantView[]> {
  return session.run(READ_TENANTS, [ids]);
}

/** The lock orders this with an erasure, which could otherwise commit after a hold had been confirmed. */
export async function saveTenant(
  transaction: Session,
  caller: Caller,
  id: string,
  changes: Partial<TenantView>,
): Promise<TenantView> {
  const formerLink = changes.partner_id !== undefined && {
    partner_id: await linkPartner(transaction, id, changes.partner_id),
  };
  await lockAccess(transaction, id);
  const stored = await findTenant(transaction, id);
  const before = { id, ...TENANT_DEFAULTS, ...stored, ...formerLink };
  const tenant = { ...before, ...changes };
  await transaction.run(WRITE_TENANT, [id, ...WRITTEN.map((name) => tenant[name])]);
  await audit(transaction, caller, ...tenantEdits(before, tenant, !stored));
  return tenant;
}

/** The fields that a request gives, as they are stored. */
export function givenIn({ contacts, locale, time_zone, ...others }: PatchTenant): Partial<TenantView> {
  const tidied = {
    ...others,
    contacts: contacts === undefined ? undefined : tidyContacts(contacts ?? []),
    locale: locale && localeNamed(locale),
    time_zone: time_zone && tidyTimeZone(time_zone),
  };
  return Object.fromEntries(Object.entries(tidied).filter(([, value]) => value !== undefined));
}
