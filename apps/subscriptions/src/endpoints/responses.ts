import { type DisabledReason, type Environment, ENVIRONMENTS } from '@aviso/contracts';
import type { Filter } from '@aviso/patterns';
import { PageOf } from '@aviso/rest';
import type { Vault } from '@aviso/vault';
import { ApiProperty } from '@nestjs/swagger';
import { Warning } from '../catalogue/shapes';
import { type Headers, maskHeaders } from './headers';
import { type Endpoint, type Status, STATUSES, statusOf } from './stream/endpoint';

const nullable = true;

export class EndpointView {
  @ApiProperty() id!: string;
  @ApiProperty() url!: string;
  @ApiProperty({ type: [String] }) events!: readonly string[];
  @ApiProperty({ type: String, nullable }) description!: string | null;
  @ApiProperty() profile!: string;
  @ApiProperty({ type: String, enum: ENVIRONMENTS }) environment!: Environment;
  @ApiProperty({ type: String, enum: STATUSES }) status!: Status;
  @ApiProperty({ type: String, enum: ['manual', 'gone', 'failing'], nullable })
  disabled_reason!: DisabledReason | null;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiProperty({ type: [String], nullable, description: "Null means the profile's." })
  retry_schedule!: readonly string[] | null;
  @ApiProperty({ type: 'integer' }) timeout_seconds!: number;
  @ApiProperty() ordered!: boolean;
  @ApiProperty({ type: Object, nullable }) filter!: Filter | null;
  @ApiProperty({ type: Object, nullable, description: 'With their values masked.' }) headers!: Headers | null;
  @ApiProperty({ type: 'integer', nullable }) rate_limit!: number | null;
  @ApiProperty({ type: 'integer', nullable }) max_concurrency!: number | null;
}

export class SavedEndpoint extends EndpointView {
  @ApiProperty({
    type: [Warning],
    required: false,
    description: 'For the patterns sent that match no known type.',
  })
  warnings?: Warning[];
}

export class CreatedEndpoint extends SavedEndpoint {
  @ApiProperty({ description: 'Some profiles never show it again.' }) secret!: string;
}

export class EndpointPage extends PageOf(EndpointView) {}

export class SecretView {
  @ApiProperty() secret!: string;
}

export class TestEventView {
  @ApiProperty({ description: "The test event's id." }) id!: string;
}

export function presentEndpoint(vault: Vault, endpoint: Endpoint): EndpointView {
  return {
    id: endpoint.id,
    url: vault.open(endpoint.sealed_url),
    events: endpoint.events,
    description: endpoint.description,
    profile: endpoint.profile,
    environment: endpoint.environment,
    status: statusOf(endpoint),
    disabled_reason: endpoint.disabled_reason,
    created_at: endpoint.created_at.toISOString(),
    retry_schedule: endpoint.retry_schedule,
    timeout_seconds: endpoint.timeout_seconds,
    ordered: endpoint.ordered,
    filter: endpoint.filter,
    headers: maskHeaders(vault, endpoint.sealed_headers),
    rate_limit: endpoint.rate_limit,
    max_concurrency: endpoint.max_concurrency,
  };
}
