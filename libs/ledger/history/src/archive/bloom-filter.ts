import { hash } from 'node:crypto';

// Filters are stored, so neither `PROBES` nor the hash may ever change.

const PROBES = 12;
/** With twelve probes, about one filter in a million claims a term that it was not given. */
const BYTES_PER_TERM = 4;
/** In a smaller filter, so many probes would coincide that this rate would not hold. */
const LEAST_BYTES = 64;

/** The numbers that choose a term's bits, each taken modulo the filter's length in bits. */
export function probesOf(term: string): number[] {
  const digest = hash('sha512', term, 'buffer');
  return Array.from({ length: PROBES }, (_, index) => digest.readUInt32BE(index * 4));
}

export function bloomFilterOf(terms: ReadonlySet<string>): Buffer {
  const filter = Buffer.alloc(Math.max(LEAST_BYTES, terms.size * BYTES_PER_TERM));
  for (const term of terms) {
    for (const probe of probesOf(term)) {
      const offset = (probe >>> 3) % filter.length;
      filter.writeUInt8(filter.readUInt8(offset) | (1 << (probe & 7)), offset);
    }
  }
  return filter;
}

/** An SQL condition: `filter` has the bit of each of `probes`. It stops at the first that is missing. */
export function hasEveryProbe(filter: string, probes: string): string {
  return `(
    SELECT true FROM unnest(${probes}::bigint[]) probe
    WHERE get_bit(substring(${filter} FROM ((probe >> 3) % octet_length(${filter}))::integer + 1 FOR 1), probe & 7) = 0
    LIMIT 1
  ) IS NULL`;
}
