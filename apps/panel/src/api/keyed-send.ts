import { type Body, call, type ExtraHeaders, isKeyUsed } from './client';

export type Send = <Answer>(
  method: string,
  url: string,
  body?: Body,
  extra?: ExtraHeaders,
) => Promise<Answer>;

interface Try {
  readonly key: string;
  readonly content: string;
  /** Until when, in milliseconds since 1970, the same request counts as a repeat of this one. */
  readonly repeatableUntil: number;
}

/** The keys of writes that may or may not have happened, by method and URL. They outlive the form that sent them. */
const unsettled = new Map<string, Try>();

const REPEAT_WITHIN_MS = 60_000;

/**
 * A repeated key gets the first try's answer, and nothing is done. That is wrong where the user may mean it anew:
 * - A PATCH that names no version, such as Enable, may have been undone since. Doing it twice does no harm.
 * - A POST with no body, such as Resend or Test, means "now", so a later one is another.
 */
function repeatableForMs(method: string, body?: Body, extra?: ExtraHeaders): number {
  if (method === 'PATCH' && !extra?.['If-Match']) return 0;
  return method === 'POST' && body === undefined ? REPEAT_WITHIN_MS : Infinity;
}

/** After another write, such as a new URL, the answer to an earlier Test or Resend is no longer the one that is wanted. */
function forgetPassingTries(): void {
  for (const [write, { repeatableUntil }] of unsettled)
    if (repeatableUntil < Infinity) unsettled.delete(write);
}

/** `randomUUID` is missing from a page that is served without TLS. */
function newKey(): string {
  return `panel-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
}

/** The key that the next try of a write will carry, if an earlier try is not known to have happened. */
export function unsettledKey(method: string, url: string): string | undefined {
  return unsettled.get(`${method} ${url}`)?.key;
}

/**
 * Sends a write with an idempotency key, which is used again until the write is known to have happened. A refusal
 * leaves a key unused, and says nothing about an earlier try. A POST keeps its key even if its body was edited
 * meanwhile: if the first try did create something, the API then says so and creates no other.
 */
export const send: Send = async <Answer>(method: string, url: string, body?: Body, extra?: ExtraHeaders) => {
  const write = `${method} ${url}`;
  const content = method === 'POST' ? '' : JSON.stringify([body, extra]);
  const earlier = unsettled.get(write);
  const key = earlier?.content === content && Date.now() < earlier.repeatableUntil ? earlier.key : newKey();
  try {
    const answer = await call<Answer>(method, url, body, { 'Idempotency-Key': key, ...extra });
    unsettled.delete(write);
    forgetPassingTries();
    return answer;
  } catch (error) {
    const repeatableUntil = Date.now() + repeatableForMs(method, body, extra);
    if (isKeyUsed(error)) unsettled.delete(write);
    else unsettled.set(write, { key, content, repeatableUntil });
    throw error;
  }
};
