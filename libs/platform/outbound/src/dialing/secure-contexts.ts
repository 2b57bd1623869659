import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import type { TlsIdentity } from '../transport';
import { Failure } from './failures';

/** What OpenSSL was measured to hold for a context, besides the certificates that are added to it. */
const CONTEXT_BYTES = 40 * 1024;
const MAX_CACHED_BYTES = 128 * 1024 * 1024;
const UNUSED_FOR_MS = 10 * 60_000;

interface NativeContext {
  addCACert(pem: string): void;
}

/** An endpoint's attempts share its identity's object, so its kilobytes of PEM are hashed once and not for each of them. */
const identityKeys = new WeakMap<TlsIdentity, string>();

/** Equal for equal identities, and empty for none. It covers the key, since anyone can have a copy of the certificate. */
export function identityKeyOf(identity: TlsIdentity | undefined): string {
  if (!identity?.clientCertificate && !identity?.trustedCa) return '';
  const { clientCertificate, trustedCa } = identity;
  const key =
    identityKeys.get(identity) ??
    digestOf([clientCertificate?.certificate ?? '', clientCertificate?.key ?? '', trustedCa ?? '']);
  identityKeys.set(identity, key);
  return key;
}

/** Makes and keeps what TLS needs to know of each identity: whom it trusts, and what it shows. */
export class SecureContexts {
  /** For the proxy, and for every peer with no identity of its own. */
  readonly shared: SecureContext;
  private readonly operatorsCa: string;
  private readonly cache = new LRUCache<string, SecureContext>({
    maxSize: MAX_CACHED_BYTES,
    ttl: UNUSED_FOR_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });

  constructor(ca: string | undefined) {
    this.shared = createSecureContext({ ca: ca && [...rootCertificates, ca] });
    this.operatorsCa = withoutPublicRoots(ca ?? readNodesExtraCa());
  }

  /** `intermediates` are PEM certificates that may complete a chain, but never end one. None may be self-signed. */
  of(identity: TlsIdentity | undefined, intermediates: readonly string[]): SecureContext {
    const identityKey = identityKeyOf(identity);
    if (identityKey === '' && intermediates.length === 0) return this.shared;

    const key = digestOf([identityKey, ...intermediates]);
    let context = this.cache.get(key);
    if (!context) {
      const added = [this.operatorsCa, identity?.trustedCa ?? '', ...intermediates].join('\n').trim();
      // Owners often paste the issuing authority and not its root, so a chain may end at any certificate in the store.
      // Fetched intermediates go in the same store, so with them a chain must end at a self-signed certificate.
      const allowPartialTrustChain = Boolean(identity?.trustedCa) && intermediates.length === 0;
      context = createContext(identity, added, allowPartialTrustChain);
      this.cache.set(key, context, { size: CONTEXT_BYTES + 4 * added.length });
    }
    return context;
  }
}

function createContext(
  { clientCertificate }: TlsIdentity = {},
  authorities: string,
  allowPartialTrustChain: boolean,
): SecureContext {
  try {
    const { certificate: cert, key } = clientCertificate ?? {};
    const context = createSecureContext({ cert, key, allowPartialTrustChain });
    // The `ca` option replaces the public roots, and listing them again takes 25 ms and 1 MiB for each context.
    // This is the call behind that option. It adds to a copy of the parsed roots, in under 1 ms.
    if (authorities !== '') (context.context as NativeContext).addCACert(authorities);
    return context;
  } catch (error) {
    const { reason = 'unreadable' } = error as { reason?: string };
    throw new Failure(`The client certificate or its key cannot be used (${reason})`);
  }
}

/** Node 20 leaves these out when it copies the roots. */
function readNodesExtraCa(): string {
  const path = process.env.NODE_EXTRA_CA_CERTS;
  return path && existsSync(path) ? readFileSync(path, 'utf8') : '';
}

/** An operator may give the system's whole bundle, which would otherwise be parsed again for each context. */
function withoutPublicRoots(pem: string): string {
  const compact = (text: string): string => text.replace(/\s/g, '');
  const roots = new Set(rootCertificates.map(compact));
  return pem.replace(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g, (certificate) =>
    roots.has(compact(certificate)) ? '' : certificate,
  );
}

function digestOf(parts: readonly string[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest('base64');
}
