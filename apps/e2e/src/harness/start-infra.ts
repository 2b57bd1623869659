import { mkdtemp, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** Jest's global set-up: one PostgreSQL and one Kafka for the whole run, unless the environment names a pair. */
export default async function startInfra() {
  if (process.env.AVISO_TEST_DATABASE_URL && process.env.AVISO_TEST_KAFKA_BROKERS) return;

  // Jest maps no aliases in a global set-up, so this takes the built library.
  const { freePort, startLocalInfra } = createRequire(__filename)(resolve('dist/libs/local-infra/src'));
  const dataDir = await mkdtemp(join(tmpdir(), 'aviso-test-'));
  const removeData = () => rm(dataDir, { recursive: true, force: true });
  try {
    const infra = await startLocalInfra({
      dataDir,
      postgresPort: await freePort(),
      kafkaPort: await freePort(),
      maxConnections: 400,
      disposable: true,
      onProgress: (step) => console.log(`${step}…`),
    });
    process.env.AVISO_TEST_DATABASE_URL = infra.databaseUrl;
    process.env.AVISO_TEST_KAFKA_BROKERS = infra.brokers.join(',');
    globalThis.stopTestInfra = () => infra.stop().finally(removeData);
  } catch (error) {
    await removeData();
    throw error;
  }
}
