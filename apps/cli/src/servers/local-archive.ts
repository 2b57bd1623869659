import { join } from 'node:path';
import type { LocalSettings, StoreLocation } from '@aviso/settings';

/** Where `aviso dev` keeps the archive, unless it is given a store. */
export function localArchive({ dataDir }: LocalSettings): StoreLocation {
  return { kind: 'folder', path: join(dataDir, 'archive') };
}
