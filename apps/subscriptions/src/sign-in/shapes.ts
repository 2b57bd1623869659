import { booleanRule, STAFF_ROLES, type StaffRole, textRule } from '@aviso/contracts';
import { Field, OptionalField, PageOf } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';

export class BeginSignIn {
  /** Asks the issuer not to take whoever it remembers. */
  @OptionalField(booleanRule) another_account?: boolean | null;
}

export interface BegunSignIn {
  readonly url: string;
  readonly ticket: string;
}

export class FinishSignIn {
  /** A tab that began no sign-in has none. */
  @OptionalField(textRule(4096)) ticket?: string | null;
  /** The query with which the issuer sent the browser back. */
  @Field(textRule(16_384)) query!: string;
}

export interface FinishedSignIn {
  readonly token: string;
}

export class SessionView {
  @ApiProperty() id!: string;
  @ApiProperty({ description: "`oidc:` and the issuer's subject. The audit log has it as the actor's id." })
  person_id!: string;
  @ApiProperty() name!: string;
  @ApiProperty({ type: String, enum: STAFF_ROLES }) role!: StaffRole;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiProperty({ format: 'date-time' }) expires_at!: string;
}

export class SessionPage extends PageOf(SessionView) {}
