import { isUtf8 } from 'node:buffer';
import { type Member, memberName } from './cut';
import { afterScalar, afterSpaces, afterString, byteAt } from './tokens';
import { type ParsedJson, readUnframed } from './unwrap';

const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** An event is at level 1, its `data` at level 2, and the lines of an invoice at this one. */
const SKIPPED_LEVEL = 3;
/** Parsing a shorter object or array takes less time than leaving it out. */
const LEAST_SKIPPED_BYTES = 256;
/** This bounds the recursion. */
const DEEPEST_LEVEL = 200;

/**
 * Reads an event, or a batch or the `data` of one, as `readUnframed` does, with one difference: in `json`, a long object or
 * array at the third level may be empty. All of the bytes are checked, but an invoice's lines are only passed on, and building
 * them would take several times as long as checking them.
 *
 * Whatever is not a plain JSON object or array is left to `readUnframed`, so that it alone words the refusals. So is an
 * object with a `payload`, which may be Kafka Connect's envelope, and then has its event at a deeper level.
 * @throws Refusal if the bytes are not JSON.
 */
export function skim(bytes: Buffer): ParsedJson {
  const first = byteAt(bytes, afterSpaces(bytes, 0));
  try {
    if ((first === OPEN_OBJECT || first === OPEN_ARRAY) && isUtf8(bytes)) return new Skimmer(bytes).read();
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  return readUnframed(bytes);
}

/** One pass over a JSON object or array, which checks it, cuts out an object's members, and gathers the text that is to be parsed. */
class Skimmer {
  private readonly members: Member[] = [];
  private keptText = '';
  /** The bytes before this index are in `keptText`, or have been skipped. */
  private keptUntil = 0;
  /** The deepest level so far in the member that is being read. */
  private deepest = 1;

  constructor(private readonly bytes: Buffer) {}

  /** @throws SyntaxError if the bytes are not JSON, have a `payload`, or nest too deep. */
  read(): ParsedJson {
    const { bytes, members } = this;
    this.afterValue(afterSpaces(bytes, 0), 1);
    // Anything that follows the value is in this text, and is refused here.
    return { json: JSON.parse(this.keptText + bytes.toString('utf8', this.keptUntil)), bytes, members };
  }

  private afterValue(start: number, level: number): number {
    const first = byteAt(this.bytes, start);
    if (first !== OPEN_OBJECT && first !== OPEN_ARRAY) return afterScalar(this.bytes, start);
    if (level > DEEPEST_LEVEL) throw new SyntaxError();
    if (level > this.deepest) this.deepest = level;
    const end = this.afterChildren(start, level, first === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_ARRAY);
    if (level === SKIPPED_LEVEL && end - start >= LEAST_SKIPPED_BYTES) {
      this.keptText += this.bytes.toString('utf8', this.keptUntil, start + 1);
      this.keptUntil = end - 1;
    }
    return end;
  }

  private afterChildren(start: number, level: number, closing: number): number {
    const { bytes } = this;
    let at = afterSpaces(bytes, start + 1);
    if (byteAt(bytes, at) === closing) return at + 1;
    for (;;) {
      at = closing === CLOSE_OBJECT ? this.afterMember(at, level) : this.afterValue(at, level + 1);
      at = afterSpaces(bytes, at);
      if (byteAt(bytes, at) === closing) return at + 1;
      if (byteAt(bytes, at) !== COMMA) throw new SyntaxError();
      at = afterSpaces(bytes, at + 1);
    }
  }

  private afterMember(start: number, level: number): number {
    const { bytes } = this;
    const nameEnd = afterString(bytes, start);
    const colon = afterSpaces(bytes, nameEnd);
    if (byteAt(bytes, colon) !== COLON) throw new SyntaxError();
    const valueStart = afterSpaces(bytes, colon + 1);
    if (level > 1) return this.afterValue(valueStart, level + 1);

    const name = memberName(bytes.toString('utf8', start, nameEnd));
    if (name === 'payload') throw new SyntaxError();
    this.deepest = 1;
    const end = this.afterValue(valueStart, 2);
    this.members.push({ name, bytes: bytes.subarray(valueStart, end), depth: this.deepest - 1 });
    return end;
  }
}
