/**
 * Finds where JSON's strings, numbers and words end, and checks them on the way. Each function takes the index of a token's
 * first byte, and gives the index after its last. It throws a `SyntaxError` if the token is not JSON.
 */

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;

const SPACES = setOf(' \t\n\r');
const DIGITS = setOf('0123456789');
const HEX_DIGITS = setOf('0123456789abcdefABCDEF');
const EXPONENT_MARKS = setOf('eE');
const SIGNS = setOf('+-');
const SHORT_ESCAPES = setOf('"\\/bfnrt');
const UNICODE_ESCAPE = 0x75;
/** A string may hold any byte as it is, except a control character, a quote and a backslash. */
const PLAIN = new Uint8Array(256).fill(1, 0x20).with(QUOTE, 0).with(BACKSLASH, 0);
const [NULL, TRUE, FALSE] = [Buffer.from('null'), Buffer.from('true'), Buffer.from('false')];

/**
 * Gives 0 past the end, which no JSON has. After one read past the end of a truncated body, V8 would compile these loops
 * for `undefined` too, and they would take four times as long for every tenant from then on.
 */
export function byteAt(json: Buffer, at: number): number {
  return at < json.length ? (json[at] as number) : 0;
}

export function afterSpaces(json: Buffer, start: number): number {
  let at = start;
  while (SPACES[byteAt(json, at)]) at++;
  return at;
}

export function afterString(json: Buffer, start: number): number {
  if (byteAt(json, start) !== QUOTE) throw new SyntaxError();
  for (let at = start + 1; ; at = afterEscape(json, at)) {
    while (PLAIN[byteAt(json, at)]) at++;
    if (byteAt(json, at) === QUOTE) return at + 1;
  }
}

/** Passes a string, a number, `true`, `false` or `null`. */
export function afterScalar(json: Buffer, start: number): number {
  const first = byteAt(json, start);
  if (first === QUOTE) return afterString(json, start);
  return first === MINUS || DIGITS[first] ? afterNumber(json, start) : afterWord(json, start);
}

function afterEscape(json: Buffer, start: number): number {
  if (byteAt(json, start) !== BACKSLASH) throw new SyntaxError();
  if (SHORT_ESCAPES[byteAt(json, start + 1)]) return start + 2;
  if (byteAt(json, start + 1) !== UNICODE_ESCAPE) throw new SyntaxError();
  for (let at = start + 2; at < start + 6; at++) if (!HEX_DIGITS[byteAt(json, at)]) throw new SyntaxError();
  return start + 6;
}

function afterNumber(json: Buffer, start: number): number {
  let at = byteAt(json, start) === MINUS ? start + 1 : start;
  at = byteAt(json, at) === ZERO ? at + 1 : afterDigits(json, at);
  if (byteAt(json, at) === POINT) at = afterDigits(json, at + 1);
  if (!EXPONENT_MARKS[byteAt(json, at)]) return at;
  return afterDigits(json, SIGNS[byteAt(json, at + 1)] ? at + 2 : at + 1);
}

function afterDigits(json: Buffer, start: number): number {
  let at = start;
  while (DIGITS[byteAt(json, at)]) at++;
  if (at === start) throw new SyntaxError();
  return at;
}

function afterWord(json: Buffer, start: number): number {
  const first = byteAt(json, start);
  const word = first === NULL[0] ? NULL : first === TRUE[0] ? TRUE : FALSE;
  for (let index = 0; index < word.length; index++)
    if (byteAt(json, start + index) !== word[index]) throw new SyntaxError();
  return start + word.length;
}

/** A table that has 1 at the code of each of these characters. */
function setOf(characters: string): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, code) =>
    Number(characters.includes(String.fromCharCode(code))),
  );
}
