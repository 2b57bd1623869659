import type { Permission } from '@aviso/access';
import type { Environment, StaffRole } from '@aviso/contracts';
import { Column, Entity, PrimaryColumn } from 'typeorm';

/**
 * A tenant's key or a panel link or, with no tenant, a publisher's key or a key or session of staff. Revoking one deletes
 * its row.
 */
@Entity({ schema: 'subscriptions', name: 'keys' })
export class KeyRow {
  @PrimaryColumn('text') id!: string;
  @Column('text') key_sha256!: string;
  @Column('text', { nullable: true }) tenant_id!: string | null;
  @Column('text', { nullable: true }) environment!: Environment | null;
  @Column('text', { array: true }) scopes!: Permission[];
  @Column('timestamptz') created_at!: Date;
  /** The key's name and role. A panel link has those of its maker. */
  @Column('text', { nullable: true }) name?: string | null;
  @Column('text', { nullable: true }) role?: StaffRole | null;
  /** When a key ends. It stays listed afterwards. */
  @Column('timestamptz', { nullable: true }) valid_until?: Date | null;
  /** When a panel link or a session ends. Its row is deleted some time afterwards. */
  @Column('timestamptz', { nullable: true }) expires_at?: Date | null;
  /** For a session: who signed in. */
  @Column('text', { nullable: true }) person_id?: string | null;
  /** For a session: the id of the person's session at the issuer, if it gave one. */
  @Column('text', { nullable: true }) issuer_session_id?: string | null;
  /** Only a panel link has a maker. */
  @Column('text', { nullable: true }) maker_id?: string | null;
  /** For a panel link that the admin made: a hash that stops matching, and so ends the link, when the admin key changes. */
  @Column('text', { nullable: true }) admin_proof?: string | null;
  /** For a panel link that another link made: the id of the first link in that chain. */
  @Column('text', { nullable: true }) root_id?: string | null;
  /** For a panel link that staff made: their key or session. PostgreSQL deletes the link with it. */
  @Column('text', { nullable: true }) staff_key_id?: string | null;
  /** For a panel link: whom it is for, their language, and where the panel leads back to. */
  @Column('text', { nullable: true }) link_user?: string | null;
  @Column('text', { nullable: true }) locale?: string | null;
  @Column('text', { nullable: true }) return_url?: string | null;
}

/** Aviso's own ids start with `key_`, but an imported key may keep the one that it had. */
export const KEY_ID = /^[\w-]{1,64}$/;
