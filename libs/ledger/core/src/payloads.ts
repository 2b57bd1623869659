import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { sha256 } from '@aviso/evidence';
import { onlyRow, type Session, unprepared } from '@aviso/postgres';

/**
 * An event's payload is stored as it was published, in `data`, or packed, in `packed_data`. A packed payload is the byte
 * `PACKED`, the payload's size in four bytes, its SHA-256, and then the payload in Brotli. SQL can thus weigh and compare
 * payloads that it cannot read. No JSON starts with that byte, so the two forms can also share a column or a result.
 *
 * PostgreSQL's own compression leaves an invoice a third larger, and would send it to each reader whole, in hex.
 */
const PACKED = 1;
const SIZE_AT = 1;
const DIGEST_AT = SIZE_AT + 4;
const BROTLI_AT = DIGEST_AT + 32;

/** A smaller payload would gain too little for the time that it takes. */
const LEAST_PACKED_BYTES = 2_000;
/** No payload is nearly this large. The bound keeps a damaged size from taking gigabytes of memory. */
const BELIEVABLE_BYTES = 16 * 2 ** 20;
/** Higher qualities cost much more and gain little. A larger window would take longer to set up than an invoice to pack. */
const PARAMS = { [constants.BROTLI_PARAM_QUALITY]: 2, [constants.BROTLI_PARAM_LGWIN]: 16 };

const READ_FORMATS = unprepared<{ packs: boolean }>('SELECT packs_payloads AS packs FROM ledger.formats');

/** Whether every release that has run on this database can read packed payloads. */
export async function packsByDefault(session: Session): Promise<boolean> {
  return onlyRow(await session.run(READ_FORMATS)).packs;
}

/**
 * The same event, with a function that packs its payload, unless that is too small to pack. The work is done only when the
 * event is about to be stored, and only once, however often its transaction has to be tried.
 */
export function withPacking<Event extends { readonly data: Buffer }>(
  event: Event,
): Event & { readPacked?: () => Buffer } {
  if (event.data.length < LEAST_PACKED_BYTES) return event;
  let packed: Buffer | undefined;
  return { ...event, readPacked: () => (packed ??= packPayload(event.data)) };
}

function packPayload(data: Buffer): Buffer {
  const head = Buffer.allocUnsafe(DIGEST_AT);
  head.writeUInt8(PACKED);
  head.writeUInt32BE(data.length, SIZE_AT);
  const compressed = brotliCompressSync(data, { params: PARAMS, chunkSize: data.length >> 1 });
  return Buffer.concat([head, sha256(data), compressed]);
}

export function isPacked(stored: Buffer): boolean {
  return stored[0] === PACKED;
}

/**
 * Gives a stored payload as it was published.
 * @throws Error if it is packed and has been damaged.
 */
export function unpackPayload(stored: Buffer): Buffer {
  if (!isPacked(stored)) return stored;
  let cause: unknown;
  try {
    // With room for one byte more than the payload, Node makes one buffer and copies nothing.
    const chunkSize = Math.min(stored.readUInt32BE(SIZE_AT), BELIEVABLE_BYTES) + 1;
    const data = brotliDecompressSync(stored.subarray(BROTLI_AT), { chunkSize, maxOutputLength: chunkSize });
    // Brotli has no checksum, and one changed bit often gives another invoice without an error.
    if (sha256(data).equals(stored.subarray(DIGEST_AT, BROTLI_AT))) return data;
  } catch (error) {
    cause = error;
  }
  throw new Error('A compressed payload in ledger.events is damaged.', { cause });
}

/** The same row, with its `data` unpacked. */
export function withUnpacked<Row extends { readonly data: Buffer }>(row: Row): Row {
  return { ...row, data: unpackPayload(row.data) };
}

/** SQL for the stored payload of a row of `ledger.events`, which `unpackPayload` reads. */
export function storedPayloadOf(event: string): string {
  return `coalesce(${event}.data, ${event}.packed_data)`;
}

/** SQL for the size of an event's payload as it was published. */
export function payloadSizeOf(event: string): string {
  return `coalesce(length(${event}.data), ${sizeInHead(`${event}.packed_data`)})`;
}

/** SQL for the same size, of a value that `storedPayloadOf` gave. */
export function sizeOfStored(stored: string): string {
  return `CASE WHEN get_byte(substring(${stored} FOR 1), 0) = ${PACKED} THEN ${sizeInHead(stored)} ELSE length(${stored}) END`;
}

/** SQL for the SHA-256 of an event's payload as it was published, in hex. */
export function payloadDigestOf(event: string): string {
  return `encode(coalesce(sha256(${event}.data), ${partOf(`${event}.packed_data`, DIGEST_AT, BROTLI_AT)}), 'hex')`;
}

function sizeInHead(packed: string): string {
  return `('x' || encode(${partOf(packed, SIZE_AT, DIGEST_AT)}, 'hex'))::bit(32)::integer`;
}

function partOf(packed: string, start: number, end: number): string {
  return `substring(${packed} FROM ${start + 1} FOR ${end - start})`;
}
