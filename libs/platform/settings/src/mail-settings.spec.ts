import { readMailAndBrand } from './mail-settings';

const read = (url, more = {}) =>
  readMailAndBrand({ AVISO_SMTP_URL: url, AVISO_MAIL_FROM: 'avisos@dte.test', ...more }).mail;

test('mail is off without its variables, and half of them is an error', () => {
  expect(readMailAndBrand({}).mail).toBeUndefined();
  expect(() => read('')).toThrow('AVISO_SMTP_URL is not set');
  expect(() => read('smtp://relay.test', { AVISO_MAIL_FROM: '' })).toThrow('AVISO_MAIL_FROM is not set');
});

test.each([
  ['smtp://relay.test:25/', { host: 'relay.test', port: 25, tls: 'optional' }],
  ['SMTPS://[::1]', { host: '::1', port: 465, tls: 'implicit' }],
  [
    'smtp://ana@dte.test:a%2Fb+c%@relay.test',
    { host: 'relay.test', port: 587, tls: 'required', login: { user: 'ana@dte.test', pass: 'a/b+c%' } },
  ],
])('%s is read', (url, server) => expect(read(url).server).toEqual(server));

test.each([
  'relay.test:25',
  'https://ana:hunter2@relay.test',
  'smtp://ana:12/hunter2@relay.test',
  'smtp://ana:12#hunter2@relay.test',
  'smtp://hunter2@relay.test',
  'smtp://ana:hunter2@relay.test?ignoreTLS=true',
])('%s is refused, and not quoted', (url) => {
  expect(() => read(url)).toThrow(/^(?!.*hunter2).*AVISO_SMTP_URL must be a URL such as/s);
});

test.each(['optional', 'off'])('a password is refused if STARTTLS is %s', (AVISO_SMTP_STARTTLS) => {
  expect(read('smtp://relay.test', { AVISO_SMTP_STARTTLS }).server.tls).toBe(AVISO_SMTP_STARTTLS);
  expect(() => read('smtp://ana:hunter2@relay.test', { AVISO_SMTP_STARTTLS })).toThrow('only sent over TLS');
});

test('the sender may have a name', () => {
  const { from } = read('smtp://relay.test', { AVISO_MAIL_FROM: '"Facturación, S.A." <avisos@DTE.test>' });

  expect(from).toEqual({ name: 'Facturación, S.A.', address: 'avisos@dte.test' });
});
