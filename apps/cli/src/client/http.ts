import { once } from 'node:events';
import { request as requestHttp, type IncomingMessage } from 'node:http';
import { request as requestHttps } from 'node:https';

export interface HttpRequest {
  readonly method: string;
  readonly headers: Record<string, string>;
  readonly body?: Buffer | string;
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
}

const LONGEST_WAIT_MS = 3_600_000;

/** Follows no redirect. It is not `fetch`, which refuses ports that local servers use, such as 6000. */
export async function exchange<Result>(
  url: URL,
  { method, headers, body, timeoutMs, signal }: HttpRequest,
  read: (response: IncomingMessage) => Promise<Result>,
): Promise<Result> {
  const request = (url.protocol === 'https:' ? requestHttps : requestHttp)(url, { method, headers, signal });
  const deadline = setTimeout(
    () => request.destroy(new Error(`no answer in ${timeoutMs / 1000}s`)),
    timeoutMs,
  );
  try {
    // An error after the response has begun reaches whoever reads it.
    const [response] = await once(request.on('error', () => undefined).end(body), 'response');
    return await read(response as IncomingMessage);
  } finally {
    clearTimeout(deadline);
  }
}

/** How long a 429 or a 503 asks us to wait: its `Retry-After`, in seconds or as a date, or else a second. */
export function retryAfterMs({ statusCode, headers }: IncomingMessage): number | undefined {
  if (statusCode !== 429 && statusCode !== 503) return undefined;
  const text = headers['retry-after'] ?? '';
  const waitMs = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Math.min(waitMs > 0 ? waitMs : 1000, LONGEST_WAIT_MS);
}
