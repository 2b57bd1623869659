import { type Caller, holdStaffStanding } from '@aviso/access';
import { TENANT_ID } from '@aviso/contracts';
import { lockTenants } from '@aviso/directory';
import { demandOffered } from '@aviso/endpoints';
import { Database } from '@aviso/postgres';
import { Profiles } from '@aviso/profiles';
import { pageSize, readCursor, toPage } from '@aviso/rest';
import { Injectable } from '@nestjs/common';
import { listTenants } from './list-tenants';
import type { PatchTenant, PutTenant, TenantPage, TenantsQuery, TenantView } from './shapes';
import { findTenant, givenIn, saveTenant, TENANT_DEFAULTS } from './stored-tenant';
import { demandTenantId } from './tenant-id';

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
    return (await findTenant(this.database, id)) ?? { id, ...TENANT_DEFAULTS };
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

  async patch(caller: Caller, id: string, request: PatchTenant): Promise<TenantView> {
    demandTenantId(id);
    // Settings that were read can be written back as they are, even if their profile is no longer on offer.
    if (request.default_profile && request.default_profile !== (await this.get(id)).default_profile)
      demandOffered(this.profiles, request.default_profile, 'default_profile');
    return this.database.unitOfWork(async (unit) => {
      const changes = givenIn(request);
      await lockTenants(unit, [id], changes.partner_id ? [changes.partner_id] : []);
      await holdStaffStanding(unit, caller);
      return saveTenant(unit, caller, id, changes);
    });
  }
}
