import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { createServer as createTcpServer } from 'node:net';
import { ManualClock } from '@aviso/harness/clock';
import { makeCertificates } from '@aviso/testbed';
import { useReceivers } from '../../test/receivers';
import { useSender } from '../../test/use-sender';

const listen = useReceivers();
const { dns, sender } = useSender();
const { ca, valid, expired } = makeCertificates('erp.test');
const answering = (status) => (_request, response) => response.writeHead(status).end();

/** Two servers on one port, at 127.0.0.1 and 127.0.0.2. */
async function pair(first, second) {
  const { port, sockets } = await listen(first);
  await listen(second, { host: '127.0.0.2', port });
  return { authority: `erp.test:${port}`, sockets };
}

describe('an answer names the address', () => {
  it('that took the message, on a new connection and on a kept one', async () => {
    const { port, sockets } = await listen(createServer(answering(200)), { host: '127.0.0.2' });
    dns().zone.set('erp.test', { a: ['127.0.0.1', '127.0.0.2'] });
    const post = sender();
    const answers = [await post(`http://erp.test:${port}/`), await post(`http://erp.test:${port}/`)];
    expect(answers.map(({ remoteAddress }) => remoteAddress)).toEqual(['127.0.0.2', '127.0.0.2']);
    expect(sockets).toHaveLength(1);
  });

  it('that failed, and none if nothing was dialled', async () => {
    const { port } = await listen(createTlsServer(expired));
    const post = sender({ ca });
    expect(await post(`https://erp.test:${port}/`)).toMatchObject({
      statusCode: null,
      remoteAddress: '127.0.0.1',
    });
    expect((await post(`https://unknown.test:${port}/`)).remoteAddress).toBeUndefined();
  });
});

describe('a name that moves to another address', () => {
  const move = () => dns().zone.set('erp.test', { a: ['127.0.0.2'] });

  it('is followed within a minute, however busy the old connection is', async () => {
    const { authority } = await pair(createServer(answering(200)), createServer(answering(202)));
    const clock = new ManualClock();
    const post = sender({ clock });
    const statuses = [];
    for (const stepMs of [0, 59_000, 1000]) {
      await clock.advance(stepMs);
      statuses.push((await post(`http://${authority}/`)).statusCode);
      move();
    }
    expect(statuses).toEqual([200, 200, 202]);
  });

  it.each([404, 503])('is followed after a %i', async (status) => {
    const { authority } = await pair(createServer(answering(status)), createServer(answering(202)));
    const post = sender();
    await Promise.all([post(`http://${authority}/`), post(`http://${authority}/`)]);
    move();
    expect((await post(`http://${authority}/`)).statusCode).toBe(202);
  });
});

it('a receiver that fails and has not moved keeps its connection, and is looked up once a second', async () => {
  const { port, sockets } = await listen(createServer(answering(500)));
  const post = sender({ clock: new ManualClock() });
  dns().queries.length = 0;
  for (let count = 0; count < 10; count++) await post(`http://erp.test:${port}/`);
  expect(sockets).toHaveLength(1);
  expect(dns().queries.filter((query) => query === 'A erp.test')).toHaveLength(2);
});

describe('a name with a broken address and a healthy one', () => {
  beforeEach(() => dns().zone.set('erp.test', { a: ['127.0.0.1', '127.0.0.2'] }));

  it.each([
    [
      'resets during TLS',
      () => createTcpServer((socket) => socket.once('data', () => socket.resetAndDestroy())),
    ],
    ['stalls during TLS', () => createTcpServer((socket) => socket.resume())],
    ['has an expired certificate', () => createTlsServer(expired)],
  ])('is reached in the same attempt when the first %s', async (_name, broken) => {
    const { authority, sockets } = await pair(broken(), createTlsServer(valid, answering(202)));
    expect((await sender({ ca })(`https://${authority}/`, { timeoutMs: 3000 })).statusCode).toBe(202);
    expect(sockets).toHaveLength(1);
  });

  it('is reached in the next attempt when the first takes the request and hangs up', async () => {
    const { authority } = await pair(
      createServer(({ socket }) => socket.destroy()),
      createServer(answering(202)),
    );
    const post = sender();
    expect((await post(`http://${authority}/`)).statusCode).toBeNull();
    expect((await post(`http://${authority}/`)).statusCode).toBe(202);
  });
});

describe('a short name', () => {
  const searchDomains = ['empty.test', 'corp.test'];

  it.each(['erp', 'erp.billing'])('such as %s is completed from the search list', async (name) => {
    const { port } = await listen(createServer(answering(202)));
    dns().zone.set(`${name}.corp.test`, { a: ['127.0.0.1'] });
    expect((await sender({}, { searchDomains })(`http://${name}:${port}/`)).statusCode).toBe(202);
  });

  it('passes the guard, and is not completed where no network is allowed', async () => {
    dns().zone.set('db.corp.test', { a: ['127.0.0.3'] });
    const url = `http://db:${(await listen(createServer(), { host: '127.0.0.3' })).port}/`;
    expect((await sender({}, { searchDomains })(url)).error).toContain('not dialled: 127.0.0.3');
    expect((await sender({}, { searchDomains, allowNetworks: [] })(url)).error).toBe('No such host: db');
  });

  it('never stands in for a name that exists', async () => {
    const { authority } = await pair(createServer(answering(200)), createServer(answering(202)));
    dns().zone.set('erp.test.corp.test', { a: ['127.0.0.2'] });
    expect((await sender({}, { searchDomains })(`http://${authority}/`)).statusCode).toBe(200);
  });
});
