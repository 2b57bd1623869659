import { type Scope, SCOPES } from '@aviso/access';
import { type Environment, ENVIRONMENTS } from '@aviso/contracts';
import { PageOf } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';
import type { KeyRow } from './key.entity';

const nullable = true;

export class KeyView {
  @ApiProperty() id!: string;
  @ApiProperty({ type: String, nullable }) tenant_id!: string | null;
  @ApiProperty({ type: String, enum: ENVIRONMENTS, nullable }) environment!: Environment | null;
  @ApiProperty({ type: String, enum: SCOPES, isArray: true }) scopes!: Scope[];
  @ApiProperty({ format: 'date-time' }) created_at!: string;
}

export class CreatedKey extends KeyView {
  @ApiProperty({ type: String, nullable, description: 'Never shown again. Null if it was given as a hash.' })
  key!: string | null;
}

export class KeyPage extends PageOf(KeyView) {}

export function presentKey({ id, tenant_id, environment, scopes, created_at }: KeyRow): KeyView {
  return { id, tenant_id, environment, scopes, created_at: created_at.toISOString() };
}
