import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually, freePort, issueCertificate, type KeyPair } from '@aviso/testbed';
import { folderWith, runServer } from './queues/programs';

export { describeWith } from './queues/programs';

/** Addresses at this domain do not exist, as far as the server is concerned. */
export const UNKNOWN_DOMAIN = 'nobody.invalid';

interface Options {
  /** With a key pair the server demands TLS: by STARTTLS, or from the first byte. */
  readonly tls?: KeyPair & { readonly isImplicit?: boolean };
  /** The `user:password` that it demands. Without `tls`, it takes them in the clear. */
  readonly login?: string;
}

/** Mailpit, a real SMTP server, on loopback. It relays nothing, asks for no newer version and looks up no name. */
export async function startMailpit({ tls, login }: Options = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'aviso-mailpit-'));
  const saved = async (name: string, text: string) => {
    await writeFile(join(folder, name), text);
    return join(folder, name);
  };
  const port = await freePort();
  const web = `127.0.0.1:${await freePort()}`;
  const server = await runServer(
    [
      join(folderWith('mailpit'), 'mailpit'),
      '--disable-version-check',
      '--smtp-disable-rdns',
      '--enable-chaos',
      `--smtp=127.0.0.1:${port}`,
      `--listen=${web}`,
      `--database=${join(folder, 'mail.db')}`,
      '--smtp-allowed-recipients=\\.test$',
      ...(login ? [`--smtp-auth-file=${await saved('login', login)}`] : []),
      ...(login && !tls ? ['--smtp-auth-allow-insecure'] : []),
      ...(tls
        ? [
            `--smtp-tls-cert=${await saved('cert', tls.cert)}`,
            `--smtp-tls-key=${await saved('key', tls.key)}`,
            tls.isImplicit ? '--smtp-require-tls' : '--smtp-require-starttls',
          ]
        : []),
    ],
    { HOME: folder },
    '[smtpd] starting',
  );
  const ask = async (path: string, init?: RequestInit) =>
    (await fetch(`http://${web}/api/v1/${path}`, init)).json();
  await eventually(() => ask('messages'));

  return {
    port,
    caFile: join(folder, 'cert'),
    /** The messages for an address, oldest first, as Mailpit has parsed them: `Subject`, `Text`, `HTML` and more. */
    async inbox(address: string) {
      const { messages } = await ask(`search?query=${encodeURIComponent(`to:"${address}"`)}`);
      return Promise.all(messages.toReversed().map(({ ID }) => ask(`message/${ID}`)));
    },
    headersOf: ({ ID }) => ask(`message/${ID}/headers`),
    /** Makes the server answer every sender or recipient with this code. With no argument, it is well again. */
    async answer(codes: { Sender?: number; Recipient?: number } = {}) {
      const triggers = Object.entries(codes).map(([at, ErrorCode]) => [at, { ErrorCode, Probability: 100 }]);
      await ask('chaos', { method: 'PUT', body: JSON.stringify(Object.fromEntries(triggers)) });
    },
    async stop() {
      await server.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

/**
 * A server that demands STARTTLS and a password, for the enclosing file, if Mailpit is installed. It puts the variables that
 * lead to it in `env`, with a notice so short that mail comes within seconds.
 */
export function useMailServer(env: Record<string, string>) {
  const mailpit = {} as Awaited<ReturnType<typeof startMailpit>>;
  if (!folderWith('mailpit')) return mailpit;
  beforeAll(async () => {
    const tls = issueCertificate('mail', { extensions: ['subjectAltName=IP:127.0.0.1'] });
    Object.assign(mailpit, await startMailpit({ tls, login: 'aviso:pass/word' }));
    Object.assign(env, {
      AVISO_SMTP_URL: `smtp://aviso:pass%2Fword@127.0.0.1:${mailpit.port}`,
      AVISO_SMTP_CA_FILE: mailpit.caFile,
      AVISO_MAIL_FROM: 'avisos@dte.test',
      AVISO_MAIL_INTERVAL: '2s',
      AVISO_FAILING_NOTICE: '1s',
    });
  });
  afterAll(() => mailpit.stop());
  return mailpit;
}
