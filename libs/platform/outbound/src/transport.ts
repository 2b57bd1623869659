import type {
  ClientCertificate,
  Credentials,
  DestinationType,
  Environment,
  OAuth2Client,
} from '@aviso/contracts';

/** An event as the endpoint's profile has written and signed it. A transport sends these bytes unchanged. */
export interface Message {
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer;
  /** The same in every attempt at one delivery, for a broker that recognises repeats. */
  readonly id?: string;
  /** The event's subject, for a broker that keeps the messages of one key in order. */
  readonly key?: string | null;
}

/** What makes a TLS connection one endpoint's own. Targets that differ in it never share a connection or a session. */
export interface TlsIdentity {
  readonly clientCertificate?: ClientCertificate | null;
  /** PEM certificates that this target trusts besides those that every target trusts. */
  readonly trustedCa?: string | null;
}

/** Where a message goes, and how long the receiver has to take it. */
export interface Target {
  /** As `AddressGuard.vet` returned it. */
  readonly url: string;
  /** Whether even the URL's path is a credential, as a chat service's is. */
  readonly hasSecretPath?: boolean;
  readonly environment: Environment;
  /** One limit for everything together: finding the host, connecting, sending and the answer. */
  readonly timeoutMs: number;
  /** A target is a webhook unless it says otherwise. */
  readonly type?: DestinationType;
  readonly tls?: TlsIdentity;
  /** The HTTP statuses besides 2xx that mean `accepted`. */
  readonly successStatuses?: readonly number[];
  readonly oauth2?: OAuth2Client | null;
  /** What signs in at a queue. */
  readonly credentials?: Credentials | null;
  /** How much of an HTTP answer's body to keep, for a caller that reads it. By default, as much as history stores. */
  readonly excerptBytes?: number;
}

export type AnswerKind =
  /** The receiver has taken the message. */
  | 'accepted'
  /** The receiver says that it will never take messages at this address again. */
  | 'gone'
  /** The receiver ran out of time, or asked for fewer messages. The dispatcher then sends it fewer at once. */
  | 'overloaded'
  /** Any other failure on the receiver's side. */
  | 'failed'
  /** This machine, its proxy or its name servers failed. The receiver is not to blame, so no attempt is spent. */
  | 'local_fault';

/** The dispatcher decides by `kind` and `askedWaitMs` alone. It records the rest for people to read. */
export interface Answer {
  readonly kind: AnswerKind;
  /** How long the receiver asked to be left alone, or 0. */
  readonly askedWaitMs: number;
  /** Null if the receiver gave none. */
  readonly statusCode: number | null;
  /** Why the receiver gave no answer at all, or null if it gave one. */
  readonly error: string | null;
  /** The start of the receiver's answer. */
  readonly excerpt: Buffer;
  /** The IP address that the message went to, or else the last one that was dialled. It is never a proxy's. */
  readonly remoteAddress?: string;
  /** The few headers of an HTTP answer that are worth keeping, by lower-case name. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly durationMs: number;
}

/** A way to reach receivers. Lanes, claims and retries are the same for every transport. */
export abstract class Transport {
  /** It never rejects and never outlasts `timeoutMs`, because every failure is an answer. */
  abstract send(message: Message, target: Target): Promise<Answer>;

  /** Closes the idle connections. Attempts in flight finish, and then close their own. */
  abstract close(): Promise<void>;
}
