import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { whenOver } from '@aviso/access';
import { Refusal } from '@aviso/contracts';
import { Logger } from '@nestjs/common';
import { fastify } from 'fastify';
import { sendFile } from './send-file';

const OUTAGE = new Refusal('unavailable', 'unavailable', 'The database cannot be reached.');
const MEGABYTE = 'x'.repeat(1e6);

let server;
beforeAll(() => Logger.overrideLogger(false));
afterEach(() => server.close());

/** Serves these chunks once. `sent` resolves when the server has let go of the file. */
async function ask(chunks, { method = 'GET', stalledMs = undefined } = {}) {
  let sent;
  server = fastify({ forceCloseConnections: true }).get('/', (_, reply) => {
    sent = sendFile(reply, { name: 'a.csv', mediaType: 'text/csv', chunks }, whenOver(reply), stalledMs);
  });
  const [response] = await once(
    request(await server.listen({ host: '127.0.0.1', port: 0 }), { method }).end(),
    'response',
  );
  return { response, sent };
}

async function* failingAfter(...chunks) {
  yield* chunks;
  throw OUTAGE;
}

function endless() {
  const state = { made: 0, isReleased: false };
  async function* chunks() {
    try {
      for (; ; state.made++) yield MEGABYTE;
    } finally {
      state.isReleased = true;
    }
  }
  return { state, chunks: chunks() };
}

it('answers a failure before the first chunk as a problem, and not as a file', async () => {
  const { response } = await ask(failingAfter());

  expect([response.statusCode, response.headers['content-disposition']]).toEqual([503, undefined]);
  expect(JSON.parse(await text(response)).code).toBe('unavailable');
});

it('notes a later failure in the file, and breaks the answer off', async () => {
  const { response } = await ask(failingAfter('one\n"'));
  let received = '';
  response.on('data', (bytes) => (received += bytes));

  await expect(once(response, 'end')).rejects.toThrow('aborted');
  expect(received).toBe('one\n"INCOMPLETE EXPORT (unavailable)');
});

it("makes no more than the system's buffers hold for a reader that has stalled, and then cuts it off", async () => {
  const { state, chunks } = endless();
  const { response, sent } = await ask(chunks, { stalledMs: 300 });

  await sent;

  expect(state.isReleased).toBe(true);
  expect(state.made).toBeLessThan(50);
  await expect(text(response)).rejects.toThrow('aborted');
});

it('stops when the client goes', async () => {
  const { state, chunks } = endless();
  const { response, sent } = await ask(chunks);

  response.destroy();
  await sent;

  expect(state.isReleased).toBe(true);
});

it('makes only the first chunk for a HEAD', async () => {
  const { state, chunks } = endless();
  const { response, sent } = await ask(chunks, { method: 'HEAD' });

  await sent;

  expect([response.statusCode, state]).toEqual([200, { made: 0, isReleased: true }]);
});
