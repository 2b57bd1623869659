import type { Service } from './service-process';

const OWNERS: [RegExp, Service][] = [
  [/^\/v1\/(events|rejected-records|sources)\b/, 'fanout'],
  [
    /^\/v1\/(deliveries|evidence|exports|missed|recoveries|feed|subjects|timeline|search|stats|failing-endpoints|documents)\b/,
    'history',
  ],
  [/^\/api\/v1\/dte\/documentos\b/, 'history'],
];

export type Headers = Readonly<Record<string, string>>;

export interface Answer {
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- its shape is what the tests assert
  readonly body: any;
}

/** A REST client that sends each path to the service that owns it, as an ingress would. */
export class Api {
  constructor(
    private readonly urlOf: (service: Service) => string,
    private readonly headers: Headers = {},
  ) {}

  with(headers: Headers): Api {
    return new Api(this.urlOf, { ...this.headers, ...headers });
  }

  withKey(key: string): Api {
    return this.with({ authorization: `Bearer ${key}` });
  }

  /** The same caller, sending everything to one process. */
  at({ url }: { url: string }): Api {
    return new Api(() => url, this.headers);
  }

  get(path: string): Promise<Answer> {
    return this.request('GET', path);
  }

  post(path: string, body?: unknown): Promise<Answer> {
    return this.request('POST', path, body);
  }

  put(path: string, body?: unknown): Promise<Answer> {
    return this.request('PUT', path, body);
  }

  patch(path: string, body?: unknown): Promise<Answer> {
    return this.request('PATCH', path, body);
  }

  delete(path: string): Promise<Answer> {
    return this.request('DELETE', path);
  }

  /** A string or a buffer is sent as it is, and any other body as JSON. */
  async request(method: string, path: string, body?: unknown): Promise<Answer> {
    const owner = OWNERS.find(([prefix]) => prefix.test(path))?.[1] ?? 'subscriptions';
    const response = await fetch(this.urlOf(owner) + path, {
      method,
      headers: { ...(body !== undefined && { 'content-type': 'application/json' }), ...this.headers },
      body: body === undefined ? undefined : toBytes(body),
      signal: AbortSignal.timeout(60_000),
    });
    const text = await response.text();
    const headers = Object.fromEntries(response.headers);
    const isJson = /json\b/.test(headers['content-type'] ?? '');
    return { status: response.status, headers, text, body: isJson ? JSON.parse(text) : undefined };
  }
}

export function toBytes(value: unknown): Buffer {
  if (Buffer.isBuffer(value)) return value;
  return Buffer.from(typeof value === 'string' ? value : JSON.stringify(value));
}

/** The body of an answer that must have this status. */
export function bodyOf(answer: Answer, status = 200): Answer['body'] {
  if (answer.status !== status) throw new Error(`Expected ${status}, got ${answer.status}: ${answer.text}`);
  return answer.body;
}
