import { type DisabledReason, type Environment, ENVIRONMENTS } from '@aviso/contracts';
import {
  type CertificateSummary,
  type Endpoint,
  ENDPOINT_STATUSES,
  type EndpointStatus,
  showOptions,
  statusOfEndpoint,
  SUMMARY_SCHEMA,
} from '@aviso/endpoints';
import { verifyingKeyOf } from '@aviso/profiles';
import { PageOf } from '@aviso/rest';
import type { Vault } from '@aviso/vault';
import { ApiProperty } from '@nestjs/swagger';
import { Warning } from '../catalogue/shapes';
import { OptionProperty, OptionsAnswer } from './option-shapes';

const nullable = true;

/** The fields that an endpoint's answer starts with. The remaining options follow from the table of options. */
class EndpointBasics {
  @ApiProperty() id!: string;
  @ApiProperty() url!: string;
  @OptionProperty('events') events!: readonly string[];
  @OptionProperty('description') description!: string | null;
  @ApiProperty() profile!: string;
  @ApiProperty({ type: String, enum: ENVIRONMENTS }) environment!: Environment;
  @ApiProperty({ type: String, enum: ENDPOINT_STATUSES }) status!: EndpointStatus;
  @ApiProperty({ type: String, enum: ['manual', 'gone', 'failing'], nullable })
  disabled_reason!: DisabledReason | null;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
}

export class EndpointView extends OptionsAnswer(EndpointBasics) {
  @ApiProperty({
    type: String,
    nullable,
    description: 'With `ed25519`, the `whpk_…` that verifies its signatures.',
  })
  public_key!: string | null;

  @ApiProperty({
    type: 'array',
    items: { type: 'object', ...SUMMARY_SCHEMA },
    description: 'Those in `trusted_ca`.',
  })
  trusted_authorities!: readonly CertificateSummary[];

  @ApiProperty({ type: 'integer', description: 'Rises with each change. `If-Match` takes it.' })
  version!: number;

  @ApiProperty({
    type: String,
    format: 'date-time',
    nullable,
    description: 'Set while the secret before the last roll still signs. Another roll ends that at once.',
  })
  overlap_ends_at!: string | null;
}

export class SavedEndpoint extends EndpointView {
  @ApiProperty({
    type: [Warning],
    required: false,
    description: 'For the patterns sent that match no known type, and for a filter that cannot match.',
  })
  warnings?: Warning[];

  @ApiProperty({ required: false, description: 'The new secret, if an edit changed `signing`.' })
  secret?: string;
}

export class CreatedEndpoint extends SavedEndpoint {
  @ApiProperty({
    required: true,
    description: 'Some profiles never show it again. With `ed25519`, it is the public key.',
  })
  declare secret: string;
}

export class EndpointPage extends PageOf(EndpointView) {}

export class SecretView {
  @ApiProperty({ description: 'With `ed25519`, it is the public key.' }) secret!: string;
}

export class TestEventView {
  @ApiProperty({ description: "The test event's id." }) id!: string;
}

export function presentEndpoint(
  vault: Vault,
  { endpoint, version }: { endpoint: Endpoint; version: number },
  nowMs: number,
): EndpointView {
  const { overlap_ends_at: overlapEnd } = endpoint;
  const { events, description, ...otherOptions } = showOptions(vault, endpoint);
  return {
    id: endpoint.id,
    url: vault.open(endpoint.sealed_url),
    events,
    description,
    profile: endpoint.profile,
    environment: endpoint.environment,
    status: statusOfEndpoint(endpoint),
    disabled_reason: endpoint.disabled_reason,
    created_at: endpoint.created_at.toISOString(),
    ...otherOptions,
    public_key: endpoint.signing === 'ed25519' ? presentSecret(vault, endpoint) : null,
    trusted_authorities: endpoint.trusted_authorities ?? [],
    version,
    overlap_ends_at: overlapEnd && overlapEnd.getTime() > nowMs ? overlapEnd.toISOString() : null,
  };
}

/** What the endpoint's receiver verifies with. A private key never leaves Aviso, or its signatures would prove nothing. */
export function presentSecret(vault: Vault, { signing, sealed_secret }: Endpoint): string {
  const secret = vault.open(sealed_secret);
  return signing === 'ed25519' ? verifyingKeyOf(secret) : secret;
}
