import { Refusal } from '@aviso/contracts';
import { newSecret, paddedSecret, type Profile } from '@aviso/profiles';
import { revisedAddress, sealAddress } from './address';
import { certificateFacts, demandCurrentCertificates } from './certificate-dates';
import { demandQueueFit } from './destinations/queue-fit';
import type { Endpoint, EndpointSettings } from './endpoint';
import { demandAgreement } from './options/agreement';
import { applyOptions } from './options/apply';
import type { Sealer } from './options/sealing';
import { openOptions } from './options/show';
import type { GivenOptions, StoredOptions } from './options/values';
import { demandFit, signingWith } from './profile-fit';

/** What a request's settings are checked against. */
export interface Circumstances {
  readonly sealer: Sealer;
  readonly profile: Profile;
  readonly nowMs: number;
}

/** An endpoint's settings as they are to be stored, and the secret that it is to sign with, in the clear. */
export interface Settled {
  readonly settings: EndpointSettings;
  readonly secret: string;
}

/** The settings of a new endpoint. The request's fields have passed their rules, and its URLs the address guard. */
export function firstSettings(
  circumstances: Circumstances,
  request: GivenOptions & { readonly url: string; readonly secret?: string | null },
): Settled {
  const { sealer, profile } = circumstances;
  const secret = request.secret ?? newSecret(request.signing ?? undefined);
  const options = applyOptions(sealer, {
    ...request,
    signing: request.signing ?? signingWith(profile, secret),
  });
  const address = sealAddress(sealer, request.url, options.chat !== null);
  return {
    settings: { ...address, ...checked(circumstances, secret, options) },
    secret: secretAsStored(profile, secret),
  };
}

/** The secret must fit the profile. The last release refuses to edit an endpoint whose secret lacks its padding. */
export function secretAsStored(profile: Profile, secret: string): string {
  return profile.signatureScheme === 'standard-webhooks' ? paddedSecret(secret) : secret;
}

/** The settings of an endpoint after an edit. A change of `signing` needs another kind of secret, and so makes one. */
export function revisedSettings(
  circumstances: Circumstances,
  endpoint: Endpoint,
  request: GivenOptions & { readonly url?: string },
): Settled {
  const { sealer } = circumstances;
  const options = applyOptions(sealer, request, endpoint);
  if (options.type !== endpoint.type) {
    const message = `must stay ${endpoint.type}; create another endpoint for another type`;
    throw Refusal.invalid([{ field: 'type', message }]);
  }
  const secret =
    options.signing === endpoint.signing ? sealer.open(endpoint.sealed_secret) : newSecret(options.signing);
  const address = revisedAddress(sealer, endpoint, request.url, options.chat !== null);
  return { settings: { ...address, ...checked(circumstances, secret, options, endpoint) }, secret };
}

function checked(
  { sealer, profile, nowMs }: Circumstances,
  secret: string,
  options: StoredOptions,
  before?: StoredOptions,
): Omit<EndpointSettings, 'sealed_url' | 'url_without_query'> {
  const values = openOptions(sealer, options);
  demandFit(profile, { secret, ...values });
  demandAgreement(values);
  demandQueueFit(profile, values);
  demandCurrentCertificates(sealer, nowMs, options, before);
  return { profile: profile.name, ...options, ...certificateFacts(sealer, options) };
}
