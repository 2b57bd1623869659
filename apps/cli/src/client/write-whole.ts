import { randomBytes } from 'node:crypto';
import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { UsageError } from '../process/failure';

/**
 * Writes a file that takes its name only once all of it is on the disk. After a failure, an earlier file of that name is
 * as it was. A process that is killed leaves a draft whose name ends with `.incomplete`.
 */
export async function writeWhole(name: string, content: AsyncIterable<Uint8Array | string>): Promise<void> {
  // Renaming would replace a link or a device, instead of writing to it.
  const path = await realpath(name).catch(() => name);
  if ((await stat(path).catch(() => undefined))?.isFile() === false)
    throw new UsageError(`${name} is not a file. Name a file to write.`);
  const draft = `${path}.${randomBytes(3).toString('hex')}.incomplete`;
  const handle = await open(draft, 'wx').catch((error: Error) => {
    throw new UsageError(`${name} cannot be written: ${error.message}`);
  });
  try {
    await pipeline(content, handle.createWriteStream({ flush: true }));
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
