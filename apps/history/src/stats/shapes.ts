import { oneOfRule, textRule, timeZoneRule } from '@aviso/contracts';
import {
  DELIVERY_STATUSES,
  type DeliveryStatus,
  type LastFailure,
  RECENT_DELIVERIES,
} from '@aviso/ledger-history';
import { OptionalField, queryTimeRule } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';
import { type Interval, INTERVALS_MS } from './periods';

const INTERVALS = Object.keys(INTERVALS_MS);
const nullable = true;

export class StatsQuery {
  @OptionalField(textRule(64))
  endpoint_id?: string;

  @OptionalField(queryTimeRule, {
    format: 'date-time',
    description: 'Rounded down to the hour. By default, 24 hours or 30 days before `until`.',
  })
  since?: string;

  @OptionalField(queryTimeRule, {
    format: 'date-time',
    description: 'Rounded up to the hour. By default, now.',
  })
  until?: string;

  @OptionalField(oneOfRule(INTERVALS), { type: String, enum: INTERVALS, default: 'hour' })
  interval?: Interval;

  @OptionalField(timeZoneRule, {
    example: 'America/El_Salvador',
    description:
      'An IANA time zone. Days are then its calendar days, and `since` and `until` are rounded outwards to them.',
  })
  time_zone?: string;
}

/** The figures for the deliveries that were made in some span of time, and for the attempts that were made in it. */
export class Figures {
  @ApiProperty({ type: 'integer' }) pending!: number;
  @ApiProperty({ type: 'integer' }) delivered!: number;
  @ApiProperty({ type: 'integer' }) failed!: number;
  @ApiProperty({ type: Number, nullable, description: 'Delivered, as a share of those no longer pending.' })
  success_rate!: number | null;
  @ApiProperty({ type: 'integer' }) attempts!: number;
  @ApiProperty({ type: 'integer' }) failed_attempts!: number;
  @ApiProperty({ type: 'integer', nullable, description: 'How long an attempt took.' })
  mean_latency_ms!: number | null;
  @ApiProperty({ type: 'integer', nullable }) max_latency_ms!: number | null;
}

export class Point extends Figures {
  @ApiProperty() start!: Date;
}

export class LastFailureView implements LastFailure {
  @ApiProperty() delivery_id!: string;
  @ApiProperty({ type: 'integer', nullable }) status_code!: number | null;
  @ApiProperty({ type: String, nullable }) error!: string | null;
}

export class EndpointStats extends Figures {
  @ApiProperty() endpoint_id!: string;
  @ApiProperty({
    type: Date,
    nullable,
    description: 'Every attempt at its present URL has failed since then.',
  })
  failing_since!: Date | null;
  @ApiProperty({
    type: LastFailureView,
    nullable,
    description: 'While it is failing, the attempt that shows why.',
  })
  last_failure!: LastFailureView | null;
  @ApiProperty({
    type: [String],
    enum: DELIVERY_STATUSES,
    description: `While it is failing, the statuses of its last ${RECENT_DELIVERIES} deliveries, newest first.`,
  })
  recent_statuses!: DeliveryStatus[];
  @ApiProperty({
    description: 'No attempt of this period was made since it got its URL, or was last enabled.',
  })
  untried!: boolean;
  @ApiProperty({ type: [Point], description: 'Only the intervals that had deliveries or attempts.' })
  series!: Point[];
}

export class StatsView {
  @ApiProperty() since!: Date;
  @ApiProperty() until!: Date;
  @ApiProperty({ type: String, enum: INTERVALS }) interval!: Interval;
  @ApiProperty() totals!: Figures;
  @ApiProperty({ type: [Point], description: 'Every interval, over all endpoints.' }) series!: Point[];
  @ApiProperty({ type: [EndpointStats], description: 'Each endpoint that had deliveries or attempts.' })
  data!: EndpointStats[];
}
