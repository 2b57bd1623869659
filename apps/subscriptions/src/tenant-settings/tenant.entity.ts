import { Column, Entity, PrimaryColumn } from 'typeorm';

/** What the admin has said about a tenant. A tenant with no row has the defaults. */
@Entity({ schema: 'subscriptions', name: 'tenants' })
export class TenantRow {
  @PrimaryColumn('text') id!: string;
  @Column('text', { nullable: true }) name!: string | null;
  @Column('text', { nullable: true }) default_profile!: string | null;
  @Column('text', { array: true }) contacts!: string[];
  @Column('text', { nullable: true }) locale!: string | null;
  @Column('text', { nullable: true }) time_zone!: string | null;
  @Column('integer', { nullable: true }) retention_days!: number | null;
  @Column('integer', { nullable: true }) archive_years!: number | null;
  @Column('boolean') legal_hold!: boolean;
  @Column('text', { nullable: true }) partner_id!: string | null;
}
