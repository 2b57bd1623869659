import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The root package.json is one folder further from dist/ than from the sources, so it is looked for. */
function versionAbove(folder: string): string {
  const manifest = join(folder, 'package.json');
  if (!existsSync(manifest) && dirname(folder) !== folder) return versionAbove(dirname(folder));
  return (JSON.parse(readFileSync(manifest, 'utf8')) as { version: string }).version;
}

export const VERSION = versionAbove(__dirname);
