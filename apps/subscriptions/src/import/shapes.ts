import { type Scope, SCOPES } from '@aviso/access';
import {
  booleanRule,
  ENDPOINT_ID,
  type Environment,
  environmentRule,
  ENVIRONMENTS,
  isObject,
  type Rule,
  tenantIdRule,
  timeRule,
} from '@aviso/contracts';
import { filterSourceFault } from '@aviso/patterns';
import { cutItems, cutMembers } from '@aviso/raw-json';
import { Field, OptionalField } from '@aviso/rest';
import { ApiProperty, OmitType } from '@nestjs/swagger';
import { CreateEndpoint } from '../endpoints/requests';
import { KEY_ID } from '../keys/key.entity';
import { CreateKey, scopesRule } from '../keys/requests';
import { PatchTenant } from '../tenant-settings/shapes';

/** An endpoint's changes name the key that made them by its id, and these two stand there for the admin and for Aviso. */
const keyIdRule: Rule = (value) =>
  typeof value === 'string' && KEY_ID.test(value) && !['admin', 'system'].includes(value)
    ? undefined
    : 'must be a string of 1 to 64 letters, digits, _ and -, other than admin and system';

/** Each row is checked by itself later, so that the faults of one do not hide those of another. */
const rowsRule: Rule = (value) =>
  Array.isArray(value) && value.every(isObject) ? undefined : 'must be a list of objects';

function filtersFault(rows: string): string | undefined {
  if (!rows.startsWith('[')) return undefined;
  const fault = cutItems(Buffer.from(rows))
    .flatMap(({ bytes }) => cutMembers(bytes).filter(({ name }) => name === 'filter'))
    .map(({ bytes }) => filterSourceFault(bytes.toString()))
    .find(Boolean);
  return fault && `has a field "filter" that ${fault}`;
}

export class ImportedTenant extends PatchTenant {
  @Field(tenantIdRule) tenant_id!: string;
}

export class ImportedKey extends OmitType(CreateKey, ['role', 'scopes']) {
  @OptionalField(scopesRule, {
    type: String,
    enum: SCOPES,
    isArray: true,
    description: "A tenant's key has all but `events:publish` by default.",
  })
  scopes?: Scope[] | null;

  @OptionalField(keyIdRule, { type: String, description: 'The id that the key had in another system.' })
  id?: string | null;

  @OptionalField(timeRule, { type: String, format: 'date-time' })
  created_at?: string | null;
}

export class ImportedEndpoint extends CreateEndpoint {
  @Field(tenantIdRule) tenant_id!: string;
  @Field(environmentRule, { type: String, enum: ENVIRONMENTS }) environment!: Environment;

  @ApiProperty({
    required: true,
    nullable: false,
    pattern: ENDPOINT_ID.source,
    description: 'A later import finds the endpoint by it.',
  })
  declare id: string;
}

export class ImportRows {
  @OptionalField(booleanRule, { type: Boolean, description: 'Only says what would be done.' })
  dry_run?: boolean | null;

  @OptionalField(booleanRule, {
    type: Boolean,
    description: 'Also undoes what was changed, revoked or deleted in Aviso since it was imported.',
  })
  overwrite?: boolean | null;

  @OptionalField(rowsRule, { type: [ImportedTenant] })
  tenants?: object[] | null;

  @OptionalField(rowsRule, { type: [ImportedKey] })
  keys?: object[] | null;

  @OptionalField(Object.assign((value: unknown) => rowsRule(value), { source: filtersFault }), {
    type: [ImportedEndpoint],
  })
  endpoints?: object[] | null;
}

const IMPORT_OUTCOMES = ['created', 'updated', 'unchanged', 'left_deleted', 'refused', 'skipped'] as const;

class ImportError {
  @ApiProperty() field!: string;
  @ApiProperty() message!: string;
}

export class ImportResult {
  @ApiProperty({
    type: String,
    enum: IMPORT_OUTCOMES,
    description:
      '`left_deleted`: it has been deleted, revoked or erased in Aviso. `skipped`: another row of its tenant was refused, which a dry run does not say.',
  })
  outcome!: (typeof IMPORT_OUTCOMES)[number];

  @ApiProperty({ type: [String], description: 'The fields of an update.' })
  changed!: string[];

  @ApiProperty({ type: [String], description: 'The fields that stay as they were changed in Aviso.' })
  kept!: string[];

  @ApiProperty({ type: [String] }) warnings!: string[];
  @ApiProperty({ type: [ImportError] }) errors!: ImportError[];
}

/** Each list is in the order of the request's. */
export class ImportResults {
  @ApiProperty({ type: [ImportResult] }) tenants!: ImportResult[];
  @ApiProperty({ type: [ImportResult] }) keys!: ImportResult[];
  @ApiProperty({ type: [ImportResult] }) endpoints!: ImportResult[];
}
