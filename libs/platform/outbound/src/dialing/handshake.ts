import type { X509Certificate } from 'node:crypto';
import { isIP, type Socket } from 'node:net';
import { checkServerIdentity, connect, type SecureContext, type TLSSocket } from 'node:tls';
import type { ClientCertificate } from '@aviso/contracts';
import { failureBeforeAnswer, noteCertificateRequests } from './client-certificate';
import { Failure, wordsFor } from './failures';
import { type TlsSession, trustedUntilMs } from './tls-sessions';

const ISSUER_NOT_FOUND = /^UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT(_LOCALLY)?)$/;

export interface HandshakeOptions {
  readonly host: string;
  readonly protocol: string | undefined;
  readonly secureContext: SecureContext;
  /** The one in `secureContext`, for the wording of failures. */
  readonly clientCertificate: ClientCertificate | null;
  /** The session to offer. The server may resume it, or answer with a full handshake. */
  readonly session: TlsSession | undefined;
  /** Hears of each session that the server gives, once that server is trusted. */
  readonly onSession: (session: TlsSession) => void;
}

/** The server's certificate did not verify. */
export class UntrustedServer extends Failure {
  constructor(
    message: string,
    /** The certificates that the server sent, starting with its own, if an issuer of one was not found. Otherwise empty. */
    readonly incompleteChain: readonly X509Certificate[],
  ) {
    super(message);
  }
}

/** Starts TLS on a socket, and gives it back only if the server has proved its name, now or in the session that it resumes. */
export function shakeHands(plain: Socket, options: HandshakeOptions): Promise<Socket> {
  const { host, protocol, secureContext, clientCertificate, session, onSession } = options;
  let untilMs = session?.trustedUntilMs ?? 0;
  return new Promise((resolve, reject) => {
    const socket = connect({
      socket: plain,
      host,
      servername: isIP(host) === 0 ? host : undefined,
      secureContext,
      session: session?.ticket,
      // Node calls this only in a full handshake.
      checkServerIdentity(name, certificate) {
        untilMs = trustedUntilMs(certificate.valid_to);
        return checkServerIdentity(name, certificate);
      },
      ALPNProtocols: protocol ? [protocol] : undefined,
      // Node still verifies. The refusal is made below, where the server's certificates can still be read.
      rejectUnauthorized: false,
    });
    neverWalkTheStore(socket);
    noteCertificateRequests(socket, clientCertificate);
    socket.on(
      'session',
      (ticket: Buffer) => socket.authorized && onSession({ ticket, trustedUntilMs: untilMs }),
    );

    const fail = (failure: Failure): void => {
      socket.destroy();
      reject(failure);
    };
    const onError = (error: NodeJS.ErrnoException): void => {
      const wasClosed = error.code === 'ECONNRESET' || error.code === 'EPIPE';
      fail(
        failureBeforeAnswer(
          socket,
          wasClosed ? new Failure('Connection closed during the TLS handshake') : error,
        ),
      );
    };
    socket.on('error', onError).once('secureConnect', () => {
      if (socket.authorized) resolve(socket.off('error', onError));
      else fail(distrustOf(socket));
    });
  });
}

/**
 * To check the host name, Node asks for the server's certificate with all its issuers, and follows them through the
 * trusted ones. If two of those have signed each other it never stops, so one endpoint's `trustedCa` could take the
 * process down. The check needs no issuer.
 */
function neverWalkTheStore(socket: TLSSocket): void {
  const getPeerCertificate = socket.getPeerCertificate.bind(socket);
  Object.assign(socket, { getPeerCertificate: () => getPeerCertificate(false) });
}

function distrustOf(socket: TLSSocket): UntrustedServer {
  // Node's types call this an `Error`, but it is the error's code.
  const code = String(socket.authorizationError);
  const chain: X509Certificate[] = [];
  if (ISSUER_NOT_FOUND.test(code)) {
    for (let sent = socket.getPeerX509Certificate(); sent; sent = sent.issuerCertificate) chain.push(sent);
  }
  const message = wordsFor(code) ?? `TLS certificate is not valid (${code})`;
  return new UntrustedServer(message, chain);
}
