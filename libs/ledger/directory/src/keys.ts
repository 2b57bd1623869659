import type { Environment, StaffRole } from '@aviso/contracts';
import { type Session, statement } from '@aviso/postgres';

/** A key, a session of staff or a panel link that has not been revoked and has not expired. */
export interface PublishedKey {
  readonly id: string;
  /** Lower-case hex. */
  readonly key_sha256: string;
  readonly tenant_id: string | null;
  readonly environment: Environment | null;
  readonly scopes: readonly string[];
  readonly expires_at: Date | null;
  /** Only a panel link has a maker. Its `name` and `role` are then the maker's. */
  readonly maker_id: string | null;
  /** For a panel link that the admin made: a hash that stops matching, and so ends the link, when the admin key changes. */
  readonly admin_proof: string | null;
  readonly name: string | null;
  readonly role: StaffRole | null;
  /** For a session: who signed in. */
  readonly person_id: string | null;
  /** For a panel link that staff made: the id of their key or session. */
  readonly staff_key_id: string | null;
  readonly link_user: string | null;
  readonly locale: string | null;
  readonly return_url: string | null;
}

const READ_KEYS = statement<PublishedKey>(
  'read-keys',
  `SELECT id, key_sha256, tenant_id, environment, scopes, expires_at, maker_id, admin_proof,
          name, role, person_id, staff_key_id, link_user, locale, return_url
   FROM subscriptions.published_credentials WHERE key_sha256 = ANY ($1::text[])`,
);

export function readKeys(session: Session, hashes: readonly string[]): Promise<PublishedKey[]> {
  return session.run(READ_KEYS, [hashes]);
}
