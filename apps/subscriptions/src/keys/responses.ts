import { type Scope, SCOPES } from '@aviso/access';
import { type Environment, ENVIRONMENTS, STAFF_ROLES, type StaffRole } from '@aviso/contracts';
import { PageOf } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';
import type { KeyRow } from './key.entity';

const nullable = true;

export class KeyView {
  @ApiProperty() id!: string;
  @ApiProperty({ type: String, nullable }) name!: string | null;
  @ApiProperty({ type: String, enum: STAFF_ROLES, nullable, description: 'Only a staff key has one.' })
  role!: StaffRole | null;
  @ApiProperty({ type: String, nullable }) tenant_id!: string | null;
  @ApiProperty({ type: String, enum: ENVIRONMENTS, nullable }) environment!: Environment | null;
  @ApiProperty({ type: String, enum: SCOPES, isArray: true }) scopes!: Scope[];
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiProperty({ type: String, format: 'date-time', nullable, description: 'A key stays listed after it.' })
  expires_at!: string | null;
}

export class CreatedKey extends KeyView {
  @ApiProperty({ type: String, nullable, description: 'Never shown again. Null if it was given as a hash.' })
  key!: string | null;
}

export class KeyPage extends PageOf(KeyView) {}

export function presentKey(row: KeyRow): KeyView {
  const { id, name = null, role = null, tenant_id, environment } = row;
  return {
    id,
    name,
    role,
    tenant_id,
    environment,
    scopes: scopesOf(row),
    created_at: row.created_at.toISOString(),
    expires_at: row.valid_until?.toISOString() ?? null,
  };
}

/** Leaves out the right to operate that a panel link of support's holds, which is no scope that a caller can ask for. */
export function scopesOf({ scopes }: { readonly scopes: readonly string[] }): Scope[] {
  return scopes.filter((scope): scope is Scope => SCOPES.includes(scope as Scope));
}
