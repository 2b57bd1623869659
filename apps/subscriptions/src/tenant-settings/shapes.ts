import { integerRule, textRule } from '@aviso/contracts';
import { profileNameRule } from '@aviso/endpoints';
import { OptionalField, PageOf, PageQuery } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';

const NAME_LENGTH = 255;
const LONGEST_RETENTION_DAYS = 36_500;
const nullable = true;

/** Replaces all of a tenant's settings: a field that is left out goes back to its default. */
export class PutTenant {
  @OptionalField(textRule(NAME_LENGTH, 0), { type: String, nullable })
  name?: string | null;

  @OptionalField(profileNameRule, {
    type: String,
    nullable,
    description: 'For new endpoints that name none.',
  })
  default_profile?: string | null;

  @OptionalField(integerRule(1, LONGEST_RETENTION_DAYS), {
    type: 'integer',
    nullable,
    description: 'How long closed deliveries and their events are kept.',
  })
  retention_days?: number | null;
}

/** Null means the installation's default. */
export class TenantView {
  @ApiProperty() id!: string;
  @ApiProperty({ type: String, nullable }) name!: string | null;
  @ApiProperty({ type: String, nullable }) default_profile!: string | null;
  @ApiProperty({ type: 'integer', nullable }) retention_days!: number | null;
}

export class TenantPage extends PageOf(TenantView) {}

export class TenantsQuery extends PageQuery {
  @OptionalField(textRule(NAME_LENGTH), {
    description: 'Part of the id, or words of the name, whatever their case and accents.',
  })
  search?: string;
}
