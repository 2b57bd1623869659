import { type Environment, ENVIRONMENTS, LIMITS, type Rule } from '@aviso/contracts';
import { patternFault } from '@aviso/patterns';
import type { RawJson } from '@aviso/raw-json';
import { OptionalField, PageQuery, queryTimeRule } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';
import { OriginProperty } from '../origins';

const nullable = true;

/** Reads the patterns from both `types=a,b` and `types=a&types=b`. */
export function patternsOf(types: unknown): string[] {
  return String(types ?? '').match(/[^\s,]+/g) ?? [];
}

const typesRule: Rule = (value) => {
  const patterns = patternsOf(value);
  if (patterns.length > LIMITS.patternsPerEndpoint)
    return `must be at most ${LIMITS.patternsPerEndpoint} patterns`;
  return patterns.map(patternFault).find((fault) => fault !== undefined);
};

export class FeedQuery extends PageQuery {
  @OptionalField(typesRule, {
    type: String,
    description: 'Patterns, separated by commas.',
    example: 'invoice.*',
  })
  types?: string | string[];

  @OptionalField(queryTimeRule, {
    format: 'date-time',
    description: 'Where to start without a cursor: the time of acceptance.',
  })
  since?: string;
}

export class FeedEvent {
  @ApiProperty() id!: string;
  @ApiProperty() tenant_id!: string;
  @ApiProperty({ type: String, enum: ENVIRONMENTS }) environment!: Environment;
  @ApiProperty() type!: string;
  @ApiProperty({ type: String, nullable }) subject!: string | null;
  @ApiProperty() occurred_at!: Date;
  @ApiProperty() accepted_at!: Date;
  @ApiProperty({ type: String, nullable }) idempotency_key!: string | null;
  @OriginProperty() origin_tenant_id!: string | null;
  @ApiProperty({ type: String, nullable, description: "The id that the event has in that taxpayer's feed." })
  origin_event_id!: string | null;
  @ApiProperty({ type: Object, description: 'Byte for byte as published.' }) data!: RawJson;
}

export class FeedPage {
  @ApiProperty({ type: [FeedEvent] }) data!: FeedEvent[];
  @ApiProperty({ description: 'Never null: keep it, and ask again later.' }) next_cursor!: string;
  @ApiProperty({ description: 'Whether to ask again at once. It can be true of a short or empty page.' })
  has_more!: boolean;
}
