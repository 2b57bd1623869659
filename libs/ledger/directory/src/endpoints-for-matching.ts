import type { Realm } from '@aviso/contracts';
import { onlyRow, type Session, statement } from '@aviso/postgres';
import type { Filter } from '@aviso/patterns';
import { partnerOf } from './partners';
import { revisionOf } from './revisions';

/** An enabled endpoint, as matching sees it. */
export interface EndpointForMatching {
  readonly id: string;
  readonly patterns: readonly string[];
  readonly filter: Filter | null;
  readonly ordered: boolean;
}

/** A realm's enabled endpoints, and its revision and its tenant's partner in the same snapshot. */
export interface RealmEndpoints {
  readonly revision: number;
  readonly partnerId: string | null;
  readonly endpoints: EndpointForMatching[];
}

const READ_REALMS = statement<RealmEndpoints>(
  'read-realm-endpoints',
  `SELECT ${revisionOf('realm.tenant_id', 'realm.environment')}::float8 AS revision,
          ${partnerOf('realm.tenant_id')} AS "partnerId", (
            SELECT coalesce(json_agg(found), '[]') FROM (
              SELECT id, events AS patterns, filter, ordered FROM subscriptions.published_subscribers
              WHERE tenant_id = realm.tenant_id AND environment = realm.environment
            ) found
          ) AS endpoints
   FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS realm (tenant_id, environment, rank)
   ORDER BY rank`,
);

/** Gives one result for each realm, in the order of `realms`. */
export function readRealmEndpoints(session: Session, realms: readonly Realm[]): Promise<RealmEndpoints[]> {
  return session.run(READ_REALMS, [
    realms.map((realm) => realm.tenantId),
    realms.map((realm) => realm.environment),
  ]);
}

export async function readEndpointsForMatching(
  session: Session,
  realm: Realm,
): Promise<EndpointForMatching[]> {
  return onlyRow(await readRealmEndpoints(session, [realm])).endpoints;
}
