import { createReadStream } from 'node:fs';
import { mkdir, open, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Backend } from './object-store';

/** A file has this ending while it is written. The name follows from the key, so that `remove` finds what a crash left. */
const UNFINISHED = '.part';

/** Keeps each object as a file under `root`. Other users of the machine cannot read them. */
export class FolderBackend implements Backend {
  constructor(private readonly root: string) {}

  async write(key: string, bytes: Buffer, signal: AbortSignal): Promise<void> {
    const file = join(this.root, key);
    await mkdir(dirname(file), { recursive: true, mode: 0o750 });
    await writeFile(file + UNFINISHED, bytes, { mode: 0o640, flush: true, signal });
    await rename(file + UNFINISHED, file);
    // A name is durable only once the folder that holds it has been synced, and any of these folders may be new.
    for (const folder of [...this.foldersOf(key), this.root]) await sync(folder);
  }

  read(key: string, signal: AbortSignal): Promise<AsyncIterable<Buffer>> {
    return Promise.resolve(createReadStream(join(this.root, key), { signal }));
  }

  async remove(key: string): Promise<void> {
    const file = join(this.root, key);
    await rm(file + UNFINISHED, { force: true });
    await rm(file, { force: true });
    // A folder's name says whose objects it held, so it goes with the last of them. One that is not empty refuses.
    for (const folder of this.foldersOf(key)) await rmdir(folder).catch(() => undefined);
  }

  /** The folders between an object and the root, the innermost first. */
  private foldersOf(key: string): string[] {
    const names = key.split('/').slice(0, -1);
    return names.map((_, index) => join(this.root, ...names.slice(0, index + 1))).reverse();
  }
}

async function sync(folder: string): Promise<void> {
  const handle = await open(folder, 'r');
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}
