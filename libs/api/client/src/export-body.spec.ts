import { inTurn, Receiver } from '@aviso/harness/receiver';
import { AvisoClient, backOff, CutShortError, ProblemError, UnexpectedAnswerError } from './index';

const headers = { 'content-type': 'text/csv', 'content-disposition': 'attachment; filename="a.csv"' };
const file = (body) => ({ status: 200, headers, body });
const problem = (status) => ({
  status,
  headers: { 'content-type': 'application/problem+json' },
  body: '{"code": "a_code", "detail": "Why."}',
});
/** Sends a whole row, so that only the way in which the answer ends can show that more was to come. */
const rowAndThen = (next) => (_request, response) => {
  response.writeHead(200, headers).write('a,b\n', () => next(response));
  return 'silence';
};

let server;
beforeEach(async () => (server = await Receiver.start()));
afterEach(() => server.stop());

async function exported(behaviour, options = {}) {
  server.behaviour = behaviour;
  const client = new AvisoClient({ url: server.url, key: 'a-key', retry: backOff({ firstWaitMs: 0 }) });
  let text = '';
  for await (const bytes of client.exportDeliveries(options)) text += bytes;
  return text;
}

it.each(['a,b\r\n', ''])('gives the whole export %j, after a refusal that passes', async (body) => {
  expect(await exported(inTurn(problem(503), file(body)), { query: { status: 'failed' } })).toBe(body);
  expect(server.requests[1].path).toMatch(/\/v1\/exports\/deliveries\?status=failed$/);
});

it.each([
  ['a broken connection', rowAndThen((response) => response.destroy()), {}, 'aborted'],
  ['a silence', rowAndThen(() => undefined), { timeoutMs: 500 }, 'nothing came for 0.5s'],
  ['a break that a proxy has hidden', file('a,b\n"'), {}, 'it ends in the middle of a row'],
])('throws for %s, and does not start again', async (_, behaviour, options, message) => {
  const error = await exported(behaviour, options).catch((error) => error);

  expect(error).toBeInstanceOf(CutShortError);
  expect([error.cause.message, server.requests.length]).toEqual([message, 1]);
});

it.each([
  ['a refusal', problem(403), ProblemError],
  ["a proxy's sign-in page", { status: 200, body: '<html>\n' }, UnexpectedAnswerError],
  ["another server's JSON", problem(200), UnexpectedAnswerError],
])('does not take %s for an export', async (_, reply, kind) => {
  await expect(exported(reply)).rejects.toBeInstanceOf(kind);
});
