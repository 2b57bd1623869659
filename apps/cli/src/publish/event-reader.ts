import { isObject, printable } from '@aviso/contracts';
import { cutItems, cutMembers, FRAME_BYTES, framedSchemaId, readText } from '@aviso/raw-json';

/** The text of one event, or why it cannot be read, with the line on which it starts. */
export type ReadEvent = { readonly line: number } & ({ readonly bytes: Buffer } | { readonly fault: string });

interface Line {
  readonly number: number;
  /** The bytes include the line end, because a line end inside `data` must reach the receiver. */
  readonly bytes: Buffer;
}

const NEWLINE = 0x0a;
/**
 * A first line that is not JSON may open a document or be a bad line of JSON Lines. If this many lines do not show
 * which, it is taken for a document.
 */
const LOOKAHEAD_LINES = 20;

/** Cuts events out of a stream: JSON Lines as they come, and documents of several lines once they are whole. */
export class EventReader {
  private layout: 'lines' | 'documents' | undefined;
  private unfinished: Buffer[] = [];
  private held: Line[] = [];
  private lineCount = 0;
  private previousText = '';

  push(chunk: Buffer): ReadEvent[] {
    const entries: ReadEvent[][] = [];
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start) + 1) > 0; start = end) {
      const line = Buffer.concat([...this.unfinished.splice(0), chunk.subarray(start, end)]);
      // In a schema registry's frame, a byte of the schema's id may happen to be that of a line end.
      if (line[0] === 0 && line[1] === 0 && line.length <= FRAME_BYTES) this.unfinished.push(line);
      else entries.push(this.take(line));
    }
    this.unfinished.push(chunk.subarray(start));
    return entries.flat();
  }

  end(): ReadEvent[] {
    const entries = this.take(Buffer.concat(this.unfinished));
    const texts = this.held.map(({ bytes }) => bytes.toString());
    if (!this.layout && texts.some(isObjectLine) && !isJson(texts.join(''))) this.layout = 'lines';
    return [...entries, ...this.release()];
  }

  private take(bytes: Buffer): ReadEvent[] {
    const line = { number: ++this.lineCount, bytes };
    const text = bytes.toString('utf8', framedSchemaId(bytes) === undefined ? 0 : FRAME_BYTES);
    if (text.trim() === '') {
      if (this.held.length > 0) this.held.push(line);
      return [];
    }
    this.layout ??= this.layoutShownBy(text);
    // No document has `}` and then `{` with no comma: these are objects one after another, as jq prints them.
    const finished = this.previousText === '}' && text.startsWith('{') ? this.release() : [];
    this.previousText = text.trimEnd();
    this.held.push(line);
    return this.layout === 'lines' ? [...finished, ...this.release()] : finished;
  }

  private layoutShownBy(text: string): typeof this.layout {
    const isFirst = this.held.length === 0;
    const mayBeNested = /[:,[]$/.test(this.previousText);
    if (isFirst ? isJson(text) : !mayBeNested && isObjectLine(text)) return 'lines';
    const opensDocument = isFirst && /^(\[\s*(\{|$)|\{$|\{\s*"events")/.test(text.trim());
    return opensDocument || this.held.length >= LOOKAHEAD_LINES ? 'documents' : undefined;
  }

  private release(): ReadEvent[] {
    const lines = this.held.splice(0);
    if (this.layout === 'lines') {
      return lines
        .filter(({ bytes }) => bytes.toString().trim() !== '')
        .flatMap(({ number, bytes }) => entriesOf(bytes, number));
    }
    return lines[0] ? entriesOf(Buffer.concat(lines.map(({ bytes }) => bytes)), lines[0].number) : [];
  }
}

function isObjectLine(text: string): boolean {
  return text.startsWith('{') && isJson(text);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text.trim());
    return true;
  } catch {
    return false;
  }
}

/** `JSON.parse` gives a position, or else quotes the text from ten characters before the fault. */
function offsetOfFault(text: string, message: string): number {
  const [, position] = /at position (\d+)/.exec(message) ?? [];
  const [, quoted] = /, \.\.\."(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(message) ?? [];
  return quoted === undefined ? Number(position ?? 0) : text.indexOf(quoted) + 10;
}

function entriesOf(document: Buffer, firstLine: number): ReadEvent[] {
  if (framedSchemaId(document) !== undefined) return [{ line: firstLine, bytes: document }];
  let text = '';
  let value: unknown;
  try {
    text = readText(document, 'The text');
    value = JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    const before = text.trimEnd().slice(0, offsetOfFault(text, message));
    const fault =
      error instanceof SyntaxError ? `Not valid JSON: ${printable(message.replace(/\s+/g, ' '))}` : message;
    return [{ line: firstLine + before.split('\n').length - 1, fault }];
  }

  const members = isObject(value) && Array.isArray(value.events) ? cutMembers(document) : [];
  const list = Array.isArray(value) ? document : members.length === 1 ? members[0]?.bytes : undefined;
  if (!list) return [{ line: firstLine, bytes: document }];

  let line = firstLine;
  let counted = 0;
  return cutItems(list).map(({ bytes }) => {
    for (; counted < bytes.byteOffset - document.byteOffset; counted++)
      if (document[counted] === NEWLINE) line++;
    return { line, bytes };
  });
}
