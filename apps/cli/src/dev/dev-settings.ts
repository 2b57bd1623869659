import { randomBytes } from 'node:crypto';
import type { Settings } from '@aviso/settings';
import { readServiceSettings } from '../serve';
import type { KeptKeys } from './kept-keys';

const LOOPBACK_NETWORKS = '127.0.0.0/8,::1/128';

export const given = (variable: string): string | undefined => process.env[variable]?.trim() || undefined;

/**
 * The environment over development's defaults. It is checked before the private servers start, so their
 * addresses are stand-ins here, for the caller to replace.
 */
export function readDevSettings(keys: KeptKeys): Settings {
  const adminKey = (): string =>
    keys.get('admin') ?? keys.keep('admin', `admin_${randomBytes(24).toString('hex')}`);
  const encryptionKey = (): string =>
    keys.get('encryption') ?? keys.keep('encryption', randomBytes(32).toString('base64'));

  return readServiceSettings({
    ...process.env,
    AVISO_DATABASE_URL: given('AVISO_DATABASE_URL') ?? 'postgres://127.0.0.1',
    AVISO_KAFKA_BROKERS: given('AVISO_KAFKA_BROKERS') ?? '127.0.0.1:1',
    AVISO_ADMIN_KEY: given('AVISO_ADMIN_KEY') ?? adminKey(),
    AVISO_ENCRYPTION_KEY: given('AVISO_ENCRYPTION_KEY') ?? encryptionKey(),
    AVISO_LOG_LEVEL: given('AVISO_LOG_LEVEL') ?? 'warn',
    AVISO_ALLOW_HTTP: given('AVISO_ALLOW_HTTP') ?? 'true',
    AVISO_ALLOW_NETWORKS: `${LOOPBACK_NETWORKS},${given('AVISO_ALLOW_NETWORKS') ?? ''}`,
  });
}
