import { LIMITS, textRule } from '@aviso/contracts';
import { OptionalField, PageOf, PageQuery } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';
import { DeliveryView } from '../deliveries/views';
import { OriginField, OriginProperty } from '../origins';
import { type Unsent, UNSENT_REASONS, type UnsentReason } from './unsent';

export class TimelineQuery extends PageQuery {
  @OptionalField(textRule(LIMITS.subjectLength), { description: 'Give this or `event_id`.' })
  subject?: string;

  @OptionalField(textRule(68))
  event_id?: string;

  @OriginField()
  origin_tenant_id?: string;
}

export class UnsentView implements Unsent {
  @ApiProperty() endpoint_id!: string;
  @ApiProperty({ type: String, enum: UNSENT_REASONS }) reason!: UnsentReason;
}

export class TimelineEvent {
  @ApiProperty() id!: string;
  @ApiProperty() type!: string;
  @ApiProperty({ type: String, nullable: true }) subject!: string | null;
  @OriginProperty() origin_tenant_id!: string | null;
  @ApiProperty() occurred_at!: Date;
  @ApiProperty() accepted_at!: Date;
  @ApiProperty({ description: 'False if it only recorded a state.' }) deliver!: boolean;
  @ApiProperty({
    type: [DeliveryView],
    required: false,
    description: 'All of them. Only with `webhooks:read`.',
  })
  deliveries?: DeliveryView[];
  @ApiProperty({
    type: [UnsentView],
    required: false,
    description:
      'The endpoints that existed when it was accepted, and have no delivery of it. Only with `webhooks:read`, and left out if they have been changed too often to tell.',
  })
  unsent?: UnsentView[];
}

export class TimelinePage extends PageOf(TimelineEvent) {}
