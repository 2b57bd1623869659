import { type Environment, ENVIRONMENTS, isObject, type Rule, textRule } from '@aviso/contracts';
import { OptionalField, PageOf, PageQuery, TakesEmptyList } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';

const nullable = true;

const label = (what: string): PropertyDecorator =>
  ApiProperty({
    type: String,
    nullable,
    description: `The ${what} that the record names. Null if it cannot be read.`,
  });

/** Unlike other text it may hold a NUL, as a registry's frame does. Half of a surrogate pair would become U+FFFD. */
const recordTextRule: Rule = (value) =>
  typeof value === 'string' && value.isWellFormed() ? undefined : 'must be a string of whole characters';

const headersRule: Rule = (value) =>
  isObject(value) &&
  Object.entries(value).every(
    ([name, text]) => name !== '' && !recordTextRule(name) && !recordTextRule(text ?? ''),
  )
    ? undefined
    : "must be an object that gives a string or null for each header's name";

export class RejectedQuery extends PageQuery {
  @OptionalField(textRule(256), {
    description:
      'Text to find in the reason, source, tenant, type, key, headers or value, whatever its case and accents. Or the id of the event that it became, or of the tenant that has it.',
  })
  q?: string;
}

export class RecordCorrection {
  @OptionalField(recordTextRule, {
    type: String,
    description: 'The whole value. It must not be empty or null.',
  })
  value?: string | null;

  @OptionalField(recordTextRule, { type: String, description: 'Null removes the key.' })
  key?: string | null;

  @OptionalField(headersRule, {
    type: Object,
    additionalProperties: { type: 'string', nullable },
    description: 'The headers to set, with null for one to remove. The others keep their bytes.',
  })
  @TakesEmptyList()
  headers?: Record<string, string | null> | null;

  @OptionalField(textRule(64), {
    type: String,
    description: 'That of the record that was read. If another record has its id by now, the answer is 404.',
  })
  fingerprint?: string | null;
}

export class RedrivenEvent {
  @ApiProperty({ description: "The event's id." }) id!: string;
  @ApiProperty({ type: String, nullable, description: 'Null once the tenant has been deleted.' })
  tenant_id!: string | null;
  @ApiProperty({ enum: ENVIRONMENTS }) environment!: Environment;
  @ApiProperty() type!: string;
  @ApiProperty({
    type: 'integer',
    description:
      'How many deliveries were made for the event. They may not have arrived yet. With 0, nobody is told.',
  })
  deliveries!: number;
  @ApiProperty({ description: 'Aviso had the event already, so marking the record sent nothing more.' })
  was_stored!: boolean;
  @ApiProperty() redriven_at!: Date;
}

export class RejectedRecord {
  @ApiProperty({ description: 'Its partition and offset on the rejected topic.' }) id!: string;
  @ApiProperty({ description: 'The same for all copies of a record that was rejected more than once.' })
  fingerprint!: string;
  @ApiProperty() rejected_at!: Date;
  @ApiProperty({ description: 'An error code and its message.' }) reason!: string;
  @ApiProperty({
    description: 'The topic, partition and offset that it came from, or the table and the row.',
  })
  source!: string;
  @ApiProperty({
    type: String,
    nullable,
    description: "The source that read it. Null for Aviso's own topics.",
  })
  source_name!: string | null;
  @ApiProperty({ description: "Whether it is a table's row, of which only the value can be corrected." })
  is_row!: boolean;
  @label('tenant') tenant_id!: string | null;
  @label('environment') environment!: string | null;
  @label('type') type!: string | null;
  @ApiProperty({
    type: RedrivenEvent,
    nullable,
    description: 'The event that it became, if it has become one.',
  })
  event!: RedrivenEvent | null;
  @ApiProperty({ type: String, nullable }) key!: string | null;
  @ApiProperty({
    type: 'object',
    additionalProperties: { type: 'string' },
    description: "The first 500 of the record's own, as text. A list gives 50, of at most 256 bytes each.",
  })
  headers!: Record<string, string>;
  @ApiProperty({ type: 'integer', description: 'Of the value, in bytes.' }) size!: number;
  @ApiProperty({
    type: String,
    nullable,
    description:
      'As text, in which a byte that is not UTF-8 shows as U+FFFD. A list gives only the first 4 KiB.',
  })
  value!: string | null;
  @ApiProperty({
    type: String,
    nullable,
    description: 'The bytes of a value that is not UTF-8. Null in a list.',
  })
  value_base64!: string | null;
  @ApiProperty({
    type: [String],
    description: 'The parts that are not UTF-8: `key`, `headers.<name>` and `value`.',
  })
  not_utf8!: string[];
}

export class RejectedRecordPage extends PageOf(RejectedRecord) {
  @ApiProperty({
    type: Date,
    nullable,
    description:
      'How far back a search has looked, if older records are left. Its page may then be short or empty: go on with `next_cursor`.',
  })
  searched_to!: Date | null;
}
