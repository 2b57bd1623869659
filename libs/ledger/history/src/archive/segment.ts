import { randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import type { Realm } from '@aviso/contracts';
import { sha256 } from '@aviso/evidence';
import { type ObjectStore, StoreError } from '@aviso/object-store';
import type { HistoryRecord } from '../records/record';
import { readLine, writeLine } from './segment-line';

/** Lines are written and read this much at a time, so that a large segment does not hold up other requests. */
const CHUNK_BYTES = 256 * 1024;
const LINE_BREAK = 0x0a;

/** What is needed to fetch a segment's object, and to know it again. */
export interface SegmentObject {
  readonly key: string;
  readonly size: number;
  readonly sha256: Buffer;
}

/**
 * A key that no other object has had, so that nothing is ever overwritten. Its folders are Hive partitions, from which
 * DuckDB and Athena make columns. Their names also keep a tenant called `..` inside the archive.
 */
export function newSegmentKey({ tenantId, environment }: Realm, { event }: HistoryRecord): string {
  const month = event.acceptedAt.toISOString().slice(0, 7);
  const name = `${String(event.position).padStart(12, '0')}-${randomBytes(8).toString('hex')}.jsonl.gz`;
  return `tenant_id=${encodeURIComponent(tenantId)}/environment=${environment}/month=${month}/${name}`;
}

/** The records as JSON Lines, in gzip. */
export function packSegment(records: readonly HistoryRecord[]): Promise<Buffer> {
  return pipeline(chunksOf(records), createGzip(), buffer);
}

function* chunksOf(records: readonly HistoryRecord[]): Generator<string> {
  let chunk = '';
  for (const record of records) {
    chunk += writeLine(record);
    if (chunk.length < CHUNK_BYTES) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

/** `size` is that of the lines, in bytes. */
export async function unpackSegment(bytes: Buffer): Promise<{ records: HistoryRecord[]; size: number }> {
  const records: HistoryRecord[] = [];
  let size = 0;
  let rest = Buffer.alloc(0);
  for await (const chunk of createGunzip({ chunkSize: CHUNK_BYTES }).end(bytes) as AsyncIterable<Buffer>) {
    size += chunk.length;
    rest = Buffer.concat([rest, chunk]);
    for (let end; (end = rest.indexOf(LINE_BREAK)) !== -1; rest = rest.subarray(end + 1)) {
      records.push(readLine(rest.toString('utf8', 0, end)));
    }
  }
  return { records, size };
}

/** @throws StoreError unless the store gives exactly the bytes that were written. */
export async function fetchSegment(store: ObjectStore, object: SegmentObject): Promise<Buffer> {
  const bytes = await store.get(object.key, object.size);
  if (sha256(bytes).equals(object.sha256)) return bytes;
  throw new StoreError(`The store gave other bytes than were written to ${object.key}.`);
}

/** @throws StoreError if the installation has no store. */
export function demandStore(store: ObjectStore | undefined): ObjectStore {
  if (!store) throw new StoreError('AVISO_ARCHIVE_URL is not set, so the archive has no store.');
  return store;
}
