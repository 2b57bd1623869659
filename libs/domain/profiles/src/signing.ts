import { createHmac, randomInt } from 'node:crypto';
import type { SignatureScheme } from './definition';
import {
  newPrivateKey,
  PRIVATE_KEY_PREFIX,
  privateKeyFault,
  PUBLIC_KEY_PREFIX,
  publicKeyOf,
  signEd25519,
} from './ed25519';
import { unixSeconds } from './local-time';
import type { RequestFacts } from './placeholders';

export const SIGNINGS = ['hmac', 'ed25519'] as const;
export type Signing = (typeof SIGNINGS)[number];

export interface Signer {
  /** Whether receivers try every signature in the header, so that two secrets can be valid at once. */
  readonly allowsOverlap: boolean;
  secretFault(secret: string): string | undefined;
  /** The signature header's value. */
  sign(attempt: RequestFacts, body: Buffer): string;
}

const PREFIX = 'whsec_';
/** Padding may be missing: some senders make secrets without it, and it adds nothing to the key. */
const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}={0,2}|[A-Za-z0-9+/]{3}=?)?$/;
const ALPHANUMERICS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';

/** A multiple of four, so the characters are base64 (of 33 bytes) with no padding. */
const SECRET_CHARACTERS = 44;

export const SIGNERS: Readonly<Record<SignatureScheme, Signer>> = {
  'standard-webhooks': {
    allowsOverlap: true,
    secretFault(secret) {
      if (signingOf(secret) === 'ed25519') return privateKeyFault(secret);
      if (secret.startsWith(PUBLIC_KEY_PREFIX))
        return `must be a private key ("${PRIVATE_KEY_PREFIX}"), since a public key cannot sign`;
      const key = secret.startsWith(PREFIX) ? secret.slice(PREFIX.length) : '';
      return key !== '' && BASE64.test(key) ? undefined : `must be "${PREFIX}" followed by base64`;
    },
    sign({ event, sentAtMs, secrets }, body) {
      const preamble = `${event.id}.${unixSeconds(sentAtMs)}.`;
      return secrets.map((secret) => standardSignature(secret, preamble, body)).join(' ');
    },
  },

  'timestamped-hex': {
    allowsOverlap: false,
    secretFault(secret) {
      return secret === '' ? 'must not be empty' : undefined;
    },
    sign({ sentAtMs, secrets: [secret] }, body) {
      if (secret === undefined) throw new Error('An attempt needs a secret to be signed with');
      const time = unixSeconds(sentAtMs);
      return `t=${time},v1=${createHmac('sha256', secret).update(`${time}.`).update(body).digest('hex')}`;
    },
  },
};

/** Each secret signs in its own way, so that an overlap can span a switch between HMAC and Ed25519. */
function standardSignature(secret: string, preamble: string, body: Buffer): string {
  if (signingOf(secret) === 'ed25519')
    return `v1a,${signEd25519(secret, Buffer.concat([Buffer.from(preamble), body])).toString('base64')}`;
  const key = Buffer.from(secret.slice(PREFIX.length), 'base64');
  return `v1,${createHmac('sha256', key).update(preamble).update(body).digest('base64')}`;
}

/** For `standard-webhooks` only. A `timestamped-hex` secret is any text, and may begin as a private key does. */
export function signingOf(secret: string): Signing {
  return secret.startsWith(PRIVATE_KEY_PREFIX) ? 'ed25519' : 'hmac';
}

/** A valid `standard-webhooks` secret with any padding that it lacks. Strict base64 decoders refuse it without. */
export function paddedSecret(secret: string): string {
  const [prefix, base64 = ''] = secret.replaceAll('=', '').split('_');
  return `${prefix}_${base64.padEnd(4 * Math.ceil(base64.length / 4), '=')}`;
}

/** What a `standard-webhooks` receiver verifies with: a private key's public key, or the HMAC secret itself. */
export function verifyingKeyOf(secret: string): string {
  return signingOf(secret) === 'ed25519' ? publicKeyOf(secret) : secret;
}

/** An HMAC secret suits every scheme, and is of letters and digits alone so that it survives any `.env` file. */
export function newSecret(signing: Signing = 'hmac'): string {
  if (signing === 'ed25519') return newPrivateKey();
  const pick = (): string => ALPHANUMERICS.charAt(randomInt(ALPHANUMERICS.length));
  return PREFIX + Array.from({ length: SECRET_CHARACTERS }, pick).join('');
}
