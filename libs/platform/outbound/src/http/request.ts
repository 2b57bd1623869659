import { Failure } from '../dialing/failures';
import { requestTargetOf } from '../guard/endpoint-url';
import type { Message } from '../transport';

const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;
/** The transport alone decides where a request ends, and what becomes of its connection. */
const FRAMING = new Set(['content-length', 'transfer-encoding', 'connection']);

export interface HttpRequest {
  readonly url: URL;
  /** The request line and the headers, with one character for each byte. */
  readonly head: string;
  readonly body: Buffer;
  /** As in `Target`. */
  readonly excerptBytes: number | undefined;
}

/** The head of the POST that carries a message. Some firewalls refuse a request with no `Accept`, so it always has one. */
export function requestHeadOf(url: URL, { headers, body }: Message): string {
  let host = `host: ${url.host}\r\n`;
  let accept = 'accept: */*\r\n';
  let lines = '';
  for (const name of Object.keys(headers)) {
    const value = headers[name] as string;
    if (!NAME.test(name) || !VALUE.test(value)) throw new Failure('The request has an invalid header');
    const lowerName = name.toLowerCase();
    const line = `${name}: ${value}\r\n`;
    if (lowerName === 'host') host = line;
    else if (lowerName === 'accept') accept = line;
    else if (!FRAMING.has(lowerName)) lines += line;
  }
  const start = `POST ${requestTargetOf(url)} HTTP/1.1\r\n${host}connection: keep-alive\r\n`;
  return `${start}${lines}${accept}content-length: ${body.length}\r\n\r\n`;
}
