import { Refusal, tenantIdRule } from '@aviso/contracts';
import { Database } from '@aviso/database';
import { Idempotency } from '@aviso/idempotency';
import { detachFeeds } from '@aviso/ledger';
import { Profiles } from '@aviso/profiles';
import { Injectable } from '@nestjs/common';
import { profileNamed } from '../endpoints/profile-fit';
import { eraseEndpoints } from '../endpoints/stream/erase';
import { Relay } from '../endpoints/stream/relay';
import { KeyRow } from '../keys/key.entity';
import type { PutTenant, TenantView } from './shapes';
import { TenantRow } from './tenant.entity';

/** Every well-formed id names a tenant, so nothing here is ever not found. */
@Injectable()
export class Tenants {
  constructor(
    private readonly database: Database,
    private readonly profiles: Profiles,
    private readonly idempotency: Idempotency,
    private readonly relay: Relay,
  ) {}

  async get(id: string): Promise<TenantView> {
    demandWellFormed(id);
    return (await this.database.orm.manager.findOneBy(TenantRow, { id })) ?? tenantOf(id, {});
  }

  async put(id: string, request: PutTenant): Promise<TenantView> {
    demandWellFormed(id);
    if (request.default_profile) profileNamed(this.profiles, request.default_profile, 'default_profile');
    const tenant = tenantOf(id, request);
    await this.database.orm.manager.upsert(TenantRow, tenant, ['id']);
    return tenant;
  }

  /** Its events and deliveries are out of reach from this commit on; the ledger removes their rows later. */
  async erase(id: string): Promise<void> {
    demandWellFormed(id);
    const erased = this.database.unitOfWork(async (unit) => {
      await eraseEndpoints(unit, id);
      await unit.manager.delete(KeyRow, { tenant_id: id });
      await unit.manager.delete(TenantRow, { id });
      await this.idempotency.forgetTenant(unit, id);
      await detachFeeds(unit, id);
    });
    await this.relay.after(erased);
  }
}

function tenantOf(
  id: string,
  { name = null, default_profile = null, retention_days = null }: PutTenant,
): TenantView {
  return { id, name, default_profile, retention_days };
}

function demandWellFormed(id: string): void {
  const message = tenantIdRule(id);
  if (message) throw Refusal.invalid([{ field: 'id', message }]);
}
