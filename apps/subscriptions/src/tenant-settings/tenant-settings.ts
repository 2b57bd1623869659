import { audit, type Caller } from '@aviso/access';
import { localeNamed, TENANT_ID, tidyContacts, tidyTimeZone } from '@aviso/contracts';
import { lockAccess } from '@aviso/directory';
import { demandOffered } from '@aviso/endpoints';
import { Database } from '@aviso/postgres';
import { Profiles } from '@aviso/profiles';
import { pageSize, readCursor, toPage } from '@aviso/rest';
import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { linkPartner } from './link-partner';
import { listTenants } from './list-tenants';
import type { PatchTenant, PutTenant, TenantPage, TenantsQuery, TenantView } from './shapes';
import { tenantEdits } from './tenant-deed';
import { demandTenantId } from './tenant-id';
import { TenantRow } from './tenant.entity';

const DEFAULTS: Omit<TenantView, 'id'> = {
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

/** Reads and writes what the admin has said about each tenant. */
@Injectable()
export class TenantSettings {
  constructor(
    private readonly database: Database,
    private readonly profiles: Profiles,
  ) {}

  async page(query: TenantsQuery): Promise<TenantPage> {
    const size = pageSize(query);
    const afterId = readCursor(query, TENANT_ID) ?? '';
    const tenants = await listTenants(this.database.planned, afterId, query.search ?? '', size + 1);
    return toPage(tenants, size, ({ id }) => id);
  }

  async get(id: string): Promise<TenantView> {
    demandTenantId(id);
    return readTenant(this.database.orm.manager, id);
  }

  /** Programs that were written before there were archives and holds leave them out, and must not end either by that. */
  put(caller: Caller, id: string, request: PutTenant): Promise<TenantView> {
    return this.patch(caller, id, {
      name: null,
      default_profile: null,
      retention_days: null,
      ...givenIn(request),
    });
  }

  /** The lock orders this with an erasure, which could otherwise commit after a hold had been confirmed. */
  async patch(caller: Caller, id: string, request: PatchTenant): Promise<TenantView> {
    demandTenantId(id);
    // Settings that were read can be written back as they are, even if their profile is no longer on offer.
    if (request.default_profile && request.default_profile !== (await this.get(id)).default_profile)
      demandOffered(this.profiles, request.default_profile, 'default_profile');
    return this.database.unitOfWork(async (unit) => {
      const formerLink = request.partner_id !== undefined && {
        partner_id: await linkPartner(unit, id, request.partner_id),
      };
      await lockAccess(unit, id);
      const before = { ...(await readTenant(unit.manager, id)), ...formerLink };
      const isNew = !(await unit.manager.existsBy(TenantRow, { id }));
      const tenant = { ...before, ...givenIn(request) };
      // The partner that was read may be erased meanwhile, so it is not written back.
      await unit.manager.upsert(TenantRow, { ...tenant, partner_id: undefined }, ['id']);
      await audit(unit, caller, ...tenantEdits(before, tenant, isNew));
      return tenant;
    });
  }
}

async function readTenant(manager: EntityManager, id: string): Promise<TenantView> {
  return (await manager.findOneBy(TenantRow, { id })) ?? { id, ...DEFAULTS };
}

/** The fields that a request gives, as they are stored. */
function givenIn({ contacts, locale, time_zone, ...others }: PatchTenant): Partial<TenantView> {
  const tidied = {
    ...others,
    contacts: contacts === undefined ? undefined : tidyContacts(contacts ?? []),
    locale: locale && localeNamed(locale),
    time_zone: time_zone && tidyTimeZone(time_zone),
  };
  return Object.fromEntries(Object.entries(tidied).filter(([, value]) => value !== undefined));
}
