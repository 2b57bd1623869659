import { claimFolder, type LocalInfra, type LocalInfraOptions, startLocalInfra } from '@aviso/local-infra';
import { readLocalSettings } from '@aviso/settings';
import type { Lifetime } from './lifetime';

export async function infra(lifetime: Lifetime): Promise<void> {
  const local = readLocalSettings(process.env);
  lifetime.onStop(claimFolder(local.dataDir));
  const { databaseUrl, brokers } = await runPrivateServers(local, lifetime);
  console.log(`
PostgreSQL and Kafka are ready, with their data in ${local.dataDir}. For \`aviso serve\`:

  export AVISO_DATABASE_URL=${databaseUrl}
  export AVISO_KAFKA_BROKERS=${brokers?.join(',')}

Ctrl-C stops them.`);
}

export function showProgress(step: string): void {
  console.log(`${step}…`);
}

/** Runs them for the rest of the lifetime, which fails if one of them dies. */
export async function runPrivateServers(options: LocalInfraOptions, lifetime: Lifetime): Promise<LocalInfra> {
  const servers = await startLocalInfra({ ...options, signal: lifetime.signal, onProgress: showProgress });
  lifetime.onStop(() => servers.stop());
  void servers.crashed.then(lifetime.fail);
  return servers;
}
