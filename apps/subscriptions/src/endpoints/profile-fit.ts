import { type FieldFault, Refusal } from '@aviso/contracts';
import type { Profile, Profiles } from '@aviso/profiles';
import type { Headers } from './headers';

export function profileNamed(profiles: Profiles, name: string, field = 'profile'): Profile {
  const profile = profiles.find(name);
  if (profile) return profile;
  throw Refusal.invalid([{ field, message: `must be one of ${profiles.names.join(', ')}` }]);
}

/** Refuses a secret that the profile cannot sign with, and headers that would replace the profile's own. */
export function demandFit(profile: Profile, { secret, headers }: { secret: string; headers: Headers }): void {
  const faults: FieldFault[] = Object.keys(headers)
    .filter((name) => profile.setsHeader(name))
    .map((name) => ({
      field: 'headers',
      message: `must not set "${name}", which the ${profile.name} profile sends`,
    }));

  const secretFault = profile.secretFault(secret);
  if (secretFault) faults.push({ field: 'secret', message: `${secretFault} in the ${profile.name} profile` });
  if (faults.length > 0) throw Refusal.invalid(faults);
}
