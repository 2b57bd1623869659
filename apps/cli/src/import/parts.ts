import { groupBy } from '@aviso/batching';
import { LIMITS } from '@aviso/contracts';
import type { ImportRow } from './rows';

/** A part of this size is answered in a second or so, and so shows progress and meets no time limit on a slow link. */
const PART = { rows: 150, bytes: 256 * 1024 };

/** This leaves room for the request's own punctuation. */
const LARGEST_PART = { rows: LIMITS.importRows, bytes: LIMITS.requestBytes - 1024 };

/**
 * Divides rows among requests. A tenant's rows stay together if one request can hold them, because each bears on the
 * others: its settings give its endpoints their profile, and its endpoints count towards one limit.
 */
export function partsOf(rows: readonly ImportRow[]): ImportRow[][] {
  const tenants = [...groupBy(rows, ({ fields }) => fields.tenant_id).values()];
  const pieces = tenants.flatMap((own) => {
    const keysLast = own.toSorted((one, other) => Number(one.kind === 'key') - Number(other.kind === 'key'));
    return pack(
      keysLast.map((row) => ({ rows: [row], bytes: Buffer.byteLength(JSON.stringify(row.fields)) + 1 })),
      LARGEST_PART,
    );
  });
  return pack(pieces, PART).map((part) => part.rows);
}

interface Piece {
  readonly rows: ImportRow[];
  bytes: number;
}

/** Joins neighbouring pieces for as long as they fit the size. */
function pack(pieces: readonly Piece[], size: typeof PART): Piece[] {
  const packed: Piece[] = [];
  for (const { rows, bytes } of pieces) {
    const last = packed.at(-1);
    if (last && last.rows.length + rows.length <= size.rows && last.bytes + bytes <= size.bytes) {
      last.rows.push(...rows);
      last.bytes += bytes;
    } else packed.push({ rows: [...rows], bytes });
  }
  return packed;
}
