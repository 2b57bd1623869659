import { inspect } from 'node:util';
import { inTurn, Receiver } from '@aviso/harness/receiver';
import { AvisoClient, backOff, JsonText, NoAnswerError, ProblemError, UnexpectedAnswerError } from './index';

const EVENT = { tenant_id: 'acme', environment: 'test', type: 'invoice.issued', data: {} };
const DATA = '{ "total": 168.00,\r\n "n": 9007199254740993, "name": "Muñoz \\u00f1" }';
const ID = { path: { id: 'x' } };

const json = (status, body, headers = {}) => ({
  status,
  headers: { 'content-type': 'application/json', ...headers },
  body: typeof body === 'string' ? body : JSON.stringify(body),
});
const problem = (status, code = 'a_code', headers = {}) => json(status, { code, detail: 'Why.' }, headers);
const ACCEPTED = json(202, { id: 'evt_1' });
const hangUp = (_request, response) => (response.destroy(), 'silence');

let server;
beforeEach(async () => (server = await Receiver.start()));
afterEach(() => server.stop());

function clientOf(behaviour, options = {}) {
  server.behaviour = behaviour;
  const retry = backOff({ tries: 3, firstWaitMs: 0 });
  return new AvisoClient({ url: `http://127.0.0.1:${server.port}`, key: 'a-key', retry, ...options });
}
const failureOf = (call) =>
  call.then(
    () => Promise.reject(new Error('The call succeeded.')),
    (error) => error,
  );
const keysSent = () => server.requests.map(({ headers }) => headers['idempotency-key']);
const pathsSent = () => server.requests.map(({ path }) => path);

async function all(iterator) {
  const values = [];
  for await (const value of iterator) values.push(value);
  return values;
}

describe('a request', () => {
  it('has its path escaped, its query set, and the headers of its credential', async () => {
    const client = clientOf(json(200, { data: [] }), {
      url: `http://127.0.0.1:${server.port}/aviso/v1/`,
      actFor: { tenant: 'acme', environment: 'live' },
    });
    const options = { path: { subject: 'a/b ñ?' }, query: { limit: 5, cursor: undefined } };

    expect(await client.request('GET /v1/subjects/{subject}/events', options)).toEqual({ data: [] });
    expect(server.requests).toMatchObject([
      {
        method: 'GET',
        path: '/aviso/v1/subjects/a%2Fb%20%C3%B1%3F/events?limit=5',
        headers: { authorization: 'Bearer a-key', 'aviso-tenant': 'acme', 'aviso-environment': 'live' },
      },
    ]);
  });

  it.each([202, 204])('gives nothing for a deletion that is answered with %d', async (status) => {
    expect(await clientOf(status).request('DELETE /v1/tenants/{id}', ID)).toBeUndefined();
  });

  it('can give its whole answer, with the JSON as it was written', async () => {
    const client = clientOf(json(200, `{"data":${DATA}}`, { link: '<next>' }));
    const answer = await client.send('GET /v1/deliveries/{id}', ID);

    expect(answer).toMatchObject({
      status: 200,
      headers: { link: '<next>' },
      body: { data: { total: 168 } },
    });
    expect(answer.json.member('data').text).toBe(DATA);
  });

  it('asks for a token at each try', async () => {
    const tokens = ['old', 'new'];
    await clientOf(inTurn(503, ACCEPTED), { key: async () => tokens.shift() }).publish(EVENT);

    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer old', 'Bearer new']);
  });

  it.each([
    ['GET /v1/endpoints/{id}', { path: { id: '' } }, 'path.id'],
    ['DELETE /v1/endpoints/{id}', { path: { id: '..' } }, 'path.id'],
    ['GET /v1/endpoints/{id}', undefined, 'path.id'],
    ['GET v1/me', {}, 'a method and a path'],
    ['DELETE /v1/keys/{id}', { ...ID, idempotencyKey: 'k' }, 'takes no idempotency key'],
    ['POST /v1/events', { body: EVENT, idempotencyKey: ' ' }, 'is empty'],
    ['POST /v1/events', { body: EVENT, idempotencyKey: 'a\nb' }, 'Invalid character'],
  ])('is not sent if the call is mistaken: %s %j', async (name, options, message) => {
    const error = await failureOf(clientOf(ACCEPTED).request(name, options));

    expect(error).toMatchObject({ name: 'TypeError', message: expect.stringContaining(message) });
    expect(server.requests).toEqual([]);
  });

  it.each([{ url: 'localhost:8080' }, { url: undefined }, { key: undefined }])(
    'cannot be made by a client with %j',
    (options) => {
      expect(() => clientOf(200, options)).toThrow(TypeError);
    },
  );
});

describe('publishing', () => {
  it('sends raw data byte for byte, alone and in a batch', async () => {
    const event = { ...EVENT, data: new JsonText(DATA) };
    const client = clientOf(inTurn(ACCEPTED, json(202, { data: [{ id: 'evt_2' }, { id: 'evt_3' }] })));
    const text = JSON.stringify(EVENT).replace('{}', DATA);

    expect(await client.publish(event)).toEqual({ id: 'evt_1' });
    expect(await client.publishBatch([event, new JsonText(text)])).toEqual([
      { id: 'evt_2' },
      { id: 'evt_3' },
    ]);
    expect(server.requests.map((request) => request.text)).toEqual([text, `{"events":[${text},${text}]}`]);
  });

  it.each(['publish', 'publishBatch'])(
    '%s keeps one key through its tries, and no longer',
    async (method) => {
      const client = clientOf(inTurn(problem(503), 502, ACCEPTED));
      for (let call = 0; call < 2; call++) await client[method](method === 'publish' ? EVENT : [EVENT]);

      const [key, ...later] = keysSent();
      expect(key).toMatch(/^[\w-]{36}$/);
      expect(later).toEqual([key, key, expect.not.stringContaining(key)]);
    },
  );

  it('repeats the bytes of its first try, even if the caller has changed the event since', async () => {
    const event = { ...EVENT, data: { n: 1 } };
    await failureOf(clientOf(() => (event.data.n++, 503)).publish(event));

    expect(server.requests.map(({ text }) => JSON.parse(text).data.n)).toEqual([1, 1, 1]);
  });

  it("uses the caller's key, and adds none to an event that has its own", async () => {
    const client = clientOf(inTurn(503, ACCEPTED));
    const keyed = { ...EVENT, idempotency_key: 'own' };
    await client.publish(keyed);
    await client.publish(new JsonText(JSON.stringify(keyed)));
    await client.publish({ ...EVENT, idempotency_key: null }, { idempotencyKey: 'given' });

    expect(keysSent()).toEqual([undefined, undefined, undefined, 'given']);
  });

  it('gives up with the key, under which the caller can try again later', async () => {
    const error = await failureOf(clientOf(problem(503, 'unavailable')).publish(EVENT));

    expect(error).toMatchObject({ code: 'unavailable', isTransient: true });
    expect(keysSent()).toEqual(Array(3).fill(error.idempotencyKey));
  });
});

describe('retries', () => {
  const FAILURES = { 429: problem(429), 503: problem(503), 500: problem(500), 409: problem(409), hangUp };

  it.each([
    ['GET /v1/endpoints/{id}', ['429', '500', '503', 'hangUp']],
    ['PUT /v1/tenants/{id}', ['429', '500', '503', 'hangUp']],
    ['POST /v1/deliveries/{id}/resend', ['429', '500', '503', 'hangUp']],
    ['PATCH /v1/endpoints/{id}', ['429', '500', '503', 'hangUp']],
    ['DELETE /v1/endpoints/{id}', ['429', '500', '503', 'hangUp']],
    ['DELETE /v1/keys/{id}', ['429', '503']],
    ['POST /v1/rejected-records/{id}/redrive', ['429']],
  ])('%s is repeated only after %j', async (name, expected) => {
    const repeated = [];
    for (const [failure, behaviour] of Object.entries(FAILURES)) {
      await failureOf(clientOf(behaviour).request(name, ID));
      if (server.requests.splice(0).length > 1) repeated.push(failure);
    }
    expect(repeated).toEqual(expected);
  });

  it('any request is repeated if no connection was made', async () => {
    const stopped = await Receiver.start();
    const url = `http://127.0.0.1:${stopped.port}`;
    await stopped.stop();
    const retry = jest.fn(backOff({ tries: 2, firstWaitMs: 0 }));
    const error = await failureOf(
      clientOf(200, { url, retry }).request('POST /v1/rejected-records/{id}/redrive', ID),
    );

    expect(error).toBeInstanceOf(NoAnswerError);
    expect(error).toMatchObject({ origin: url, mayHaveArrived: false, cause: { code: 'ECONNREFUSED' } });
    expect(retry).toHaveBeenCalledTimes(2);
  });

  it.each([
    ['7', 7000],
    ['Fri, 01 Jan 2100 00:00:00 GMT', expect.any(Number)],
    ['Thu, 01 Jan 1970 00:00:00 GMT', undefined],
    ['soon', undefined],
  ])('the policy is told of Retry-After: %s', async (header, expected) => {
    const retry = jest.fn();
    await failureOf(
      clientOf(problem(429, 'rate_limited', { 'retry-after': header }), { retry }).publish(EVENT),
    );

    expect(retry.mock.calls.map(([error, tries]) => [error.retryAfterMs, tries])).toEqual([[expected, 1]]);
  });

  it.each([
    ['begun', 'silence'],
    ['ended', (_request, response) => (response.writeHead(202).write('{'), 'silence')],
  ])('a try fails if its answer has not %s in time', async (_name, behaviour) => {
    const client = clientOf(behaviour, { retry: backOff({ tries: 1 }) });
    const error = await failureOf(client.publish(EVENT, { timeoutMs: 50 }));

    expect(error).toMatchObject({ name: 'NoAnswerError', mayHaveArrived: true, isTransient: true });
  });

  it.each([
    ['before it starts', 0],
    ['during a try', 1],
    ['during a wait', 1],
  ])("a call that is aborted %s rejects with the signal's reason", async (when, requests) => {
    const controller = new AbortController();
    const reason = new Error('Stopping.');
    const abort = () => controller.abort(reason);
    const behaviour = when === 'during a try' ? () => (abort(), 'silence') : 503;
    const client = clientOf(behaviour, { retry: () => (setImmediate(abort), 3_600_000) });
    if (when === 'before it starts') abort();

    expect(await failureOf(client.publish(EVENT, { signal: controller.signal }))).toBe(reason);
    expect(server.requests).toHaveLength(requests);
  });
});

describe('errors', () => {
  it('a problem document becomes a ProblemError', async () => {
    const fields = {
      code: 'invalid_input',
      detail: 'type is wrong',
      errors: [{ field: 'type', message: 'is wrong' }],
    };
    const error = await failureOf(clientOf(json(422, fields)).publish(EVENT));

    expect(error).toBeInstanceOf(ProblemError);
    expect(error).toMatchObject({ ...fields, status: 422, isTransient: false });
    expect(error.message).toBe('422 invalid_input: type is wrong');
  });

  it.each([
    ['a redirect', { status: 307, headers: { location: '/elsewhere' } }],
    ['a web page', { status: 200, headers: { 'content-type': 'text/html' }, body: '<p>' }],
    ['an empty success', { status: 204 }],
    ['broken JSON', json(200, '{"id":')],
    ['an error in other JSON', json(404, { message: 'No.' })],
  ])('%s is an unexpected answer, and nothing more is sent', async (_name, reply) => {
    const error = await failureOf(clientOf(reply).publish(EVENT));

    expect(error).toBeInstanceOf(UnexpectedAnswerError);
    expect(error.status).toBe(reply.status);
    expect(server.requests).toHaveLength(1);
  });

  it('neither a client nor its errors show the key when they are logged', async () => {
    const client = clientOf(hangUp);
    const logged = inspect([client, await failureOf(client.publish(EVENT))], {
      depth: null,
      showHidden: true,
    });

    expect(logged).toContain('NoAnswerError');
    expect(logged).not.toContain('a-key');
  });
});

describe('a list', () => {
  const page = (data, next_cursor) => json(200, { data, next_cursor });

  it('is read to its end with the same filters, through an empty page and a failure', async () => {
    const client = clientOf(inTurn(page([1, 2], 'a'), page([], 'b'), 503, page([3], null)));

    expect(await all(client.list('GET /v1/deliveries', { query: { status: 'failed' } }))).toEqual([1, 2, 3]);
    expect(pathsSent()).toEqual(
      ['', '&cursor=a', '&cursor=b', '&cursor=b'].map((cursor) => `/v1/deliveries?status=failed${cursor}`),
    );
  });

  it('is not read further than its reader goes', async () => {
    for await (const item of clientOf(page([1, 2], 'a')).list('GET /v1/keys')) if (item === 2) break;

    expect(server.requests).toHaveLength(1);
  });

  it('is not mistaken for other JSON', async () => {
    await expect(all(clientOf(json(200, {})).list('GET /v1/keys'))).rejects.toThrow(UnexpectedAnswerError);
  });
});

describe('the feed', () => {
  const page = (ids, cursor, hasMore) =>
    json(
      200,
      `{"data":[${ids.map((id) => `{"id":"${id}","data":${DATA}}`)}],"next_cursor":"${cursor}","has_more":${hasMore}}`,
    );
  const pages = () => inTurn(page(['a'], 'c1', true), page([], 'c2', true), page(['b'], 'c3', false));

  it('gives data both parsed and as written, and ends where has_more does', async () => {
    const events = await all(clientOf(pages()).feed({ query: { since: 'then', types: 'a.*' } }));

    expect(events.map(({ id, data, rawData }) => [id, data.total, rawData.text])).toEqual([
      ['a', 168, DATA],
      ['b', 168, DATA],
    ]);
    expect(pathsSent()).toEqual([
      '/v1/feed?since=then&types=a.*',
      '/v1/feed?types=a.*&cursor=c1',
      '/v1/feed?types=a.*&cursor=c2',
    ]);
  });

  it('gives the cursor of every page, empty ones included', async () => {
    expect((await all(clientOf(pages()).feedPages())).map(({ cursor }) => cursor)).toEqual([
      'c1',
      'c2',
      'c3',
    ]);
  });

  it('also ends when it is read as a plain list', async () => {
    expect(await all(clientOf(pages()).list('GET /v1/feed'))).toHaveLength(2);
  });

  it('is followed past its end until the signal aborts', async () => {
    const controller = new AbortController();
    const client = clientOf(inTurn(page([], 'c1', false), page(['a'], 'c2', false)));
    const feed = client.feed({ follow: true, pollMs: 0, signal: controller.signal });

    expect((await feed.next()).value.id).toBe('a');
    controller.abort(new Error('Stopping.'));
    await expect(feed.next()).rejects.toThrow('Stopping.');
  });

  it.each(['null', '{"data":[]}', '{"data":[{}],"next_cursor":"c"}'])(
    'is not mistaken for %s',
    async (body) => {
      await expect(all(clientOf(json(200, body)).feed())).rejects.toThrow(UnexpectedAnswerError);
    },
  );
});
