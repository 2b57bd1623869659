import { createHash } from 'node:crypto';
import type { Clock } from '@aviso/clock';
import {
  type AddressGuard,
  type Deadline,
  type Dialer,
  type Dialled,
  Failure,
  failureOf,
  type OnAddress,
  type Peer,
  type Target,
} from '@aviso/outbound';
import { asWebUrl, type BrokerUrl } from '../urls/broker-url';

/** What a transport needs to hold connections of its own. */
export interface BrokerAccess {
  readonly guard: AddressGuard;
  readonly dialer: Dialer;
  readonly clock: Clock;
}

/** The operator may have withdrawn the allowance since the URL was saved. */
export function demandAllowedScheme(guard: AddressGuard, url: BrokerUrl, { environment }: Target): void {
  if (guard.allowsScheme(asWebUrl(url), environment)) return;
  throw new Failure('A connection without TLS is not allowed; the URL must use kafkas or amqps');
}

/** The dialer's advice for a port without TLS is meant for web servers. */
export function dialBroker(
  dialer: Dialer,
  peer: Peer,
  deadline: Deadline,
  onAddress: OnAddress,
): Promise<Dialled> {
  return dialer.connect(peer, deadline, onAddress).catch((error: unknown) => {
    const { message, isLocal } = failureOf(error);
    throw new Failure(message.replaceAll('plain HTTP', 'a connection without TLS'), isLocal);
  });
}

/** Any change to an endpoint's URL, credentials or certificates gives another identity, and so another connection. */
export function sessionIdentityOf({ url, credentials, tls }: Target): string {
  return createHash('sha256')
    .update(JSON.stringify([url, credentials, tls]))
    .digest('base64');
}
