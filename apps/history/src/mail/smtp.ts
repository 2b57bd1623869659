import type { SmtpServer } from '@aviso/settings';
import type { SendMailOptions, Transporter } from 'nodemailer';

/**
 * What became of a message.
 * - `refused`: its recipient does not exist, or never takes mail.
 * - `deferred`: the server did not take this message, but may take others, and may take this one later.
 * - `unavailable`: the server takes no message now.
 */
export type Posting =
  | { readonly kind: 'sent' }
  | { readonly kind: 'refused' | 'deferred' | 'unavailable'; readonly error: string };

interface SmtpError {
  readonly message: string;
  readonly code?: string;
  readonly command?: string;
  readonly response?: string;
  readonly responseCode?: number;
}

const CONNECT_WITHIN_MS = 15_000;
const CLOSING_DOWN = 421;
/**
 * A server that will not relay for Aviso says so at each recipient, with a code for a permanent failure. That is the
 * operator's to mend, and must not discard everybody's mail.
 */
const NOT_THE_RECIPIENTS_FAULT = /^(530|554)|^5\d\d[ -]5\.7\.|relay|authenticat|sender/i;
/** This status is believed whatever the words after it. Postfix's may be "User unknown in relay recipient table". */
const NO_SUCH_MAILBOX = /^5\d\d[ -]5\.1\.1\b/;

/** Hands messages to the provider's mail server, each on a connection of its own. */
export class Smtp {
  private transporter: Promise<Transporter> | undefined;

  constructor(private readonly server: SmtpServer) {}

  async post(message: SendMailOptions, signal: AbortSignal): Promise<Posting> {
    const transporter = await (this.transporter ??= this.load());
    try {
      await transporter.sendMail({ ...message, signal });
      return { kind: 'sent' };
    } catch (error) {
      if (signal.aborted) return { kind: 'unavailable', error: 'The server did not finish in time.' };
      return judgeSmtpError(error as SmtpError);
    }
  }

  /** The library is loaded late, so that a service starts no slower for having mail. */
  private async load(): Promise<Transporter> {
    const { createTransport } = await import('nodemailer');
    const { host, port, tls, login, ca } = this.server;
    return createTransport({
      host,
      port,
      secure: tls === 'implicit',
      requireTLS: tls === 'required',
      ignoreTLS: tls === 'off',
      tls: { ca },
      auth: login,
      connectionTimeout: CONNECT_WITHIN_MS,
      disableUrlAccess: true,
    });
  }
}

export function judgeSmtpError({
  message,
  code,
  command,
  response = '',
  responseCode = 0,
}: SmtpError): Posting {
  // A server's answer to a sign-in may quote what it was sent.
  if (code === 'EAUTH')
    return {
      kind: 'unavailable',
      error: `The server did not accept the user and password (${responseCode}).`,
    };
  // The error goes to the log, which an erasure does not reach. It therefore keeps only the start of an address.
  const error = message
    .slice(0, 400)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/([^\s<@])[^\s<@]*@/g, '$1…@')
    .trim();
  const isAboutMessage = (command === 'RCPT TO' || command === 'DATA') && responseCode !== CLOSING_DOWN;
  if (!isAboutMessage) return { kind: 'unavailable', error };
  const isFinal = command === 'RCPT TO' && responseCode >= 500 && blamesRecipient(response);
  return { kind: isFinal ? 'refused' : 'deferred', error };
}

/** The address that a server quotes is left out, since it may hold any word. */
function blamesRecipient(response: string): boolean {
  return NO_SUCH_MAILBOX.test(response) || !NOT_THE_RECIPIENTS_FAULT.test(response.replace(/<[^<>]*>/g, ''));
}
