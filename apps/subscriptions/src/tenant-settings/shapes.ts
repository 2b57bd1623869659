import {
  booleanRule,
  contactsRule,
  integerRule,
  localeRule,
  MOST_CONTACTS,
  tenantIdRule,
  textRule,
  timeZoneRule,
} from '@aviso/contracts';
import { profileNameRule } from '@aviso/endpoints';
import { Field, OptionalField, PageOf, PageQuery } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';
import { ValidateIf } from 'class-validator';

const NAME_LENGTH = 255;
const LONGEST_RETENTION_DAYS = 36_500;
const LONGEST_ARCHIVE_YEARS = 100;
const nullable = true;

/** Null puts a setting back to its default. */
export class PatchTenant {
  @OptionalField(textRule(NAME_LENGTH, 0), { type: String, nullable })
  name?: string | null;

  @OptionalField(profileNameRule, {
    type: String,
    nullable,
    description: 'For new endpoints that name none.',
  })
  default_profile?: string | null;

  @OptionalField(contactsRule, {
    type: [String],
    maxItems: MOST_CONTACTS,
    description: "The mail addresses that are told of trouble at the tenant's endpoints.",
  })
  contacts?: string[] | null;

  @OptionalField(localeRule, {
    type: String,
    example: 'es-SV',
    description: 'The language of that mail: `en` or `es`, with an optional region.',
  })
  locale?: string | null;

  @OptionalField(timeZoneRule, {
    type: String,
    example: 'America/El_Salvador',
    description: 'The IANA time zone of the times in that mail.',
  })
  time_zone?: string | null;

  @OptionalField(integerRule(1, LONGEST_RETENTION_DAYS), {
    type: 'integer',
    nullable,
    description: 'How long closed deliveries and their events are kept.',
  })
  retention_days?: number | null;

  @OptionalField(integerRule(1, LONGEST_ARCHIVE_YEARS), {
    type: 'integer',
    nullable,
    description: 'How long the archive keeps what the purge removes. With null, nothing is archived.',
  })
  archive_years?: number | null;

  // Null is refused, so that a program that writes it for whatever it does not know cannot lift a hold.
  @ValidateIf((_, value) => value !== undefined)
  @Field(booleanRule, {
    type: Boolean,
    required: false,
    description: "Stops the purge, the archive's expiry and the tenant's deletion.",
  })
  legal_hold?: boolean;

  @OptionalField(tenantIdRule, {
    type: String,
    nullable,
    description: "The tenant whose endpoints also get this one's events. Null unlinks it.",
  })
  partner_id?: string | null;
}

/** If `name`, `default_profile` or `retention_days` is left out, it goes back to its default. The other fields stay. */
export class PutTenant extends PatchTenant {}

/** Null means the installation's default. */
export class TenantView {
  @ApiProperty() id!: string;
  @ApiProperty({ type: String, nullable }) name!: string | null;
  @ApiProperty({ type: String, nullable }) default_profile!: string | null;
  @ApiProperty({ type: [String] }) contacts!: string[];
  @ApiProperty({ type: String, nullable }) locale!: string | null;
  @ApiProperty({ type: String, nullable }) time_zone!: string | null;
  @ApiProperty({ type: 'integer', nullable }) retention_days!: number | null;
  @ApiProperty({ type: 'integer', nullable }) archive_years!: number | null;
  @ApiProperty() legal_hold!: boolean;
  @ApiProperty({ type: String, nullable }) partner_id!: string | null;
}

export class TenantPage extends PageOf(TenantView) {}

export class TenantsQuery extends PageQuery {
  @OptionalField(textRule(NAME_LENGTH), {
    description: 'Part of the id, or words of the name, whatever their case and accents.',
  })
  search?: string;
}
