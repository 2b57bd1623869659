import {
  findIdEverywhere,
  findTenantsNamed,
  ID_KINDS,
  type LocatedId,
  readTenantNames,
} from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { Injectable } from '@nestjs/common';
import type { MatchList, MatchView } from './shapes';
import { likelySpellingsOf } from './spellings';

/** Ids and tenants each have this many places, so that a short text that is in many names cannot hide a document. */
const MOST_OF_EACH = 25;
/** This leaves room for the copies that are then dropped. */
const MOST_READ = 4 * MOST_OF_EACH;

/** Finds what a text names in every tenant. It gives ids and names, and nothing of any payload. */
@Injectable()
export class StaffSearch {
  constructor(private readonly database: Database) {}

  async find(text: string): Promise<MatchList> {
    const { planned } = this.database;
    const [tenantIds, ...located] = await Promise.all([
      findTenantsNamed(planned, text, MOST_OF_EACH + 1),
      ...likelySpellingsOf(text).map((id) => findIdEverywhere(this.database, id, MOST_READ)),
    ]);
    const ids = withoutSpareCopies(located.flat()).sort(byPlace);
    const matches: MatchView[] = [
      ...ids.slice(0, MOST_OF_EACH),
      ...tenantIds.slice(0, MOST_OF_EACH).map((id) => ({
        kind: 'tenant' as const,
        id,
        tenant_id: id,
        environment: null,
        origin_tenant_id: null,
      })),
    ];
    const names = await readTenantNames(
      planned,
      matches.map(({ tenant_id }) => tenant_id),
    );
    return {
      data: matches.map((match) => ({ ...match, tenant_name: names.get(match.tenant_id) ?? null })),
      has_more: Math.max(ids.length, tenantIds.length) > MOST_OF_EACH,
    };
  }
}

/** A partner's copy is given only once its original is gone, so that one invoice is one match. */
function withoutSpareCopies(located: readonly LocatedId[]): LocatedId[] {
  const nameOf = ({ kind, id, environment, tenant_id, origin_tenant_id }: LocatedId): string =>
    `${kind} ${environment} ${origin_tenant_id ?? tenant_id} ${id}`;
  const originals = new Set(located.filter((each) => each.origin_tenant_id === null).map(nameOf));
  return located.filter((each) => each.origin_tenant_id === null || !originals.has(nameOf(each)));
}

/** Live comes before test, and a document before an event. */
function byPlace(one: LocatedId, other: LocatedId): number {
  return (
    Number(one.environment === 'test') - Number(other.environment === 'test') ||
    ID_KINDS.indexOf(one.kind) - ID_KINDS.indexOf(other.kind) ||
    Number(one.tenant_id > other.tenant_id) - Number(one.tenant_id < other.tenant_id)
  );
}
