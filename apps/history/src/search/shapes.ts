import { type Environment, ENVIRONMENTS, textRule } from '@aviso/contracts';
import { ID_KINDS } from '@aviso/ledger-history';
import { Field } from '@aviso/rest';
import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';

const MATCH_KINDS = [...ID_KINDS, 'tenant'] as const;
const nullable = true;

export class SearchQuery {
  @Field(textRule(1024), {
    description:
      "An id, as it was pasted. A UUID may be in either case. Across tenants, also words of a tenant's id or name.",
  })
  q!: string;
}

export class MatchView {
  @ApiProperty({
    type: String,
    enum: MATCH_KINDS,
    description: 'Only a search across tenants finds a `tenant`. Pass over a kind that you do not know.',
  })
  kind!: (typeof MATCH_KINDS)[number];
  @ApiProperty({ description: 'As it is stored.' }) id!: string;
  @ApiProperty() tenant_id!: string;
  @ApiPropertyOptional({ type: String, nullable, description: 'Only across tenants.' }) tenant_name?:
    string | null;
  @ApiProperty({ type: String, enum: ENVIRONMENTS, nullable, description: 'Null for a `tenant`.' })
  environment!: Environment | null;
  @ApiPropertyOptional({
    type: String,
    nullable,
    description: "For a partner's copy: the taxpayer that it came from.",
  })
  origin_tenant_id?: string | null;
}

export class MatchList {
  @ApiProperty({ type: [MatchView], description: 'The closest first.' }) data!: MatchView[];
  @ApiPropertyOptional({ description: 'Only across tenants: whether matches were left out.' })
  has_more?: boolean;
}
