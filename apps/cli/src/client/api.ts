import { randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isObject } from '@aviso/contracts';
import { explain, UsageError } from '../failure';
import { exchange, retryAfterMs } from './http';
import { note, printable } from './terminal';

export type Method = 'GET' | 'POST' | 'PATCH' | 'DELETE';
export type Query = Record<string, string | number | undefined>;

export interface Call {
  readonly query?: Query;
  /** Bytes go as they are. */
  readonly body?: object | Buffer;
  readonly signal?: AbortSignal;
}

const TIMEOUT_MS = 60_000;
const TRIES = 10;

/** Aviso's refusal, or its silence, which has no `status`. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status?: number,
    readonly code?: string,
  ) {
    super(printable(message));
  }

  get isOutage(): boolean {
    return this.status === undefined || this.status === 429 || this.status >= 500;
  }
}

/** The public REST API, as one credential sees it. */
export class Api {
  constructor(
    readonly url: string,
    readonly key: string,
    private readonly headers: Record<string, string>,
  ) {}

  async json<Answer>(method: Method, path: string, call?: Call): Promise<Answer> {
    return JSON.parse((await this.bytes(method, path, call)).toString()) as Answer;
  }

  /** Waits and asks again after a 429 or a 503, under one idempotency key. */
  async bytes(method: Method, path: string, { query = {}, body, signal }: Call = {}): Promise<Buffer> {
    const url = new URL(this.url + path);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const headers = {
      ...this.headers,
      authorization: `Bearer ${this.key}`,
      ...(body && { 'content-type': 'application/json' }),
      ...(method === 'POST' && { 'idempotency-key': randomUUID() }),
    };
    const sent = Buffer.isBuffer(body) ? body : body && JSON.stringify(body);

    for (let tries = 1; ; tries++) {
      const { response, bytes } = await exchange(
        url,
        { method, headers, body: sent, timeoutMs: TIMEOUT_MS, signal },
        async (response) => ({ response, bytes: await buffer(response) }),
      ).catch((error: unknown) => {
        signal?.throwIfAborted();
        throw new ApiError(
          `Aviso did not answer at ${url.origin} (${explain(error)}). Is it running, and is --url right?`,
        );
      });
      const status = response.statusCode ?? 0;
      const isJson = response.headers['content-type']?.includes('json') ?? false;
      if (status === 204 || (status < 300 && isJson)) return bytes;

      const waitMs = retryAfterMs(response);
      if (waitMs === undefined || tries === TRIES) throw refusalOf(url, status, isJson ? bytes : undefined);
      if (tries === 1) note(`Aviso answered ${status}. Trying again in ${Math.ceil(waitMs / 1000)}s.`);
      await sleep(waitMs, undefined, { signal });
    }
  }
}

/** A path whose values are escaped. */
export function route(parts: TemplateStringsArray, ...values: string[]): string {
  // An unset shell variable would otherwise ask for the whole list.
  if (values.some((value) => /^\.*$/.test(value.trim()))) throw new UsageError('The id is empty.');
  return String.raw(parts, ...values.map((value) => encodeURIComponent(value.trim())));
}

function refusalOf(url: URL, status: number, json: Buffer | undefined): ApiError {
  const problem: unknown = json?.length ? JSON.parse(json.toString()) : undefined;
  if (isObject(problem) && typeof problem.code === 'string') {
    const hint = problem.code === 'tenant_required' ? ' With the admin key, give --tenant.' : '';
    return new ApiError(`${status} ${problem.code}: ${String(problem.detail)}${hint}`, status, problem.code);
  }
  return new ApiError(
    `${url.origin}${url.pathname} answered ${status}, and not as Aviso does. Is --url right?`,
    status,
  );
}
