import { CATALOGUE_NAMES, type EventType } from '@aviso/catalogue';
import { booleanRule, isObject, LIMITS, type Rule, textRule } from '@aviso/contracts';
import { OptionalField, PageOf, PageQuery } from '@aviso/rest';
import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';

const nullable = true;

const documentRule: Rule = (value) => {
  if (!isObject(value)) return 'must be a JSON object';
  return nestsDeeperThan(LIMITS.dataDepth, value)
    ? `must be nested at most ${LIMITS.dataDepth} deep`
    : undefined;
};

function nestsDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((member) => nestsDeeperThan(depth - 1, member));
}

/** A field that is left out keeps its value; null clears it. */
export class PutEventType {
  @OptionalField(textRule(LIMITS.descriptionLength, 0), { type: String })
  description?: string | null;

  @OptionalField(textRule(LIMITS.descriptionLength, 0), { type: String, description: 'In Spanish.' })
  description_es?: string | null;

  @OptionalField(documentRule, {
    type: Object,
    description: 'A JSON Schema of `data`, from draft 4 to 2020-12.',
  })
  schema?: object | null;

  @OptionalField(documentRule, { type: Object, description: 'A `data` that fits the schema.' })
  sample?: object | null;

  @OptionalField(booleanRule, { type: Boolean, description: 'Refuses a publish that breaks the schema.' })
  binding?: boolean | null;
}

export class EventTypesQuery extends PageQuery {
  // `Catalogue` checks the name, so that its refusal lists only the catalogues that are loaded.
  @OptionalField(textRule(100), {
    enum: CATALOGUE_NAMES,
    description: "Only this shipped catalogue's types. Those of `operations` are listed no other way.",
  })
  catalogue?: string;
}

export class EventTypeView implements EventType {
  @ApiProperty() type!: string;
  @ApiProperty({ type: String, nullable, description: "Null for the operator's own." }) catalogue!:
    string | null;
  @ApiProperty({ type: String, nullable }) description!: string | null;
  @ApiProperty({ type: String, nullable }) description_es!: string | null;
  @ApiProperty({ type: Object, nullable }) schema!: object | null;
  @ApiPropertyOptional({
    description: 'True in a list, where a schema over 64 KiB is null. Read the type to get it.',
  })
  schema_omitted?: boolean;
  @ApiProperty({ type: Object, nullable }) sample!: object | null;
  @ApiProperty() binding!: boolean;
}

export class EventTypePage extends PageOf(EventTypeView) {}

export class Warning {
  @ApiProperty({ enum: ['unknown_event_type', 'unmatchable_filter'] }) code!: string;
  @ApiProperty({ description: "The pattern, or the filter's path." }) pattern!: string;
  @ApiProperty({
    description:
      'The nearest pattern that takes a known type, or the path that was probably meant. It may be empty.',
  })
  suggestion!: string;
  @ApiProperty() message!: string;
}
