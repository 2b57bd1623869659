import {
  ENDPOINT_ID,
  integerRule,
  matchRule,
  oneOfRule,
  type Rule,
  textRule,
  timeRule,
} from '@aviso/contracts';
import { ENDPOINT_STATUSES, type EndpointStatus, profileNameRule } from '@aviso/endpoints';
import { type Signing, SIGNINGS } from '@aviso/profiles';
import { Field, IgnoresFields, OptionalField } from '@aviso/rest';
import { applyDecorators } from '@nestjs/common';
import { type ApiPropertyOptions, ApiSchema } from '@nestjs/swagger';
import { ValidateIf } from 'class-validator';
import { OptionsRequest } from './option-shapes';

const LONGEST_OVERLAP_SECONDS = 30 * 24 * 60 * 60;
const SECRET_LENGTH = 1024;

/**
 * Some clients read an endpoint, drop the read-only fields that they know of, and send the rest back. One that was
 * written before these fields existed sends them too, and must not be refused.
 */
const DERIVED_FIELDS = ['public_key', 'trusted_authorities', 'version', 'overlap_ends_at'];

/** The address guard checks the rest of a URL later, because that takes a DNS lookup and a rule cannot wait. */
const urlRule: Rule = (value) => (typeof value === 'string' ? undefined : 'must be a string');

export const UrlField = (): PropertyDecorator => Field(urlRule, { example: 'https://example.com/webhooks' });

/** A field that an edit may leave out, but may not set to null, because it has no default to go back to. */
const KeptField = (rule: Rule, description: ApiPropertyOptions): PropertyDecorator =>
  applyDecorators(
    ValidateIf((_request, value) => value !== undefined),
    Field(rule, { required: false, ...description } as ApiPropertyOptions),
  );

@IgnoresFields(DERIVED_FIELDS)
export class CreateEndpoint extends OptionsRequest() {
  @UrlField()
  url!: string;

  @OptionalField(profileNameRule, { type: String, description: "The tenant's default if left out." })
  profile?: string | null;

  @OptionalField(matchRule(ENDPOINT_ID, 'a string of 1 to 64 letters, digits, _ and -'), {
    type: String,
    description: 'Admin only: the id that the endpoint had in another system.',
  })
  id?: string | null;

  @OptionalField(textRule(SECRET_LENGTH), {
    type: String,
    description: 'Admin only: the secret that its receiver already has.',
  })
  secret?: string | null;

  @OptionalField(oneOfRule(ENDPOINT_STATUSES), {
    type: String,
    enum: ENDPOINT_STATUSES,
    description: 'Admin only: the status that it had in another system.',
  })
  status?: EndpointStatus | null;

  @OptionalField(timeRule, {
    type: String,
    format: 'date-time',
    description: 'Admin only: when it was made in another system.',
  })
  created_at?: string | null;
}

@IgnoresFields(DERIVED_FIELDS)
export class EditEndpoint extends OptionsRequest() {
  @KeptField(urlRule, { example: 'https://example.com/webhooks' })
  url?: string;

  @KeptField(oneOfRule(ENDPOINT_STATUSES), { type: String, enum: ENDPOINT_STATUSES })
  status?: EndpointStatus;

  @KeptField(profileNameRule, { description: 'Only the admin changes it.' })
  profile?: string;
}

export class RollSecret {
  @OptionalField(integerRule(0, LONGEST_OVERLAP_SECONDS), {
    type: 'integer',
    description: 'How long the old secret also signs, where the profile allows it.',
  })
  overlap_seconds?: number | null;

  @OptionalField(oneOfRule(SIGNINGS), {
    type: String,
    enum: SIGNINGS,
    description: 'Changes to this kind of signature. With an overlap, both kinds are sent meanwhile.',
  })
  signing?: Signing | null;
}

/** A caller who sends a field here, in the hope of choosing the test event, is told that there is no such field. */
@ApiSchema({ description: 'A test takes no fields.' })
export class SendTest {}
