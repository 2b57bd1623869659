import { randomUUID } from 'node:crypto';
import { KEYED_OPERATIONS } from './generated/facts';
import { JsonText, stringifyBody } from './json-text';
import type { UntypedOptions } from './operations';

/** All that stays the same from one try of a call to the next. */
export interface PreparedRequest {
  readonly method: string;
  readonly url: URL;
  readonly body?: Buffer;
  /** The value of the `Idempotency-Key` header. */
  readonly idempotencyKey?: string;
  readonly ifVersion?: number;
  /** Whether Aviso will recognise a repeat, by that header or by a key in the body. */
  readonly isKeyed: boolean;
}

export function prepareRequest(baseUrl: string, operation: string, options: UntypedOptions): PreparedRequest {
  const [method = '', template = ''] = operation.split(' ');
  // Without its slash, the path would become part of the host's name, and the key would go to another server.
  if (!template.startsWith('/'))
    throw new TypeError('An operation is a method and a path, as in "GET /v1/me".');
  const url = new URL(baseUrl + fillPath(template, options.path));
  for (const [name, value] of Object.entries(options.query ?? {})) {
    if (value !== undefined && value !== null) url.searchParams.set(name, String(value));
  }

  const isKeyed = KEYED_OPERATIONS.has(operation);
  if (options.idempotencyKey !== undefined && !isKeyed)
    throw new TypeError(`${operation} takes no idempotency key.`);
  if (options.idempotencyKey?.trim() === '') throw new TypeError('idempotencyKey is empty.');
  // Aviso refuses an event whose own key differs from the header, so such an event gets no key from the client.
  const needsKey = isKeyed && !hasOwnKey(options.body);
  return {
    method,
    url,
    body: options.body === undefined ? undefined : Buffer.from(stringifyBody(options.body)),
    idempotencyKey: options.idempotencyKey ?? (needsKey ? randomUUID() : undefined),
    ifVersion: options.ifVersion,
    isKeyed,
  };
}

function fillPath(template: string, values: UntypedOptions['path']): string {
  return template.replace(/\{(\w+)\}/g, (_match, name: string) => {
    const value = String(values?.[name] ?? '');
    // A URL drops such a segment, so the request would reach the whole list or another resource.
    if (/^\.{0,2}$/.test(value)) throw new TypeError(`path.${name} must not be empty, "." or "..".`);
    return encodeURIComponent(value);
  });
}

function hasOwnKey(body: unknown): boolean {
  const fields = (body instanceof JsonText ? body.value : body) as
    { idempotency_key?: unknown } | null | undefined;
  return (fields?.idempotency_key ?? null) !== null;
}
