import { Readable } from 'node:stream';
import { type Caller, holdStaffStanding } from '@aviso/access';
import { ENVIRONMENTS } from '@aviso/contracts';
import { lockTenants } from '@aviso/directory';
import { Database, type Session, type UnitOfWork } from '@aviso/postgres';
import { Profiles } from '@aviso/profiles';
import { Vault } from '@aviso/vault';
import { Injectable } from '@nestjs/common';
import { Catalogue } from '../catalogue/catalogue';
import { CertificateWatcher } from '../endpoints/certificate-watcher';
import { DestinationVetter } from '../endpoints/destination-vetter';
import { Relay } from '../endpoints/stream/relay';
import { findTenants } from '../tenant-settings/stored-tenant';
import { EndpointPlanner } from './endpoint-planner';
import { ImportMemory, type Remembered, saveRemembered } from './import-memory';
import { KeyPlanner } from './key-planner';
import { planTenant } from './plan-tenant';
import { allOf, byTenant, partnersOf, readRows, type TenantsRows } from './request-rows';
import type { Row } from './row';
import type { ImportResults, ImportRows } from './shapes';
import { type Existing, readExisting } from './existing';
import { type ImportTerms, TenantImport } from './tenant-import';
import type { VettedRow } from './vetted-row';
import { addWarnings } from './warnings';

const LOOKUPS_AT_ONCE = 50;

/** These share their reads and their commit. Their own edits wait for that commit, so there must not be many. */
const TENANTS_IN_GROUP = 25;

/** Rolls a transaction back, when a row that had passed its checks is refused as it is written. The row holds the reason. */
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
    private readonly catalogue: Catalogue,
    private readonly relay: Relay,
    private readonly certificates: CertificateWatcher,
  ) {}

  async run(caller: Caller, request: ImportRows): Promise<ImportResults> {
    const rows = readRows(request);
    await Readable.from(rows.endpoints).forEach((row: VettedRow) => row.vet(this.vetter), {
      concurrency: LOOKUPS_AT_ONCE,
    });
    const terms = { caller, overwrites: Boolean(request.overwrite) };
    for (const tenants = byTenant(rows); tenants.length > 0;) {
      const group = tenants.splice(0, TENANTS_IN_GROUP);
      await (request.dry_run ? this.check(terms, group) : this.relay.after(this.store(terms, group)));
    }
    const hasCertificates = rows.endpoints.some(
      ({ fields }) => fields.client_certificate ?? fields.trusted_ca,
    );
    if (hasCertificates && !request.dry_run) this.certificates.poke();
    await addWarnings(this.database, this.catalogue, rows.endpoints);

    const resultsOf = (list: Row[]): ImportResults['keys'] => list.map((row) => row.result);
    return {
      tenants: resultsOf(rows.tenants),
      keys: resultsOf(rows.keys),
      endpoints: resultsOf(rows.endpoints),
    };
  }

  private async check(terms: ImportTerms, group: readonly TenantsRows[]): Promise<void> {
    const existing = await readExisting(this.database, group);
    for (const rows of group) await this.plan(this.database, terms, existing, rows);
  }

  /** After a rollback one more tenant has a fault, and the next try passes over it. */
  private async store(terms: ImportTerms, group: readonly TenantsRows[]): Promise<void> {
    try {
      await this.database.unitOfWork((unit) => this.write(unit, terms, group));
    } catch (error) {
      if (!(error instanceof RowRefused)) throw error;
      await this.store(terms, group);
    }
  }

  /** The locks keep out the tenants' own edits, an erasure and another import, so a plan still holds when it is written. */
  private async write(unit: UnitOfWork, terms: ImportTerms, group: readonly TenantsRows[]): Promise<void> {
    await lockGroup(unit, group);
    await holdStaffStanding(unit, terms.caller);

    const existing = await readExisting(unit, group);
    const remembered: Remembered[] = [];
    for (const rows of group) {
      const memory = await this.plan(unit, terms, existing, rows);
      if (allOf(rows).some(({ faults }) => faults.length > 0)) {
        for (const row of allOf(rows)) row.plan = { outcome: 'skipped' };
        continue;
      }
      for (const row of allOf(rows)) {
        await row.plan.write?.(unit).catch((error: unknown) => {
          row.addRefusal(error);
          throw new RowRefused();
        });
      }
      remembered.push(...memory.unsaved());
    }
    await saveRemembered(unit, remembered);
  }

  private async plan(
    session: Session,
    terms: ImportTerms,
    existing: Existing,
    rows: TenantsRows,
  ): Promise<ImportMemory> {
    const { id } = rows;
    const memory = new ImportMemory(this.vault, id, existing.remembered(id));
    let tenant = existing.tenant(id);
    if (!terms.overwrites && existing.isErased(id)) {
      for (const row of allOf(rows)) row.plan = { outcome: 'left_deleted' };
      return memory;
    }

    const within = new TenantImport(session, terms.caller, terms.overwrites, existing, memory);
    for (const row of rows.tenants) if (id) tenant = await planTenant(within, this.profiles, row, id, tenant);
    for (const row of rows.keys) this.keys.plan(within, row);
    for (const environment of ENVIRONMENTS) {
      const own = rows.endpoints.filter(({ fields }) => id && fields.environment === environment);
      this.endpoints.plan(within, { tenantId: id, environment }, own, tenant?.default_profile ?? null);
    }
    return memory;
  }
}

/** A link adds a partner that has no settings yet. Two groups that added the same two in opposite orders would deadlock. */
async function lockGroup(unit: UnitOfWork, group: readonly TenantsRows[]): Promise<void> {
  const partnerIds = partnersOf(group);
  const stored = new Set((await findTenants(unit, partnerIds)).map(({ id }) => id));
  const toAdd = partnerIds.filter((id) => !stored.has(id));
  await lockTenants(unit, [...group.map(({ id }) => id), ...toAdd], partnerIds);
}
