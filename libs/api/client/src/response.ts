import type { IncomingMessage } from 'node:http';
import { ProblemError, UnexpectedAnswerError } from './errors';
import { readRetryAfterMs } from './http';
import { JsonText } from './json-text';
import type { Schemas } from './operations';

/** Gives the JSON of a successful answer, which is `null` if it has no body. Throws for any other answer. */
export function readResponse(
  url: string,
  method: string,
  response: IncomingMessage,
  bytes: Buffer,
): JsonText {
  const status = response.statusCode ?? 0;
  const json = response.headers['content-type']?.includes('json') ? parse(bytes) : undefined;
  if (status < 300 && json) return json;
  // A checkpoint is text, whose exact bytes are signed. For any other request, text is some other server's.
  const isText = response.headers['content-type']?.startsWith('text/plain');
  if (status === 200 && isText && url.endsWith('/v1/evidence/checkpoint'))
    return new JsonText(JSON.stringify(bytes.toString()));
  // Only deletions are answered with no body. For any other request, an empty 200 is some other server's.
  if (method === 'DELETE' && (status === 202 || status === 204)) return new JsonText('null');

  const body = json?.value;
  const error = isProblem(body)
    ? new ProblemError(status, body)
    : new UnexpectedAnswerError(url, status, body);
  error.retryAfterMs = readRetryAfterMs(response);
  throw error;
}

function parse(bytes: Buffer): JsonText | undefined {
  try {
    return new JsonText(bytes);
  } catch {
    return undefined;
  }
}

function isProblem(body: unknown): body is Schemas['Problem'] {
  return typeof (body as { code?: unknown } | null | undefined)?.code === 'string';
}
