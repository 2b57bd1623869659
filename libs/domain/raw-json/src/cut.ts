/**
 * Cuts values out of JSON as the very bytes that were written, which parsing and writing again would alter
 * (168.00, 1e400, the order of numeric keys). The input must already be known to be valid JSON.
 */

export interface Cut {
  /** A view of the input, not a copy. */
  readonly bytes: Buffer;
  /** How deep objects and arrays nest: 0 for a scalar, 1 for `{}`. */
  readonly depth: number;
}

export interface Member extends Cut {
  readonly name: string;
}

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const SPACE = 0x20;

/** The members of an object in the order written, repeated names included. */
export function cutMembers(object: Buffer): Member[] {
  const cuts = cutChildren(object, object.indexOf(OPEN_OBJECT));
  const members: Member[] = [];
  for (let index = 0; index < cuts.length; index += 2) {
    const { bytes, depth } = cuts[index + 1] as Cut;
    members.push({ name: memberName((cuts[index] as Cut).bytes.toString()), bytes, depth });
  }
  return members;
}

export function cutItems(array: Buffer): Cut[] {
  return cutChildren(array, array.indexOf(OPEN_ARRAY));
}

/** A name as it is written in an object, without its quotes and escapes. */
export function memberName(quoted: string): string {
  return quoted.includes('\\') ? (JSON.parse(quoted) as string) : quoted.slice(1, -1);
}

/** Whatever stands between the commas and colons of the container that opens at `opening`. */
function cutChildren(json: Buffer, opening: number): Cut[] {
  const cuts: Cut[] = [];
  let start = -1;
  let end = -1;
  let level = 0;
  let depth = 0;

  for (let at = opening + 1; at < json.length; at++) {
    const byte = json[at] as number;
    if (byte <= SPACE) continue;
    const closes = byte === CLOSE_OBJECT || byte === CLOSE_ARRAY;

    if (level === 0 && (closes || byte === COMMA || byte === COLON)) {
      if (start >= 0) cuts.push({ bytes: json.subarray(start, end), depth });
      if (closes) break;
      start = -1;
      depth = 0;
      continue;
    }

    if (start < 0) start = at;
    if (byte === QUOTE) at = closingQuote(json, at);
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth = Math.max(depth, ++level);
    else if (closes) level--;
    end = at + 1;
  }
  return cuts;
}

function closingQuote(json: Buffer, opening: number): number {
  let at = opening + 1;
  while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at;
}
