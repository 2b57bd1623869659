/** The public REST API, as one key sees it. */
export class RestClient {
  constructor(
    private readonly url: string,
    readonly key: string,
    private readonly signal: AbortSignal,
  ) {}

  withKey(key: string): RestClient {
    return new RestClient(this.url, key, this.signal);
  }

  async call<T>(method: 'GET' | 'POST' | 'PATCH', path: string, body?: object): Promise<T> {
    const response = await this.fetch(method, path, body);
    if (response.ok) return (await response.json()) as T;
    throw new Error(`${method} ${path} answered ${response.status}: ${await response.text()}`);
  }

  /** A key that may not read endpoints gets 403. Only an unknown or revoked one gets 401. */
  async isKeyKnown(): Promise<boolean> {
    const response = await this.fetch('GET', '/v1/endpoints?limit=1');
    await response.arrayBuffer();
    return response.status !== 401;
  }

  private fetch(method: string, path: string, body?: object): Promise<Response> {
    return fetch(this.url + path, {
      method,
      headers: { authorization: `Bearer ${this.key}`, ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
      signal: this.signal,
    });
  }
}
