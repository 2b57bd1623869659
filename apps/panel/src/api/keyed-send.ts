import { ApiError, type Body, call, type ExtraHeaders } from './client';

export type Send = <Answer>(
  method: string,
  url: string,
  body?: Body,
  extra?: ExtraHeaders,
) => Promise<Answer>;

/** The keys of writes that may or may not have happened, by method and URL. They outlive the form that sent them. */
const unsettled = new Map<string, { key: string; content: string }>();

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
  const key = earlier?.content === content ? earlier.key : newKey();
  unsettled.set(write, { key, content });
  try {
    const answer = await call<Answer>(method, url, body, { 'Idempotency-Key': key, ...extra });
    unsettled.delete(write);
    return answer;
  } catch (error) {
    if (error instanceof ApiError && error.problem.code === 'idempotency_conflict') unsettled.delete(write);
    throw error;
  }
};
