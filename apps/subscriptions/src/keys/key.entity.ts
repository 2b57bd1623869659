import type { Scope } from '@aviso/access';
import type { Environment } from '@aviso/contracts';
import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A tenant's key or, with no tenant, a publisher's. Revoking one deletes its row. */
@Entity({ schema: 'subscriptions', name: 'keys' })
export class KeyRow {
  @PrimaryColumn('text') id!: string;
  @Column('text') key_sha256!: string;
  @Column('text', { nullable: true }) tenant_id!: string | null;
  @Column('text', { nullable: true }) environment!: Environment | null;
  @Column('text', { array: true }) scopes!: Scope[];
  @Column('timestamptz') created_at!: Date;
  /** Only a panel link's key has these. */
  @Column('timestamptz', { nullable: true }) expires_at?: Date | null;
  @Column('text', { nullable: true }) maker_id?: string | null;
}
