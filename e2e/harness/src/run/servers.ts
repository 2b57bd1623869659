import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, startLocalInfra } from '@aviso/local-infra';

/** Jest loads each set-up and the tear-down apart from the others, so they share this list through `globalThis`. */
const stops: (() => Promise<void>)[] = (globalThis.stopTestServers ??= []);

/** Starts the servers that a level of tests needs, unless the environment or another level has provided them. */
export async function provideServers({ withKafka }: { withKafka: boolean }): Promise<void> {
  const needsPostgres = !process.env.AVISO_TEST_DATABASE_URL;
  const needsKafka = withKafka && !process.env.AVISO_TEST_KAFKA_BROKERS;
  if (!needsPostgres && !needsKafka) return;

  const dataDir = await mkdtemp(join(tmpdir(), 'aviso-test-'));
  const removeData = () => rm(dataDir, { recursive: true, force: true });
  try {
    const infra = await startLocalInfra({
      dataDir,
      postgresPort: needsPostgres ? await freePort() : undefined,
      kafkaPort: needsKafka ? await freePort() : undefined,
      maxConnections: 600,
      disposable: true,
      onProgress: (step) => console.log(`${step}…`),
    });
    if (needsPostgres) process.env.AVISO_TEST_DATABASE_URL = infra.databaseUrl;
    if (needsKafka) process.env.AVISO_TEST_KAFKA_BROKERS = infra.brokers.join(',');
    stops.push(() => infra.stop().finally(removeData));
  } catch (error) {
    await Promise.all([removeData(), stopServers()]);
    throw error;
  }
}

export async function stopServers(): Promise<void> {
  await Promise.all(stops.splice(0).map((stop) => stop()));
}
