import { describeWith, startMailpit, UNKNOWN_DOMAIN } from '@aviso/harness/mailpit';
import { issueCertificate } from '@aviso/testbed';
import { judgeSmtpError, Smtp } from './smtp';

const login = { user: 'aviso', pass: 'a/pass:wörd' };

describeWith('mailpit')('a real SMTP server', () => {
  let pair, servers;
  beforeAll(async () => {
    pair = issueCertificate('mail', { extensions: ['subjectAltName=IP:127.0.0.1'] });
    const account = `${login.user}:${login.pass}`;
    servers = {
      starttls: await startMailpit({ tls: pair, login: account }),
      implicit: await startMailpit({ tls: { ...pair, isImplicit: true }, login: account }),
      clear: await startMailpit({ login: account }),
    };
  });
  afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));

  const post = (name, server, to = 'ana@acme.test') =>
    new Smtp({
      host: '127.0.0.1',
      port: servers[name].port,
      tls: 'required',
      ca: pair.cert,
      login,
      ...server,
    }).post({ from: 'avisos@dte.test', to, text: 'Hello' }, AbortSignal.timeout(30_000));

  test.each([
    ['starttls', 'required'],
    ['starttls', 'optional'],
    ['implicit', 'implicit'],
  ])('takes a message with a password over %s TLS that is %s', async (name, tls) => {
    const to = `${tls}@acme.test`;

    expect(await post(name, { tls }, to)).toEqual({ kind: 'sent' });
    expect(await servers[name].inbox(to)).toMatchObject([{ Username: login.user }]);
  });

  test.each([
    ['offers no TLS, though it would take the password', 'clear', {}, 'STARTTLS'],
    ['has a certificate of an unknown authority', 'starttls', { ca: undefined }, 'self-signed certificate'],
    ['has one on its TLS port', 'implicit', { tls: 'implicit', ca: undefined }, 'self-signed certificate'],
    ['refuses the password', 'starttls', { login: { ...login, pass: 'other' } }, 'user and password (535)'],
    ['wants a password', 'starttls', { login: undefined }, '530'],
  ])('is unavailable if it %s', async (_, name, server, cause) => {
    expect(await post(name, server)).toEqual({ kind: 'unavailable', error: expect.stringContaining(cause) });
    expect(await servers[name].inbox('ana@acme.test')).toEqual([]);
  });

  test('refuses a recipient that does not exist', async () => {
    expect(await post('starttls', {}, `ana@${UNKNOWN_DOMAIN}`)).toMatchObject({ kind: 'refused' });
  });
});

test.each([
  ['RCPT TO', '550 5.1.1 <ana.perez@acme.test>: User unknown', 'refused'],
  ['RCPT TO', '550 5.1.1 <ana.perez@acme.test>: User unknown in relay recipient table', 'refused'],
  ['RCPT TO', '550 <ana.perez@sender.test>: No such user', 'refused'],
  ['RCPT TO', '450 4.2.0 <ana.perez@acme.test>: Greylisted', 'deferred'],
  ['RCPT TO', '554 5.7.1 <ana.perez@acme.test>: Relay access denied', 'deferred'],
  ['RCPT TO', '550 relay not permitted', 'deferred'],
  ['RCPT TO', '553 5.1.8 <avisos@dte.test>: Sender address rejected', 'deferred'],
  ['RCPT TO', '421 4.3.2 Shutting down', 'unavailable'],
  ['DATA', '554 Message rejected: Email address is not verified', 'deferred'],
  ['MAIL FROM', '550 Not allowed', 'unavailable'],
])('at %s, "%s" means %s, and its address is not kept', (command, response, kind) => {
  const posting = judgeSmtpError({ message: response, command, response, responseCode: parseInt(response) });

  expect(posting).toEqual({ kind, error: expect.not.stringContaining('perez') });
});
