/** Somewhere to keep whole objects. A key is a path with `/` between its parts. Every failure is a `StoreError`. */
export interface ObjectStore {
  /** Resolves once the object is durable. Nobody ever sees a part of it under its key. */
  put(key: string, bytes: Buffer): Promise<void>;
  /** It fails if there is no such object, or as soon as the object proves larger than `maxBytes`. */
  get(key: string, maxBytes: number): Promise<Buffer>;
  /** Removing an object that does not exist succeeds. */
  remove(key: string): Promise<void>;
  /** Fails the calls in progress, and all later ones. */
  close(): void;
}

export class StoreError extends Error {
  override readonly name = 'StoreError';
}

/** What differs between kinds of store. The limits of time and size are added around it. */
export interface Backend {
  write(key: string, bytes: Buffer, signal: AbortSignal): Promise<void>;
  read(key: string, signal: AbortSignal): Promise<AsyncIterable<Buffer>>;
  remove(key: string, signal: AbortSignal): Promise<void>;
  close?(): void;
}
