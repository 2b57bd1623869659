import { readEncryptionKeys, readLocalSettings } from '@aviso/settings';
import { KeptKeys } from '../client/kept-keys';
import { variable } from '../process/variables';

/** Finds the keys where the services' variables say. The key that `aviso dev` has kept serves only its private database. */
export function findEncryptionKeys(): ReturnType<typeof readEncryptionKeys> {
  if (variable('AVISO_ENCRYPTION_KEY') ?? variable('AVISO_DATABASE_URL'))
    return readEncryptionKeys(process.env);
  const kept = new KeptKeys(readLocalSettings(process.env).dataDir);
  return readEncryptionKeys({ ...process.env, AVISO_ENCRYPTION_KEY: kept.get('encryption') });
}
