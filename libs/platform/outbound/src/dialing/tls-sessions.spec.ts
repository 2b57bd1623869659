import { constants } from 'node:crypto';
import { createServer } from 'node:https';
import { createServer as createTcpServer } from 'node:net';
import { asClientCertificate, issueCertificate, makeCertificates } from '@aviso/testbed';
import { useReceivers } from '../../test/receivers';
import { useSender } from '../../test/use-sender';

const listen = useReceivers();
const { sender, dns } = useSender();
const { ca, root, valid, selfSigned, wrongName } = makeCertificates('erp.test');
const MINUTE_MS = 60_000;

afterEach(() => jest.restoreAllMocks());

/** It closes each connection after its answer, which says how the handshake went and who the client is. */
function shop(options = {}) {
  return createServer({ ...valid, ...options }, ({ socket }, response) => {
    const words = [socket.isSessionReused() ? 'resumed' : 'full', socket.getPeerCertificate().subject?.CN];
    response.setHeader('connection', 'close').end(words.join(' ').trim());
  });
}

const urlOf = async (server) => `https://erp.test:${(await listen(server)).port}/`;
const said = ({ excerpt, error }) => error ?? `${excerpt}`;

describe.each(['TLSv1.2', 'TLSv1.3'])('in %s', (maxVersion) => {
  it('a new connection resumes the session of the last', async () => {
    const [url, post] = [await urlOf(shop({ maxVersion })), sender({ ca })];

    expect([await post(url), await post(url), await post(url)].map(said)).toEqual([
      'full',
      'resumed',
      'resumed',
    ]);
  });

  it('each client certificate resumes only its own session', async () => {
    const url = await urlOf(shop({ maxVersion, ca, requestCert: true, rejectUnauthorized: false }));
    const [ana, luis] = ['ana', 'luis'].map((name) =>
      asClientCertificate(issueCertificate(name, { issuer: root })),
    );
    const post = sender({ ca });
    const answers = [];

    for (const clientCertificate of [ana, null, luis, ana, null])
      answers.push(said(await post(url, { tls: { clientCertificate } })));

    expect(answers).toEqual(['full ana', 'full', 'full luis', 'resumed ana', 'resumed']);
  });

  it("one endpoint's trust, or one name's, lets no other in", async () => {
    const { port } = await listen(shop({ maxVersion, ...selfSigned }));
    const [post, tls] = [sender(), { trustedCa: selfSigned.cert }];
    dns().zone.set('other.test', { a: ['127.0.0.1'] });

    expect(said(await post(`https://erp.test:${port}/`, { tls }))).toBe('full');
    expect(await post(`https://erp.test:${port}/`)).toMatchObject({
      error: expect.stringContaining('certificate'),
    });
    expect(await post(`https://other.test:${port}/`, { tls })).toMatchObject({
      error: expect.stringContaining('certificate'),
    });
  });

  it('a server that was refused is refused again', async () => {
    const [url, post] = [await urlOf(shop({ maxVersion, ...wrongName })), sender({ ca })];

    const answers = [await post(url), await post(url)];

    expect(answers).toMatchObject(Array(2).fill({ error: expect.stringContaining('certificate') }));
  });

  it('the server proves its name again every hour, however often it has renewed the ticket', async () => {
    const [url, post] = [await urlOf(shop({ maxVersion })), sender({ ca })];
    const startedAtMs = Date.now();
    const answers = [];

    for (const minutes of [0, 40, 59, 61, 62]) {
      jest.spyOn(Date, 'now').mockReturnValue(startedAtMs + minutes * MINUTE_MS);
      answers.push(said(await post(url)));
    }

    expect(answers).toEqual(['full', 'resumed', 'resumed', 'full', 'resumed']);
  });
});

it("a session ends with the server's certificate", async () => {
  const [url, post] = [await urlOf(shop()), sender({ ca })];
  const expiresAtMs = Date.now() + 2 * 24 * 60 * MINUTE_MS;
  const answers = [];

  for (const minutes of [-30, -20, 1]) {
    jest.spyOn(Date, 'now').mockReturnValue(expiresAtMs + minutes * MINUTE_MS);
    answers.push(said(await post(url)));
  }

  expect(answers).toEqual(['full', 'resumed', 'full']);
});

it('a server that has forgotten the session gets a full handshake on the same connection', async () => {
  const { port, sockets } = await listen(shop({ secureOptions: constants.SSL_OP_NO_TICKET }));
  const [url, post] = [`https://erp.test:${port}/`, sender({ ca })];

  expect([await post(url), await post(url)].map(said)).toEqual(['full', 'full']);
  expect(sockets).toHaveLength(2);
});

it('a server that hangs up on an offered session costs no attempt, and is offered none again', async () => {
  const secure = shop();
  let plainHelloBytes;
  const { port, sockets } = await listen(
    createTcpServer((socket) =>
      socket.once('data', (hello) => {
        // A ticket is all that makes one of this client's greetings longer than another.
        if (hello.length > (plainHelloBytes ??= hello.length)) socket.destroy();
        else secure.emit('connection', (socket.pause().unshift(hello), socket));
      }),
    ),
  );
  const [url, post] = [`https://erp.test:${port}/`, sender({ ca })];

  expect([await post(url), await post(url), await post(url)].map(said)).toEqual(['full', 'full', 'full']);
  expect(sockets).toHaveLength(4);
});
