import type { DisabledReason, Environment } from '@aviso/contracts';
import { DEFAULT_OPTIONS, type Endpoint, isSameJson } from '@aviso/endpoints';
import type { Filter } from '@aviso/patterns';
import { Column, Entity, getMetadataArgsStorage, PrimaryColumn } from 'typeorm';

const nullable = true;

/**
 * A row of the read table, which holds the latest state of each endpoint's stream. Only the projection writes it.
 * A new option needs no column: whatever has none is kept in `more_options`.
 */
@Entity({ schema: 'subscriptions', name: 'endpoints' })
export class EndpointRow {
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
  @Column('timestamptz', { nullable }) moved_in_at?: Date | null;
  @Column('integer', { nullable }) version!: number | null;
  @Column('jsonb', { nullable }) more_options!: object | null;
}

const COLUMNS = new Set(
  getMetadataArgsStorage()
    .filterColumns(EndpointRow)
    .map((column) => column.propertyName),
);

/**
 * `more_options` gets every field that has no column, and not just the options that this release knows. During an
 * upgrade, an edit would otherwise drop the options that a later release stored. Defaults are left out, so the column is
 * null for a plain webhook, and an older dispatcher may send to it.
 */
export function toEndpointRow(endpoint: Endpoint, version: number): EndpointRow {
  const others = Object.entries(endpoint).filter(
    ([name, value]) => !COLUMNS.has(name) && !isSameJson(value, Reflect.get(DEFAULT_OPTIONS, name) ?? null),
  );
  return { ...endpoint, version, more_options: others.length > 0 ? Object.fromEntries(others) : null };
}

/** A row that was written before an option existed gets that option's default. */
export function fromEndpointRow({ more_options, version, ...columns }: EndpointRow): Endpoint {
  return { ...DEFAULT_OPTIONS, ...more_options, ...columns };
}
