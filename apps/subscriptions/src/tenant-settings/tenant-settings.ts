import { TENANT_ID } from '@aviso/contracts';
import { profileNamed } from '@aviso/endpoints';
import { Database } from '@aviso/postgres';
import { Profiles } from '@aviso/profiles';
import { pageSize, readCursor, toPage } from '@aviso/rest';
import { Injectable } from '@nestjs/common';
import { listTenants } from './list-tenants';
import type { PutTenant, TenantPage, TenantsQuery, TenantView } from './shapes';
import { demandTenantId } from './tenant-id';
import { TenantRow } from './tenant.entity';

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
    return (await this.database.orm.manager.findOneBy(TenantRow, { id })) ?? tenantOf(id, {});
  }

  async put(id: string, request: PutTenant): Promise<TenantView> {
    demandTenantId(id);
    if (request.default_profile) profileNamed(this.profiles, request.default_profile, 'default_profile');
    const tenant = tenantOf(id, request);
    await this.database.orm.manager.upsert(TenantRow, tenant, ['id']);
    return tenant;
  }
}

function tenantOf(
  id: string,
  { name = null, default_profile = null, retention_days = null }: PutTenant,
): TenantView {
  return { id, name, default_profile, retention_days };
}
