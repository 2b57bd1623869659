import { audit, type Caller, holdStaffStanding } from '@aviso/access';
import { Refusal } from '@aviso/contracts';
import { lockAccess } from '@aviso/directory';
import { Idempotency } from '@aviso/idempotency';
import { ledgerPort } from '@aviso/ledger-port';
import { Database, unprepared } from '@aviso/postgres';
import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { eraseEndpoints } from '../endpoints/stream/erase';
import { Relay } from '../endpoints/stream/relay';
import { forgetImports } from '../import/import-memory';
import { KeyRow } from '../keys/key.entity';
import { demandTenantId } from '../tenant-settings/tenant-id';
import { TenantRow } from '../tenant-settings/tenant.entity';

/** Access tokens are not stored, so those from before an erasure are refused by its time. Only a hash of the id is kept. */
const NOTE_ERASURE = unprepared(
  `INSERT INTO subscriptions.erasures VALUES (sha256(convert_to($1, 'UTF8')), clock_timestamp())
   ON CONFLICT (tenant_sha256) DO UPDATE SET erased_at = excluded.erased_at`,
);

@Injectable()
export class TenantEraser {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly relay: Relay,
  ) {}

  /**
   * Removes a tenant's endpoints, keys, settings and kept answers. Its events and deliveries can no longer be reached
   * after this commit, and the history service removes their rows later, and their copies at its partners.
   */
  async erase(caller: Caller, id: string): Promise<void> {
    demandTenantId(id);
    const erased = this.database.unitOfWork(async (unit) => {
      await lockAccess(unit, id);
      await holdStaffStanding(unit, caller);
      const tenant = await unit.manager.findOneBy(TenantRow, { id });
      if (tenant?.legal_hold) throw underHold();
      await unit.run(NOTE_ERASURE, [id]);
      await eraseEndpoints(unit, id);
      await unit.manager.delete(KeyRow, { tenant_id: id });
      await unit.manager.delete(TenantRow, { id });
      await forgetImports(unit, id);
      await this.idempotency.forgetTenant(unit, id);
      const partnerIds = [await ledgerPort.forgetTenant(unit, id), tenant?.partner_id ?? []].flat();
      // No lock is needed on the partners. A hold that is placed from here on stops the history service before its next step.
      const held = await unit.manager.findOneBy(TenantRow, { id: In(partnerIds), legal_hold: true });
      if (held) throw partnerUnderHold(held.id);
      await audit(unit, caller, { action: 'tenant.erased', tenantId: id, target: id });
    });
    await this.relay.after(erased);
  }
}

function underHold(): Refusal {
  return new Refusal(
    'conflict',
    'legal_hold',
    'The tenant is under a legal hold, and cannot be deleted until legal_hold is set to false.',
  );
}

function partnerUnderHold(partnerId: string): Refusal {
  return new Refusal(
    'conflict',
    'legal_hold',
    `The tenant cannot be deleted while ${partnerId}, which is or was its partner, is under a legal hold.`,
  );
}
