import { claimFolder } from '@aviso/local-infra';
import { readLocalSettings, type Settings } from '@aviso/settings';
import { KeptKeys } from '../client/kept-keys';
import { explain } from '../process/failure';
import type { Lifetime } from '../process/lifetime';
import { variable } from '../process/variables';
import { runPrivateServers, announceStep } from '../servers/infra';
import { localArchive } from '../servers/local-archive';
import { assertPortsFree, assertSourcesReadable, runServices, SERVICE_NAMES } from '../servers/serve';
import { Demo } from './demo';
import { readDevSettings } from './dev-settings';
import { welcome } from './welcome';

export async function dev(lifetime: Lifetime): Promise<void> {
  const local = readLocalSettings(process.env);
  lifetime.onStop(claimFolder(local.dataDir));
  const keys = new KeptKeys(local.dataDir);
  const wanted = readDevSettings(keys);
  assertSourcesReadable(wanted);
  await assertPortsFree(wanted);

  const servers = await runPrivateServers(
    {
      ...local,
      postgresPort: variable('AVISO_DATABASE_URL') ? undefined : local.postgresPort,
      kafkaPort: variable('AVISO_KAFKA_BROKERS') ? undefined : local.kafkaPort,
    },
    lifetime,
  );
  const settings: Settings = {
    ...wanted,
    databaseUrl: servers.databaseUrl ?? wanted.databaseUrl,
    archive: wanted.archive ?? localArchive(local),
    kafka: { ...wanted.kafka, brokers: servers.brokers ?? wanted.kafka.brokers },
  };

  // The built-in receiver outlives the services, so that their last attempts land.
  const demo = await Demo.open(keys, lifetime.signal);
  lifetime.onStop(() => demo.close());

  announceStep('Starting the services');
  const services = await runServices(SERVICE_NAMES, settings, lifetime);
  lifetime.onStop(() => announceStep('\nStopping'));
  await services.ready();

  const clients = await demo.signIn(services.url, settings.adminKey);
  if (settings.outbound.allowHttp) {
    announceStep('Sending a sample event');
    // Aviso stays up if the sample fails: its API is where the cause can be looked up.
    await demo.sendSample(clients).catch((error: unknown) => {
      lifetime.signal.throwIfAborted();
      console.error(`\nThe sample event was NOT delivered: ${explain(error)}`);
    });
  }
  const databaseUrl = servers.databaseUrl ?? 'as AVISO_DATABASE_URL says';
  const panelLink = await demo.panelLink(clients);
  console.log(
    welcome({ url: services.url, panelLink, databaseUrl, dataDir: local.dataDir, settings, clients }),
  );
}
