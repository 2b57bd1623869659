import { booleanRule, oneOfRule, textRule, timeRule } from '@aviso/contracts';
import { type Recovery, RECOVERY_STATUSES, type StopReason } from '@aviso/ledger-history';
import { Field, OptionalField, PageOf, PageQuery } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';

const nullable = true;

export class CreateRecovery {
  @Field(textRule(64))
  endpoint_id!: string;

  @OptionalField(timeRule, {
    type: String,
    format: 'date-time',
    nullable,
    description:
      'Events accepted at this time or later. By default, from the first that the endpoint missed.',
  })
  since?: string | null;

  @OptionalField(timeRule, {
    type: String,
    format: 'date-time',
    nullable,
    description: 'Events accepted before this time. By default, now.',
  })
  until?: string | null;

  @OptionalField(booleanRule, { type: Boolean, description: 'Also sends now what is waiting for a retry.' })
  include_pending?: boolean | null;
}

export class RecoveriesQuery extends PageQuery {
  @OptionalField(textRule(64))
  endpoint_id?: string;

  @OptionalField(oneOfRule(['true']), {
    enum: ['true'],
    description:
      'Only those that are running or have pending deliveries. One that has just ended is given a last time.',
  })
  in_progress?: string;
}

export class RecoveryView implements Recovery {
  @ApiProperty() id!: string;
  @ApiProperty() endpoint_id!: string;
  @ApiProperty() since!: Date;
  @ApiProperty() until!: Date;
  @ApiProperty({
    type: String,
    enum: RECOVERY_STATUSES,
    description: '`completed` once everything has been queued, whether or not it has arrived.',
  })
  status!: Recovery['status'];
  @ApiProperty({
    type: String,
    enum: ['endpoint_disabled', 'endpoint_deleted'],
    nullable,
    description: 'Why it stopped.',
  })
  reason!: StopReason | null;
  @ApiProperty({ type: 'integer', description: 'Events in the range, of any type.' }) total!: number;
  @ApiProperty({ type: 'integer', description: 'How many of them have been looked at.' }) scanned!: number;
  @ApiProperty({ type: 'integer', description: 'Deliveries made or reopened so far.' }) queued!: number;
  @ApiProperty({ type: 'integer', description: 'How many of those have arrived.' }) delivered!: number;
  @ApiProperty({ type: 'integer', description: 'How many are still being tried.' }) pending!: number;
  @ApiProperty({ type: 'integer', description: 'How many have failed for good.' }) failed!: number;
  @ApiProperty() created_at!: Date;
  @ApiProperty({ type: Date, nullable }) finished_at!: Date | null;
}

export class RecoveryPage extends PageOf(RecoveryView) {}
