import type { DisabledReason, Environment } from '@aviso/contracts';
import type { Filter } from '@aviso/patterns';
import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Endpoint } from './endpoint';

const nullable = true;

/** The latest state of an endpoint's stream. Only the projection writes it. */
@Entity({ schema: 'subscriptions', name: 'endpoints' })
export class EndpointRow implements Endpoint {
  @PrimaryColumn('text') id!: string;
  @Column('text') tenant_id!: string;
  @Column('text') environment!: Environment;
  @Column('text') profile!: string;
  @Column('text') sealed_url!: string;
  @Column('text') url_without_query!: string;
  @Column('text', { nullable }) description!: string | null;
  @Column('text', { array: true }) events!: readonly string[];
  @Column('jsonb', { nullable }) filter!: Filter | null;
  @Column('boolean') ordered!: boolean;
  @Column('text', { nullable }) sealed_headers!: string | null;
  @Column('text', { array: true, nullable }) retry_schedule!: readonly string[] | null;
  @Column('integer') timeout_seconds!: number;
  @Column('integer', { nullable }) rate_limit!: number | null;
  @Column('integer', { nullable }) max_concurrency!: number | null;
  @Column('text') sealed_secret!: string;
  @Column('text', { nullable }) sealed_previous_secret!: string | null;
  @Column('timestamptz', { nullable }) overlap_ends_at!: Date | null;
  @Column('text', { nullable }) disabled_reason!: DisabledReason | null;
  @Column('integer') epoch!: number;
  @Column('timestamptz') created_at!: Date;
}
