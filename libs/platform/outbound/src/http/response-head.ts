import { Failure } from '../dialing/failures';
import { KEPT_HEADERS } from './kept-headers';

/** What servers write for a status line. The code has exactly three digits, and whatever follows it is ignored. */
const STATUS_LINE = /^HTTP\/\d(?:\.\d)?[ \t]+([1-9]\d\d)(?!\d)/i;
const TIDY_STATUS_LINE = /^HTTP\/1\.[01] \d{3}( [\t\x20-\x7e\x80-\xff]*)?$/;
const TIDY_FIELD = /^[\w!#$%&'*+.^`|~-]+:[\t\x20-\x7e\x80-\xff]*$/;
/** The headers that say how to read an answer, and what may follow it. */
const OBEYED_HEADERS = [
  'connection',
  'content-encoding',
  'content-length',
  'content-type',
  'keep-alive',
  'retry-after',
  'transfer-encoding',
] as const;
const READ_HEADERS = [...OBEYED_HEADERS, ...KEPT_HEADERS];
const READ_FIELD = new RegExp(`^(${READ_HEADERS.join('|')})[ \\t]*:`, 'i');
const LENGTH = /^\d{1,15}$/;

type FieldName = (typeof READ_HEADERS)[number];

/** The length of a body in bytes, or how else its end is known. */
export type Framing = number | 'chunked' | 'until closed';

export const NOT_HTTP = 'The answer is not valid HTTP/1.1';

/** A response's status, and the few headers that matter. A line that breaks the rules is noted, and never refused. */
export class ResponseHead {
  readonly statusCode: number;
  /** Every line so far follows RFC 9112, so no reader could see another end of this response than we do. */
  isTidy: boolean;
  private readonly fields = new Map<string, string[]>();
  /** The values of the header on the previous line, if it is one that is read. */
  private latest: string[] | undefined;

  constructor(private readonly statusLine: string) {
    const code = STATUS_LINE.exec(statusLine)?.[1];
    if (code === undefined) throw new Failure(NOT_HTTP);
    this.statusCode = Number(code);
    this.isTidy = TIDY_STATUS_LINE.test(statusLine);
  }

  /** No HTTP follows a 101, so it is the last word. */
  get isFinal(): boolean {
    return this.statusCode >= 200 || this.statusCode === 101;
  }

  add(line: string): void {
    this.isTidy &&= TIDY_FIELD.test(line);
    if (line.startsWith(' ') || line.startsWith('\t')) {
      this.latest?.push(`${this.latest.pop() ?? ''} ${line.trim()}`);
      return;
    }
    const field = READ_FIELD.exec(line);
    this.latest = undefined;
    if (!field) return;
    const name = (field[1] ?? '').toLowerCase();
    const value = line.slice(field[0].length).trim();
    this.latest = this.fields.get(name);
    if (this.latest) this.latest.push(value);
    else this.fields.set(name, (this.latest = [value]));
  }

  first(name: FieldName): string | undefined {
    return this.fields.get(name)?.[0]?.trim();
  }

  get framing(): Framing {
    if (this.hasNoBody) return 0;
    const codings = this.all('transfer-encoding');
    if (codings.includes('chunked')) return 'chunked';
    const length = this.first('content-length') ?? '';
    const isAgreed = this.fields.get('content-length')?.every((other) => other === length);
    return isAgreed && LENGTH.test(length) ? Number(length) : 'until closed';
  }

  /** Whether the server offers to take another request, and has said in exactly one way where this response ends. */
  get allowsReuse(): boolean {
    const connection = this.all('connection');
    const isOffered = this.statusLine.startsWith('HTTP/1.1') || connection.includes('keep-alive');
    if (!this.isTidy || !isOffered || connection.includes('close') || this.statusCode === 101) return false;

    const lengths = this.all('content-length');
    if (this.fields.has('transfer-encoding')) {
      const isChunked = this.all('transfer-encoding') === 'chunked' && this.statusLine.startsWith('HTTP/1.1');
      return isChunked && !this.hasNoBody && !this.fields.has('content-length');
    }
    // A server that gives a 204 a length may well send that body, which would be read as the next answer.
    return this.hasNoBody ? lengths === '' || lengths === '0' : LENGTH.test(lengths);
  }

  private get hasNoBody(): boolean {
    return this.statusCode === 204 || this.statusCode === 304 || this.statusCode === 101;
  }

  private all(name: FieldName): string {
    const values = this.fields.get(name);
    return (values?.length === 1 ? values[0] : values?.join(','))?.toLowerCase() ?? '';
  }
}
