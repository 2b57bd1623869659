import type { components } from '@aviso/client/openapi';
import { place } from '../address/place';
import { credential, refuse } from './credential';

export type Schemas = components['schemas'];
export type Endpoint = Schemas['EndpointView'];
export type Delivery = Schemas['DeliveryView'];
export type Attempt = Schemas['AttemptView'];
export type EventType = Schemas['EventTypeView'];
export type Profile = Schemas['ProfileView'];
export type DestinationType = Endpoint['type'];
export type Params = Record<string, string | number | null | undefined>;

/** A request that failed. Its status is 0 if no whole answer came from the API. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly problem: Partial<Schemas['Problem']> = {},
  ) {
    super(problem.detail);
  }
}

/**
 * Whether an earlier request used this one's Idempotency-Key. The same code with faulty fields is about something else:
 * an event whose own id was used for another.
 */
export function isKeyUsed(error: unknown): boolean {
  return (
    error instanceof ApiError &&
    error.problem.code === 'idempotency_conflict' &&
    !error.problem.errors?.length
  );
}

/** A path with each value escaped: path`/v1/endpoints/${id}`. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export function withParams(base: string, params: Params): string {
  const given = Object.entries(params).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `${base}?${new URLSearchParams(given).toString()}` : base;
}

export type Body = object | string;
export type ExtraHeaders = Record<string, string | undefined>;

/** A service that has frozen keeps its connections open, so only the clock shows that no answer is coming. */
const READ_TIMEOUT_MS = 20_000;
const WRITE_TIMEOUT_MS = 60_000;
export const TIMED_OUT = 504;

/** These say something about a key or a resource, so they are believed only from the API, and not from a proxy. */
const VERDICTS = [401, 403, 404, 410];

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function unanswered(cause?: Error): never {
  throw new ApiError(cause?.name === 'TimeoutError' ? TIMED_OUT : 0);
}

function refusalOf(status: number, text: string): ApiError {
  const problem = parsed(text) as ApiError['problem'] | undefined;
  if (problem?.code) return new ApiError(status, problem);
  return new ApiError(VERDICTS.includes(status) ? 502 : status);
}

/** Gives a successful answer whose body has not been read, and throws for any other. */
async function open(url: string, request: RequestInit, extra: ExtraHeaders = {}): Promise<Response> {
  const { token } = credential.get();
  const actingFor = place.get();
  const headers = Object.entries({
    Authorization: `Bearer ${token}`,
    'Aviso-Tenant': actingFor?.tenantId,
    'Aviso-Environment': actingFor?.environment,
    ...extra,
  }).filter((header): header is [string, string] => header[1] !== undefined);
  const response = await fetch(url, { ...request, headers, cache: 'no-store', redirect: 'error' }).catch(
    unanswered,
  );
  if (response.ok) return response;
  const refusal = refusalOf(response.status, await response.text().catch(unanswered));
  if (refusal.status === 401) refuse(token, 'invalid');
  throw refusal;
}

/** The answer's JSON as text, for payloads, which parsing would alter. A string body is sent as it is. */
export async function callForText(
  method: string,
  url: string,
  body?: Body,
  extra?: ExtraHeaders,
): Promise<string> {
  const request = {
    method,
    body: typeof body === 'object' ? JSON.stringify(body) : body,
    signal: AbortSignal.timeout(method === 'GET' ? READ_TIMEOUT_MS : WRITE_TIMEOUT_MS),
  };
  const response = await open(url, request, extra);
  const text = await response.text().catch(unanswered);
  if (response.status === 204) return '{}';
  return parsed(text) === undefined ? unanswered() : text;
}

/** Reads a whole export, which the browser keeps on disk if it is large. It has no time limit, so give a way to cancel it. */
export async function callForFile(
  url: string,
  signal: AbortSignal,
  onProgress: (bytes: number) => void,
): Promise<File> {
  const { headers, body } = await open(url, { signal });
  const name = /^attachment; filename="(.+)"$/.exec(headers.get('content-disposition') ?? '')?.[1];
  if (!name || !body) return unanswered();
  let bytes = 0;
  const counting = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      onProgress((bytes += chunk.length));
      output.enqueue(chunk);
    },
  });
  const content = await new Response(body.pipeThrough(counting)).blob().catch(unanswered);
  // A proxy may end a broken answer as if it were whole. The API never pauses at the end of a row, so that shows here.
  if (content.size > 0 && (await content.slice(-1).text()) !== '\n') return unanswered();
  return new File([content], name, { type: headers.get('content-type') ?? '' });
}

/** Asks the API. Anything that changes something goes through `useWrite` instead. */
export async function call<Answer>(
  method: string,
  url: string,
  body?: Body,
  extra?: ExtraHeaders,
): Promise<Answer> {
  return JSON.parse(await callForText(method, url, body, extra)) as Answer;
}
