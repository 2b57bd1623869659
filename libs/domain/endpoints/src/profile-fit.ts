import { type FieldFault, isContentType, Refusal, type Rule, textRule } from '@aviso/contracts';
import { type Profile, type Profiles, type Signing, signingOf } from '@aviso/profiles';
import type { OptionValues } from './options/values';

/** Checks only the form of a profile's name. `profileNamed` checks that the installation has the profile. */
export const profileNameRule: Rule = textRule(100);

export function profileNamed(profiles: Profiles, name: string): Profile {
  const profile = profiles.find(name);
  if (profile) return profile;
  throw notOnOffer(profiles, 'profile');
}

/** Refuses the choice of a profile that is not on offer, in the same words as one that does not exist. */
export function demandOffered(profiles: Profiles, name: string, field = 'profile'): void {
  if (!profiles.offered.includes(name)) throw notOnOffer(profiles, field);
}

function notOnOffer({ offered }: Profiles, field: string): Refusal {
  return Refusal.invalid([{ field, message: `must be one of ${offered.join(', ')}` }]);
}

/** The profile of a new endpoint that names none. A tenant's default counts only while it is on offer. */
export function defaultProfileOf(
  { offered, names }: Profiles,
  ofTenant: string | null | undefined,
  ofInstallation: string,
): string {
  const isWithdrawn = ofTenant && names.includes(ofTenant) && !offered.includes(ofTenant);
  return isWithdrawn ? ofInstallation : (ofTenant ?? ofInstallation);
}

/** Whether the profile's receivers can be sent Ed25519 signatures, which only Standard Webhooks defines. */
export function allowsEd25519(profile: Profile): boolean {
  return profile.signatureScheme === 'standard-webhooks';
}

/** How the profile signs with this secret. Where there is only HMAC, a secret may be any text, whatever it starts with. */
export function signingWith(profile: Profile, secret: string): Signing {
  return allowsEd25519(profile) ? signingOf(secret) : 'hmac';
}

/** Refuses a secret that the profile cannot sign with, and headers that would replace the profile's own. */
export function demandFit(
  profile: Profile,
  { secret, headers, signing }: { secret: string } & Pick<OptionValues, 'headers' | 'signing'>,
): void {
  const faults: FieldFault[] = Object.keys(headers ?? {})
    .filter((name) => profile.setsHeader(name) && !isContentType(name))
    .map((name) => ({
      field: 'headers',
      message: `must not set "${name}", which the ${profile.name} profile sends`,
    }));

  const secretFault = profile.secretFault(secret);
  if (signing === 'ed25519' && !allowsEd25519(profile)) {
    faults.push({ field: 'signing', message: `must be hmac in the ${profile.name} profile` });
  } else if (secretFault) {
    faults.push({ field: 'secret', message: `${secretFault} in the ${profile.name} profile` });
  } else if (signingWith(profile, secret) !== signing) {
    const prefix = signing === 'hmac' ? 'whsec_' : 'whsk_';
    faults.push({ field: 'secret', message: `must start with "${prefix}" when signing is ${signing}` });
  }
  if (faults.length > 0) throw Refusal.invalid(faults);
}
