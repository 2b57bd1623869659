import { randomUUID } from 'node:crypto';
import { DESTINATION_TYPES } from '@aviso/contracts';
import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { Idempotency, IDEMPOTENCY_SCHEMA } from '@aviso/idempotency';
import { Database } from '@aviso/postgres';
import { BUILT_IN_PROFILES, Profiles } from '@aviso/profiles';
import { Vault, VAULT_SCHEMA } from '@aviso/vault';
import { Catalogue } from '../src/catalogue/catalogue';
import { CertificateWatcher } from '../src/endpoints/certificate-watcher';
import { DestinationVetter } from '../src/endpoints/destination-vetter';
import { EndpointCommands } from '../src/endpoints/endpoint-commands';
import { EndpointQueries } from '../src/endpoints/endpoint-queries';
import { EndpointSecrets } from '../src/endpoints/endpoint-secrets';
import { Relay } from '../src/endpoints/stream/relay';
import { EndpointPlanner } from '../src/import/endpoint-planner';
import { Importer } from '../src/import/importer';
import { KeyPlanner } from '../src/import/key-planner';
import { Keys } from '../src/keys/keys';
import { PanelLinks } from '../src/panel/panel-links';
import { SUBSCRIPTIONS_ENTITIES } from '../src/subscriptions.module';
import { TenantSettings } from '../src/tenant-settings/tenant-settings';
import { TenantEraser } from '../src/tenants/tenant-eraser';

const SETTINGS = {
  adminKey: 'admin-key',
  defaultProfile: 'standard',
  catalogues: ['bilteo'],
  panel: {},
  destinationTypes: DESTINATION_TYPES,
};
export const ADMIN = { kind: 'admin', id: 'admin' };
/** It takes every URL, so that nothing is looked up. */
const GUARD = { vet: async (url) => ({ url }), allowsScheme: () => true };

/**
 * The service's parts on a database of their own, for the enclosing file. There is no HTTP and no Kafka, so requests
 * are not checked by their fields' rules, and records stay in the outbox.
 */
export function useSubscriptions(changedSettings = {}) {
  const { server } = useLedger();
  const service = { server, endpoint } as ReturnType<typeof assemble> & {
    server: typeof server;
    endpoint: typeof endpoint;
  };
  beforeAll(async () => {
    await Database.migrate(server.url, [VAULT_SCHEMA, IDEMPOTENCY_SCHEMA]);
    const database = await Database.connect(server.url, [
      { migrations: [], entities: SUBSCRIPTIONS_ENTITIES },
    ]);
    const vault = await Vault.unlock(database, [Buffer.alloc(32)]);
    Object.assign(service, assemble({ ...SETTINGS, ...changedSettings }, database, vault));
  });
  afterAll(() => service.database.close());
  return service;

  /** An endpoint with these fields, in a realm of its own. */
  async function endpoint(fields = {}) {
    const { admin, tenant } = newRealm();
    const { secret, warnings, ...endpoint } = await service.commands.create(admin, {
      url: 'https://erp.test/hooks',
      ...fields,
    });
    const { id } = endpoint;
    return {
      admin,
      tenant,
      id,
      endpoint,
      secret,
      edit: (request, actor = tenant) => service.commands.edit(actor, id, request),
      read: () => service.queries.get(tenant, id),
      changes: async () => (await service.queries.changes(tenant, id, {})).data,
    };
  }
}

function assemble(settings, database: Database, vault: Vault) {
  // PostgreSQL stamps endpoint events with its own time, so the clock starts near that.
  const clock = new ManualClock(Date.now());
  const profiles = new Profiles(BUILT_IN_PROFILES);
  const idempotency = new Idempotency(database, vault, clock);
  const catalogue = new Catalogue(database, settings);
  const relay = new Relay(database, undefined);
  const vetter = new DestinationVetter(settings, GUARD);
  const certificates = new CertificateWatcher(database, clock);
  return {
    certificates,
    database,
    vault,
    clock,
    catalogue,
    profiles,
    commands: new EndpointCommands(
      settings,
      database,
      vault,
      profiles,
      vetter,
      idempotency,
      catalogue,
      relay,
      clock,
      certificates,
    ),
    queries: new EndpointQueries(settings, database, vault, clock),
    secrets: new EndpointSecrets(database, vault, profiles, idempotency, relay, clock),
    keys: new Keys(settings, database, idempotency, clock),
    links: new PanelLinks(settings, database, idempotency, clock),
    tenants: new TenantSettings(database, profiles),
    importer: new Importer(
      database,
      vault,
      profiles,
      vetter,
      new KeyPlanner(settings, clock),
      new EndpointPlanner(settings, vault, profiles, clock),
      catalogue,
      relay,
      certificates,
    ),
    eraser: new TenantEraser(database, idempotency, relay),
  };
}

/** A new tenant's realm, as the admin acts in it and as the tenant itself does with an access token. */
export function newRealm(environment = 'live') {
  const realm = { tenantId: randomUUID(), environment };
  const caller = {
    kind: 'tenant',
    id: 'oauth:ana',
    realm,
    scopes: ['webhooks:write'],
    credential: { issuedAtMs: 0 },
  };
  return { admin: { ...realm, caller: ADMIN }, tenant: { ...realm, caller } };
}

/** Matches a refusal whose first fault is in this field. */
export function invalid(field: string, hint = '') {
  return { kind: 'invalid', faults: { 0: { field, message: expect.stringContaining(hint) } } };
}
