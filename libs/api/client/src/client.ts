import { type IncomingMessage, validateHeaderValue } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { AvisoError, CutShortError, NoAnswerError, UnexpectedAnswerError } from './errors';
import { isExport, readExport } from './export-body';
import { type FeedEntry, type FeedEntryPage, type FeedOptions, readFeedPage } from './feed';
import { exchange, failedToConnect } from './http';
import type { JsonText, Sendable } from './json-text';
import type {
  ArgumentsOf,
  ItemOf,
  OperationName,
  OptionsOf,
  PagedOperationName,
  RequestOptions,
  ResultOf,
  Schemas,
  UntypedOptions,
} from './operations';
import { type PreparedRequest, prepareRequest } from './request';
import { readResponse } from './response';
import { backOff, isSafeToRepeat, type RetryPolicy } from './retries';

export interface AvisoClientOptions {
  /** Aviso's address, such as `https://aviso.example`. It may have a path, if a proxy serves Aviso under one. */
  readonly url: string;
  /** An API key or a token. A function is called before every try, so that it can renew a token. */
  readonly key: string | (() => string | Promise<string>);
  /** The tenant and environment that the admin key acts for. Aviso ignores this from any other credential. */
  readonly actFor?: { readonly tenant: string; readonly environment: 'test' | 'live' };
  /** How long one try may take, up to the last byte of its answer. The default is 30,000. */
  readonly timeoutMs?: number;
  /** The default is `backOff()`. */
  readonly retry?: RetryPolicy;
}

export interface AvisoResponse<Body> {
  /** The request's URL, without its query. */
  readonly url: string;
  readonly status: number;
  /** Their names are in lower case. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: Body;
  /** The body as Aviso wrote it, or `null` if there was none. */
  readonly json: JsonText;
}

interface AnyPage {
  readonly data: unknown[];
  readonly next_cursor: string | null;
  /** Only the feed has this, because its cursor is never null. */
  readonly has_more?: boolean;
}

/** Node's timers fire at once when they are given more than this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Aviso's REST API, as one credential sees it. */
export class AvisoClient {
  // A private field keeps the key out of `console.log` and of error reports.
  readonly #options: AvisoClientOptions;
  readonly #baseUrl: string;

  constructor(options: AvisoClientOptions) {
    const url = URL.canParse(options.url) ? new URL(options.url) : undefined;
    if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
      throw new TypeError('url must be an http or https address.');
    if (!options.key) throw new TypeError('key is not set.');
    this.#options = options;
    this.#baseUrl = url.origin + url.pathname.replace(/(\/v1)?\/*$/, '');
  }

  /** Resolves once Aviso has stored the event. However often the client tries, one call stores one event. */
  publish(
    event: Sendable<Schemas['PublishEvent']>,
    options?: RequestOptions,
  ): Promise<Schemas['AcceptedEvent']> {
    return this.request('POST /v1/events', { ...options, body: event });
  }

  /** Stores all of the events or none, and gives their ids in the same order. */
  async publishBatch(
    events: readonly Sendable<Schemas['PublishEvent']>[],
    options?: RequestOptions,
  ): Promise<Schemas['AcceptedEvent'][]> {
    return (await this.request('POST /v1/events/batch', { ...options, body: { events } })).data;
  }

  /** Calls any operation, and gives the body of its answer. */
  async request<Name extends OperationName>(
    name: Name,
    ...options: ArgumentsOf<Name>
  ): Promise<ResultOf<Name>> {
    return (await this.send(name, ...options)).body;
  }

  /** Calls any operation, and gives its whole answer. */
  send<Name extends OperationName>(
    name: Name,
    ...[options]: ArgumentsOf<Name>
  ): Promise<AvisoResponse<ResultOf<Name>>> {
    return this.#send(name, (options ?? {}) as UntypedOptions);
  }

  /** Yields every item of a list. `query.limit` is the size of a page, and does not end the list. */
  async *list<Name extends PagedOperationName>(
    name: Name,
    ...options: ArgumentsOf<Name>
  ): AsyncGenerator<ItemOf<Name>, void> {
    for await (const page of this.pages(name, ...options)) yield* (page as AnyPage).data as ItemOf<Name>[];
  }

  /** Yields every page of a list. A page is asked for only when the one before it has been taken. */
  async *pages<Name extends PagedOperationName>(
    name: Name,
    ...[given]: ArgumentsOf<Name>
  ): AsyncGenerator<ResultOf<Name>, void> {
    const options = (given ?? {}) as UntypedOptions;
    for (let { query } = options; ;) {
      const { url, status, body } = await this.#send<AnyPage | undefined>(name, { ...options, query });
      if (!Array.isArray(body?.data)) throw new UnexpectedAnswerError(url, status, body);
      yield body as unknown as ResultOf<Name>;
      if (!body.next_cursor || body.has_more === false) return;
      query = { ...query, cursor: body.next_cursor };
    }
  }

  /** Yields the feed's events in the order of their acceptance. */
  async *feed(options?: FeedOptions): AsyncGenerator<FeedEntry, void> {
    for await (const { events } of this.feedPages(options)) yield* events;
  }

  /** Yields the feed a page at a time. Empty pages are yielded too, because their cursors may have moved on. */
  async *feedPages({ follow, pollMs = 1000, ...options }: FeedOptions = {}): AsyncGenerator<
    FeedEntryPage,
    void
  > {
    for (let { query } = options; ;) {
      const { url, status, body, json } = await this.send('GET /v1/feed', { ...options, query });
      const page = readFeedPage(json);
      if (!page) throw new UnexpectedAnswerError(url, status, body);
      yield page;
      query = { ...query, since: undefined, cursor: page.cursor };
      if (page.hasMore) continue;
      if (!follow) return;
      await wait(pollMs, options.signal);
    }
  }

  /**
   * Yields the bytes of an export as they come, and throws a `CutShortError` unless they are whole. The time limit is
   * for each wait on Aviso, and not for the whole. Only a try that has yielded nothing is repeated.
   */
  async *exportDeliveries(
    options: OptionsOf<'GET /v1/exports/deliveries'> = {},
  ): AsyncGenerator<Uint8Array, void> {
    const request = prepareRequest(this.#baseUrl, 'GET /v1/exports/deliveries', options);
    const address = request.url.origin + request.url.pathname;
    const response = await this.#withRetries(request, options, async () => {
      const { response, bytes } = await this.#exchange(request, options, async (response) => ({
        response,
        bytes: isExport(response) ? undefined : await buffer(response),
      }));
      if (!bytes) return response;
      const { value } = readResponse(address, request.method, response, bytes);
      throw new UnexpectedAnswerError(address, response.statusCode ?? 0, value);
    });
    try {
      yield* readExport(response, this.#timeoutMs(options));
    } catch (error) {
      options.signal?.throwIfAborted();
      throw new CutShortError(error);
    }
  }

  async #send<Body>(name: string, options: UntypedOptions): Promise<AvisoResponse<Body>> {
    const request = prepareRequest(this.#baseUrl, name, options);
    const address = request.url.origin + request.url.pathname;
    return this.#withRetries(request, options, async () => {
      const { response, bytes } = await this.#exchange(request, options, async (response) => ({
        response,
        bytes: await buffer(response),
      }));
      const json = readResponse(address, request.method, response, bytes);
      const status = response.statusCode ?? 0;
      return {
        url: address,
        status,
        headers: response.headers,
        body: (json.value ?? undefined) as Body,
        json,
      };
    });
  }

  async #withRetries<Result>(
    request: PreparedRequest,
    { signal }: RequestOptions,
    tryOnce: () => Promise<Result>,
  ): Promise<Result> {
    const { retry = backOff() } = this.#options;
    for (let tries = 1; ; tries++) {
      try {
        return await tryOnce();
      } catch (error) {
        if (!(error instanceof AvisoError)) throw error;
        error.idempotencyKey = request.idempotencyKey;
        const waitMs = error.isTransient && isSafeToRepeat(request, error) ? retry(error, tries) : undefined;
        if (waitMs === undefined) throw error;
        await wait(waitMs, signal);
      }
    }
  }

  async #exchange<Result>(
    request: PreparedRequest,
    options: RequestOptions,
    read: (response: IncomingMessage) => Promise<Result>,
  ): Promise<Result> {
    const { method, url, body } = request;
    const { signal } = options;
    const headers = await this.#headersOf(request);
    const timeoutMs = this.#timeoutMs(options);
    signal?.throwIfAborted();
    return exchange(url, { method, headers, body, timeoutMs, signal }, read).catch((error: unknown) => {
      signal?.throwIfAborted();
      throw new NoAnswerError(url.origin, !failedToConnect(error), error);
    });
  }

  #timeoutMs({ timeoutMs }: RequestOptions): number {
    return Math.min(timeoutMs ?? this.#options.timeoutMs ?? 30_000, LONGEST_TIMER_MS);
  }

  async #headersOf({ body, idempotencyKey, ifVersion }: PreparedRequest): Promise<Record<string, string>> {
    const { key, actFor } = this.#options;
    const headers = {
      authorization: `Bearer ${typeof key === 'function' ? await key() : key}`,
      ...(actFor && { 'aviso-tenant': actFor.tenant, 'aviso-environment': actFor.environment }),
      ...(body && { 'content-type': 'application/json' }),
      ...(idempotencyKey && { 'idempotency-key': idempotencyKey }),
      ...(ifVersion !== undefined && { 'if-match': `"${ifVersion}"` }),
    };
    // Node would refuse a bad value only as it sends, where that would pass for an outage and be tried again.
    for (const [name, value] of Object.entries(headers)) validateHeaderValue(name, value);
    return headers;
  }
}

/** Rejects with the signal's own reason, where Node's `sleep` would wrap that in another error. */
async function wait(ms: number, signal: AbortSignal | undefined): Promise<void> {
  await sleep(Math.min(ms, LONGEST_TIMER_MS), undefined, { signal }).catch(() => signal?.throwIfAborted());
}
