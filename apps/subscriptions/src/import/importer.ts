import { Readable } from 'node:stream';
import { type Caller, holdStaffStanding } from '@aviso/access';
import { groupBy } from '@aviso/batching';
import { ENVIRONMENTS, LIMITS, Refusal } from '@aviso/contracts';
import { lockAccess, readErasures } from '@aviso/directory';
import { Database, type Session, type UnitOfWork } from '@aviso/postgres';
import { Profiles } from '@aviso/profiles';
import { Vault } from '@aviso/vault';
import { Injectable } from '@nestjs/common';
import { CertificateWatcher } from '../endpoints/certificate-watcher';
import { DestinationVetter } from '../endpoints/destination-vetter';
import { Relay } from '../endpoints/stream/relay';
import { findTenant } from '../tenant-settings/stored-tenant';
import { EndpointPlanner } from './endpoint-planner';
import { ImportMemory } from './import-memory';
import { KeyPlanner } from './key-planner';
import { planTenant } from './plan-tenant';
import { Row } from './row';
import { ImportedKey, ImportedTenant, type ImportResults, type ImportRows } from './shapes';
import { TenantImport } from './tenant-import';
import { VettedRow } from './vetted-row';

interface Rows {
  readonly tenants: Row<ImportedTenant>[];
  readonly keys: Row<ImportedKey>[];
  readonly endpoints: VettedRow[];
}

/** The rows of one tenant. Its id is empty for the keys of publishers, and for rows whose tenant is missing or at fault. */
interface TenantsRows extends Rows {
  readonly id: string;
}

const LOOKUPS_AT_ONCE = 50;

/** Rolls back a tenant's transaction. The row that was refused holds the reason. */
class RowRefused extends Error {}

/**
 * Moves tenants, keys and endpoints in. Each tenant's rows are planned by reading alone, which is all that a dry run does,
 * and are then written together or not at all.
 */
@Injectable()
export class Importer {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly profiles: Profiles,
    private readonly vetter: DestinationVetter,
    private readonly keys: KeyPlanner,
    private readonly endpoints: EndpointPlanner,
    private readonly relay: Relay,
    private readonly certificates: CertificateWatcher,
  ) {}

  async run(caller: Caller, request: ImportRows): Promise<ImportResults> {
    const rows = readRows(request);
    await Readable.from(rows.endpoints).forEach((row: VettedRow) => row.vet(this.vetter), {
      concurrency: LOOKUPS_AT_ONCE,
    });
    const overwrites = Boolean(request.overwrite);
    if (request.dry_run) {
      for (const own of byTenant(rows)) await this.plan(this.database, caller, own, overwrites);
    } else {
      await this.relay.after(this.writeAll(caller, rows, overwrites));
      if (rows.endpoints.some(({ fields }) => fields.client_certificate ?? fields.trusted_ca))
        this.certificates.poke();
    }
    const resultsOf = (list: Row[]): ImportResults['keys'] => list.map((row) => row.result);
    return {
      tenants: resultsOf(rows.tenants),
      keys: resultsOf(rows.keys),
      endpoints: resultsOf(rows.endpoints),
    };
  }

  private async writeAll(caller: Caller, rows: Rows, overwrites: boolean): Promise<void> {
    for (const own of byTenant(rows)) {
      try {
        await this.database.unitOfWork((unit) => this.write(unit, caller, own, overwrites));
      } catch (error) {
        if (!(error instanceof RowRefused)) throw error;
        for (const row of allOf(own)) row.plan = { outcome: 'skipped' };
      }
    }
  }

  /** The locks keep out the tenant's own edits, an erasure and another import, so the plan still holds when it is written. */
  private async write(
    unit: UnitOfWork,
    caller: Caller,
    rows: TenantsRows,
    overwrites: boolean,
  ): Promise<void> {
    const partnerIds = rows.tenants.flatMap(({ fields }) => fields.partner_id ?? []);
    for (const id of [rows.id, ...partnerIds].sort()) await lockAccess(unit, id);
    await holdStaffStanding(unit, caller);

    const memory = await this.plan(unit, caller, rows, overwrites);
    if (allOf(rows).some(({ faults }) => faults.length > 0)) throw new RowRefused();
    for (const row of allOf(rows)) {
      await row.plan.write?.(unit).catch((error: unknown) => {
        row.addRefusal(error);
        throw new RowRefused();
      });
    }
    await memory.save(unit);
  }

  private async plan(
    session: Session,
    caller: Caller,
    rows: TenantsRows,
    overwrites: boolean,
  ): Promise<ImportMemory> {
    const { id } = rows;
    const memory = await ImportMemory.read(session, this.vault, id);
    let tenant = await findTenant(session, id);
    // Erasing a tenant also removes what imports remembered of it, so only the note of the erasure tells of it.
    if (!overwrites && !tenant && memory.isEmpty && (await readErasures(session, [id])).length > 0) {
      for (const row of allOf(rows)) row.plan = { outcome: 'left_deleted' };
      return memory;
    }

    const within = new TenantImport(session, caller, overwrites, memory);
    for (const row of rows.tenants) if (id) tenant = await planTenant(within, this.profiles, row, id, tenant);
    for (const row of rows.keys) await this.keys.plan(within, row);
    for (const environment of ENVIRONMENTS) {
      const own = rows.endpoints.filter(({ fields }) => id && fields.environment === environment);
      if (own.length > 0)
        await this.endpoints.plan(
          within,
          { tenantId: id, environment },
          own,
          tenant?.default_profile ?? null,
        );
    }
    return memory;
  }
}

function readRows({ tenants, keys, endpoints }: ImportRows): Rows {
  if ([tenants, keys, endpoints].flatMap((list) => list ?? []).length > LIMITS.importRows)
    throw Refusal.invalid([{ field: 'body', message: `must have at most ${LIMITS.importRows} rows in all` }]);
  return {
    tenants: (tenants ?? []).map((json) => new Row(ImportedTenant, json)),
    keys: (keys ?? []).map((json) => new Row(ImportedKey, json)),
    endpoints: (endpoints ?? []).map((json) => new VettedRow(json)),
  };
}

function allOf({ tenants, keys, endpoints }: Rows): Row[] {
  return [...tenants, ...keys, ...endpoints];
}

function byTenant(rows: Rows): TenantsRows[] {
  const idOf = ({ fields }: Row<{ tenant_id?: string | null }>): string => fields.tenant_id ?? '';
  const tenants = groupBy(rows.tenants, idOf);
  const keys = groupBy(rows.keys, idOf);
  const endpoints = groupBy(rows.endpoints, idOf);
  return [...new Set([...tenants.keys(), ...keys.keys(), ...endpoints.keys()])].map((id) => ({
    id,
    tenants: tenants.get(id) ?? [],
    keys: keys.get(id) ?? [],
    endpoints: endpoints.get(id) ?? [],
  }));
}
