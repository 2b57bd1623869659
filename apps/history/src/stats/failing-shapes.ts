import { type Environment, ENVIRONMENTS, oneOfRule, tenantIdRule, textRule } from '@aviso/contracts';
import { type FailingEndpoint, FAILURE_CAUSES, type FailureCause } from '@aviso/ledger-history';
import { OptionalField, PageOf, PageQuery } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';
import { LastFailureView } from './shapes';

const STATUSES = ['enabled', 'disabled'] as const;
const nullable = true;

export class FailingEndpointsQuery extends PageQuery {
  @OptionalField(oneOfRule(ENVIRONMENTS), { type: String, enum: ENVIRONMENTS })
  environment?: Environment;

  @OptionalField(oneOfRule(STATUSES), { type: String, enum: STATUSES })
  status?: FailingEndpoint['status'];

  @OptionalField(oneOfRule(FAILURE_CAUSES), {
    type: String,
    enum: FAILURE_CAUSES,
    description: "The class of the last failure's HTTP status, or `no_answer` if it had none.",
  })
  cause?: FailureCause;

  @OptionalField(tenantIdRule)
  tenant_id?: string;

  @OptionalField(textRule(255), {
    description:
      "Words of the tenant's or the endpoint's id or name, or of the URL, whatever their case and accents.",
  })
  search?: string;
}

class FailingEndpointView implements FailingEndpoint {
  @ApiProperty() endpoint_id!: string;
  @ApiProperty({ description: 'Its description, or else as much of its URL as holds no credential.' })
  endpoint_name!: string;
  @ApiProperty() tenant_id!: string;
  @ApiProperty({ type: String, nullable }) tenant_name!: string | null;
  @ApiProperty({ type: String, enum: ENVIRONMENTS }) environment!: Environment;
  @ApiProperty({ description: 'Without its query.' }) url!: string;
  @ApiProperty({ type: String, enum: STATUSES }) status!: FailingEndpoint['status'];
  @ApiProperty() failing_since!: Date;
  @ApiProperty() last_failed_at!: Date;
  @ApiProperty({ type: 'integer' }) failed_attempts!: number;
  @ApiProperty({ type: LastFailureView, nullable, description: 'Null if that attempt has been purged.' })
  last_failure!: LastFailureView | null;
}

export class FailingEndpointPage extends PageOf(FailingEndpointView) {}
