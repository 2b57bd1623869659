import { createServer } from 'node:net';
import { useReceivers } from '../../test/receivers';
import { useSender } from '../../test/use-sender';

const listen = useReceivers();
const { sender } = useSender();

/** What an attempt keeps of an answer with this status and these lines of headers. */
async function keptOf(status: number, lines: string[], target = {}) {
  const answer = [`HTTP/1.1 ${status} X`, ...lines, 'Content-Length: 0', '', ''].join('\r\n');
  const { url } = await listen(createServer((socket) => socket.once('data', () => socket.end(answer))));
  return (await sender()(url, target)).headers;
}

const USUAL = [
  'Server: nginx',
  'Date: Mon, 12 Oct 2026 16:15:04 GMT',
  'Content-Type: text/html',
  'Set-Cookie: session=secret',
  'WWW-Authenticate: Bearer token="secret"',
  'CF-Ray: 8f1-MIA',
  'X-Request-ID: req_1',
];

test('a success keeps only the id by which the receiver can find it', async () => {
  expect(await keptOf(200, USUAL)).toEqual({ 'x-request-id': 'req_1' });
});

test('a refusal also keeps who gave it and when, and no cookie', async () => {
  expect(await keptOf(503, [...USUAL, 'Retry-After: 20'])).toEqual({
    server: 'nginx',
    date: 'Mon, 12 Oct 2026 16:15:04 GMT',
    'content-type': 'text/html',
    'retry-after': '20',
    'x-request-id': 'req_1',
  });
});

test.each([
  ['https://www.erp.test/hook/', 'https://www.erp.test/hook/'],
  ['https://erp.test/hook?token=secret', 'https://erp.test/hook'],
  ['/login#access_token=secret', '/login'],
  ['/login;JSESSIONID=secret', '/login'],
  ['/sso/https%3A%2F%2Ferp.test%2Fhook%3Ftoken%3Dsecret', '/sso/https%3A%2F%2Ferp.test%2Fhook'],
  ['https://ana:secr@t@erp.test/a@b', 'https://erp.test/a@b'],
  ['https://erp.test?user=ana@secret.test', 'https://erp.test'],
  ['/facturación', '/facturación'],
  [`/${'a'.repeat(9_000)}`, `/${'a'.repeat(511)}…`],
])('a Location is kept without what may be a credential (%#)', async (location, kept) => {
  expect(await keptOf(302, [`Location: ${location}`])).toEqual({ location: kept });
});

test.each([
  ['https://chat.test/T0/secret/', 'https://chat.test/…'],
  ['/T0/secret/', '/…'],
])('where the path is a credential, the Location %s loses its own', async (location, kept) => {
  expect(await keptOf(308, [`Location: ${location}`], { hasSecretPath: true })).toEqual({ location: kept });
});

test('a value is bounded, and has no control characters', async () => {
  expect(await keptOf(500, ['Server: a\0b\x1b[2J', `Request-Id: ${'9'.repeat(5_000)}`])).toEqual({
    server: 'a b [2J',
    'request-id': `${'9'.repeat(100)}…`,
  });
});
