import { FAILURE_REASONS, type FailureReason } from '@aviso/contracts';
import { type Delivery, DELIVERY_STATUSES, type DeliveryStatus } from '@aviso/ledger-history';
import type { RawJson } from '@aviso/raw-json';
import { PageOf } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';
import { OriginProperty } from '../origins';

const nullable = true;

export class DeliveryView implements Delivery {
  @ApiProperty() id!: string;
  @ApiProperty() event_id!: string;
  @ApiProperty() endpoint_id!: string;
  @ApiProperty() type!: string;
  @ApiProperty({ type: String, nullable }) subject!: string | null;
  @OriginProperty() origin_tenant_id!: string | null;
  @ApiProperty({ type: String, enum: DELIVERY_STATUSES }) status!: DeliveryStatus;
  @ApiProperty({ type: String, enum: FAILURE_REASONS, nullable }) reason!: FailureReason | null;
  @ApiProperty({ type: 'integer' }) attempt_count!: number;
  @ApiProperty({
    type: Date,
    nullable,
    description: 'Null once closed, during an attempt, and behind an earlier event of an ordered subject.',
  })
  next_attempt_at!: Date | null;
  @ApiProperty({
    type: Date,
    nullable,
    description:
      'When its last successful attempt started. With another status than `delivered`, that status is of a resend.',
  })
  delivered_at!: Date | null;
  @ApiProperty() created_at!: Date;
}

export class DeliveryPage extends PageOf(DeliveryView) {}

export class AttemptView {
  @ApiProperty({ type: 'integer' }) number!: number;
  @ApiProperty() started_at!: Date;
  @ApiProperty({ type: 'integer' }) duration_ms!: number;
  @ApiProperty({ description: 'Whether the receiver took the event. Go by this, and not by the status.' })
  succeeded!: boolean;
  @ApiProperty({ type: 'integer', nullable }) status_code!: number | null;
  @ApiProperty({ type: String, nullable, description: 'Why no status came.' }) error!: string | null;
  @ApiProperty({
    type: String,
    nullable,
    description: "The first 4 KiB of the response's body, or a broker's receipt. Null for the role `viewer`.",
  })
  response_excerpt!: string | null;
  @ApiProperty({
    type: String,
    nullable,
    description: 'Where it went, without the query. Null if an earlier release made it.',
  })
  url!: string | null;
  @ApiProperty({ type: String, nullable, description: 'The IP address that was dialled, if any was.' })
  remote_address!: string | null;
  @ApiProperty({ type: String, nullable, description: "The SHA-256 of the request's body, in hex." })
  body_sha256!: string | null;
  @ApiProperty({
    type: 'object',
    additionalProperties: { type: 'string' },
    nullable,
    description:
      "A few of an HTTP response's headers, by lower-case name. A `location` is without its query.",
  })
  response_headers!: Record<string, string> | null;
}

export class DeliveryDetail extends DeliveryView {
  @ApiProperty({ type: [AttemptView] }) attempts!: AttemptView[];
  @ApiProperty({ type: Object, required: false, description: 'As published. Only with `events:read`.' })
  data?: RawJson;
}

export class ResendView {
  @ApiProperty() id!: string;
  @ApiProperty() event_id!: string;
  @ApiProperty({ type: String, enum: ['pending'] }) status!: 'pending';
}

export class SentRequest {
  @ApiProperty({
    type: 'object',
    additionalProperties: { type: 'string' },
    description: "All but `Host`, `Connection`, `Accept` and the endpoint's own `headers`.",
  })
  headers!: Record<string, string>;
  @ApiProperty() body!: string;
  @ApiProperty({
    description:
      "Whether `body`, in UTF-8, has the attempt's `body_sha256`. False only if the attempt has none.",
  })
  exact!: boolean;
}
