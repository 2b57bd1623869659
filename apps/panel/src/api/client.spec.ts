import '../../test/browser-globals';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { once } from 'node:events';
import { call } from './client';
import { credential, signIn } from './credential';
import { send } from './keyed-send';

type Answer = (response: ServerResponse) => unknown;

let answer: Answer;
let url: string;
const keys: unknown[] = [];
const server = createServer((request, response) => {
  keys.push(request.headers['idempotency-key']);
  answer(response);
});

const saying =
  (status: number, body = ''): Answer =>
  (response) =>
    response.writeHead(status).end(body);
const cutOff: Answer = (response) =>
  response.writeHead(200, { 'Content-Length': 100 }).write('{"data":', () => response.destroy());

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
});
beforeEach(() => signIn('sk_test_1'));
afterAll(() => server.close());

test.each([
  ['a body that is cut off', cutOff, 0],
  ['an empty body', saying(200), 0],
  ["a proxy's page", saying(200, '<html>Back soon</html>'), 0],
  ["a proxy's 404", saying(404, '<html>Not found</html>'), 502],
  ["a proxy's 401", saying(401, '<html>Who are you?</html>'), 502],
])('%s is a failure of the service, and signs nobody out', async (_, given, status) => {
  answer = given;
  await expect(call('GET', url)).rejects.toMatchObject({ status });
  expect(credential.get().token).toBe('sk_test_1');
});

test("the API's 401 signs out", async () => {
  answer = saying(401, '{"code": "unauthenticated"}');
  await expect(call('GET', url)).rejects.toMatchObject({ status: 401 });
  expect(credential.get()).toEqual({ refusal: 'invalid' });
});

/** Sends a write for each step, and numbers their idempotency keys in the order of their first use. */
async function keysOf(
  method: string,
  steps: [body: string, answer: Answer][],
  extra = {},
): Promise<number[]> {
  keys.length = 0;
  for (const [body, given] of steps) {
    answer = given;
    await send(method, url, body, extra).catch(() => undefined);
  }
  return keys.map((key) => [...new Set(keys)].indexOf(key));
}

test('a POST keeps its key, through refusals and edits, until it is known to have happened', async () => {
  const used = await keysOf('POST', [
    ['a', cutOff],
    ['a', saying(429, '{"code": "rate_limited"}')],
    ['b', saying(409, '{"code": "idempotency_conflict"}')],
    ['b', saying(201, '{}')],
    ['b', saying(201, '{}')],
  ]);
  expect(used).toEqual([0, 0, 0, 1, 2]);
});

test('a PATCH of one version that undoes a lost one is a write of its own, and so is doing it again', async () => {
  const used = await keysOf(
    'PATCH',
    [
      ['enable', cutOff],
      ['enable', cutOff],
      ['disable', cutOff],
      ['enable', saying(204)],
    ],
    { 'If-Match': '"1"' },
  );
  expect(used).toEqual([0, 0, 1, 2]);
});

test('a PATCH that names no version is done anew, since somebody may have undone the lost one', async () => {
  const used = await keysOf('PATCH', [
    ['enable', cutOff],
    ['enable', saying(204)],
  ]);
  expect(used).toEqual([0, 1]);
});

test("a POST keeps its key when the conflict is about an event's own id", async () => {
  const used = await keysOf('POST', [
    ['a', saying(409, '{"code": "idempotency_conflict", "errors": [{"field": "id"}]}')],
    ['b', saying(202, '{}')],
  ]);
  expect(used).toEqual([0, 0]);
});

test('a lost Resend is repeated at once, but is another after a minute or after another write', async () => {
  const now = jest.spyOn(Date, 'now').mockReturnValue(0);
  async function resend(): Promise<unknown> {
    answer = cutOff;
    await send('POST', `${url}/resend`).catch(() => undefined);
    return keys.at(-1);
  }
  const first = await resend();
  expect(await resend()).toBe(first);
  now.mockReturnValue(61_000);
  const later = await resend();
  expect(later).not.toBe(first);
  await keysOf('PATCH', [['url', saying(204)]]);
  expect(await resend()).not.toBe(later);
  now.mockRestore();
});
