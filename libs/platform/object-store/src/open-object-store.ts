import { once } from 'node:events';
import type { StoreLocation } from '@aviso/settings';
import { FolderBackend } from './folder-backend';
import { type Backend, type ObjectStore, StoreError } from './object-store';
import { S3Backend } from './s3-backend';

/** No call takes longer than this, with all of its retries. */
const TIME_LIMIT_MS = 60_000;

/** Nothing is touched until the first call, so a store that is down never keeps a service from starting. */
export function openObjectStore(location: StoreLocation, timeLimitMs = TIME_LIMIT_MS): ObjectStore {
  const backend = location.kind === 'folder' ? new FolderBackend(location.path) : new S3Backend(location);
  return new LimitedStore(backend, timeLimitMs);
}

class LimitedStore implements ObjectStore {
  private readonly calls = new Set<AbortController>();
  private isClosed = false;

  constructor(
    private readonly backend: Backend,
    private readonly timeLimitMs: number,
  ) {}

  put(key: string, bytes: Buffer): Promise<void> {
    return this.call(`write ${key}`, (signal) => this.backend.write(key, bytes, signal));
  }

  get(key: string, maxBytes: number): Promise<Buffer> {
    return this.call(`read ${key}`, async (signal) => {
      const chunks: Buffer[] = [];
      let size = 0;
      for await (const chunk of await this.backend.read(key, signal)) {
        size += chunk.length;
        if (size > maxBytes) throw new Error(`it has more than the ${maxBytes} bytes expected`);
        chunks.push(chunk);
      }
      return Buffer.concat(chunks);
    });
  }

  remove(key: string): Promise<void> {
    return this.call(`remove ${key}`, (signal) => this.backend.remove(key, signal));
  }

  close(): void {
    this.isClosed = true;
    for (const call of this.calls) call.abort(new Error('the service is stopping'));
    this.backend.close?.();
  }

  private async call<Result>(what: string, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const call = new AbortController();
    const { signal } = call;
    const timer = setTimeout(
      () => call.abort(new Error(`it took more than ${this.timeLimitMs / 1000} s`)),
      this.timeLimitMs,
    );
    this.calls.add(call);
    try {
      if (this.isClosed) throw new Error('the service is stopping');
      // A network folder that hangs heeds no signal, so the caller is released without waiting for the work to end.
      const aborted = once(signal, 'abort').then(() => Promise.reject(signal.reason as Error));
      return await Promise.race([work(signal), aborted]);
    } catch (error) {
      const cause: unknown = signal.aborted ? signal.reason : error;
      throw new StoreError(`The store could not ${what}: ${describe(cause)}`, { cause });
    } finally {
      clearTimeout(timer);
      this.calls.delete(call);
    }
  }
}

/** A connection that is refused at several addresses has a code and no message. */
function describe(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return message || (code ?? String(error));
}
