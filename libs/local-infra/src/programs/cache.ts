import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, realpath, rm, symlink } from 'node:fs/promises';
import { basename, dirname } from 'node:path';

/**
 * Fills a cache entry once. The entry is a link, made last, to a folder of its own: an interrupted or concurrent
 * download is never seen half done, and nothing is moved, which a conda environment would not survive.
 */
export async function cached(entry: string, fill: (folder: string) => Promise<unknown>): Promise<string> {
  if (!existsSync(entry)) {
    await mkdir(dirname(entry), { recursive: true });
    const folder = await mkdtemp(`${entry}.`);
    try {
      await chmod(folder, 0o755);
      await fill(folder);
      // A link whose folder somebody deleted is in the way, though it does not "exist".
      if (!existsSync(entry)) await rm(entry, { force: true });
      await symlink(basename(folder), entry);
    } catch (error) {
      await rm(folder, { recursive: true, force: true });
      if (!existsSync(entry)) throw error;
    }
  }
  return realpath(entry);
}
