import { findLocalInfra } from '@aviso/local-infra';
import { type EnvironmentVariables, readLocalSettings, readSettings, type Settings } from '@aviso/settings';
import { variable } from '../process/variables';
import { localArchive } from './local-archive';

/**
 * Finds PostgreSQL, Kafka and the archive where the services' variables say, or else in the data folder.
 * The settings cannot be read without keys, so placeholders are given for those and are not returned.
 * @param unused Placeholders for the servers that the caller will not reach.
 */
export function readAddresses(
  unused: EnvironmentVariables = {},
): Pick<
  Settings,
  'databaseUrl' | 'kafka' | 'sourcesFile' | 'schemaRegistry' | 'archive' | 'compressPayloads'
> {
  const localSettings = readLocalSettings(process.env);
  const local = findLocalInfra(localSettings);
  const { databaseUrl, kafka, sourcesFile, schemaRegistry, archive, compressPayloads } = readSettings({
    ...process.env,
    AVISO_DATABASE_URL: variable('AVISO_DATABASE_URL') ?? local.databaseUrl,
    AVISO_KAFKA_BROKERS: variable('AVISO_KAFKA_BROKERS') ?? local.brokers?.join(','),
    AVISO_ADMIN_KEY: 'x'.repeat(32),
    AVISO_ENCRYPTION_KEY: Buffer.alloc(32).toString('base64'),
    ...unused,
  });
  const isPrivate = databaseUrl === local.databaseUrl;
  return {
    databaseUrl,
    kafka,
    sourcesFile,
    schemaRegistry,
    compressPayloads,
    archive: archive ?? (isPrivate ? localArchive(localSettings) : undefined),
  };
}
