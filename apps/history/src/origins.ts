import { type Realm, tenantIdRule } from '@aviso/contracts';
import { IgnoresUnknownFields, OptionalField } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';

/** Declares a query's `origin_tenant_id`. */
export const OriginField = (): PropertyDecorator =>
  OptionalField(tenantIdRule, {
    description: 'For a partner: only what came from this taxpayer. Its own id gives what came from none.',
  });

/** Declares an answer's `origin_tenant_id`. */
export const OriginProperty = (): PropertyDecorator =>
  ApiProperty({
    type: String,
    nullable: true,
    description: 'The taxpayer whose event this is a copy of. Null unless the tenant is its partner.',
  });

/** For routes that once had no query, and so never refused a parameter. */
@IgnoresUnknownFields()
export class OriginQuery {
  @OriginField()
  origin_tenant_id?: string;
}

/** The origin as the ledger has it: null for the realm's own events, and undefined if any will do. */
export function originFilter({ tenantId }: Realm, given: string | undefined): string | null | undefined {
  return given === tenantId ? null : given;
}
