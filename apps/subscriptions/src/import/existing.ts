import { groupBy } from '@aviso/batching';
import { type Realm, realmKey } from '@aviso/contracts';
import { readErasures } from '@aviso/directory';
import { type EndpointState, INITIAL_STATE } from '@aviso/endpoints';
import { type Session, statement } from '@aviso/postgres';
import { readSnapshot } from '../endpoints/stream/snapshot';
import type { KeyRow } from '../keys/key.entity';
import { materialOf } from '../keys/keys';
import type { TenantView } from '../tenant-settings/shapes';
import { findTenants } from '../tenant-settings/stored-tenant';
import { readRemembered, type Remembered } from './import-memory';
import { partnersOf, type TenantsRows } from './request-rows';

const READ_KEYS = statement<KeyRow>(
  'read-keys-to-import',
  `SELECT id, key_sha256, tenant_id, environment, scopes, created_at, name, role, valid_until, maker_id
   FROM subscriptions.keys WHERE key_sha256 = ANY ($1::text[]) OR id = ANY ($2::text[])`,
);

const COUNT_ENDPOINTS = statement<Realm & { count: number }>(
  'count-endpoints',
  `SELECT tenant_id AS "tenantId", environment, count(*)::integer FROM subscriptions.endpoints
   WHERE tenant_id = ANY ($1::text[]) GROUP BY tenant_id, environment`,
);

const FIND_STREAMS = statement<{ id: string }>(
  'find-streams',
  'SELECT stream_id AS id FROM subscriptions.events WHERE stream_id = ANY ($1::text[]) AND version = 1',
);

/** What Aviso already has of some tenants' rows. */
export interface Existing {
  tenant(id: string): TenantView | undefined;
  /** Whether a tenant or a partner was erased, and has been neither imported nor given settings since. */
  isErased(tenantId: string): boolean;
  remembered(tenantId: string): readonly Remembered[];
  /** Those that have a hash or an id that some row gives. */
  readonly keys: readonly KeyRow[];
  endpoint(id: string): EndpointState;
  endpointCount(realm: Realm): number;
}

/** Reads for many tenants at once, because a round trip for each row would cost more than all the rest of its plan. */
export async function readExisting(session: Session, group: readonly TenantsRows[]): Promise<Existing> {
  const ids = [...group.map(({ id }) => id), ...partnersOf(group)];
  const keys = group.flatMap((rows) => rows.keys.map(({ fields }) => fields));
  const hashes = keys.filter((key) => key.key ?? key.key_sha256).map((key) => materialOf(key).key_sha256);
  const endpointIds = group.flatMap((rows) => rows.endpoints.flatMap(({ fields }) => fields.id ?? []));

  const tenants = new Map((await findTenants(session, ids)).map((tenant) => [tenant.id, tenant]));
  const erased = new Set((await readErasures(session, ids)).map(({ tenantId }) => tenantId));
  const remembered = groupBy(await readRemembered(session, ids), (row) => row.tenant_id);
  const counts = groupBy(await session.run(COUNT_ENDPOINTS, [ids]), realmKey);
  const states = new Map<string, EndpointState>();
  for (const { id } of await session.run(FIND_STREAMS, [endpointIds]))
    states.set(id, (await readSnapshot(session, id)).state);
  return {
    tenant: (id) => tenants.get(id),
    isErased: (id) => erased.has(id) && !tenants.has(id) && !remembered.has(id),
    remembered: (id) => remembered.get(id) ?? [],
    keys: await session.run(READ_KEYS, [hashes, keys.flatMap(({ id }) => id ?? [])]),
    endpoint: (id) => states.get(id) ?? INITIAL_STATE,
    endpointCount: (realm) => counts.get(realmKey(realm))?.[0].count ?? 0,
  };
}
