import type { Actor } from '@aviso/access';
import { allowsEd25519 } from '@aviso/endpoints';
import { type Profile, Profiles } from '@aviso/profiles';
import { Injectable } from '@nestjs/common';
import { EndpointQueries } from '../endpoints/endpoint-queries';
import type { ProfileList, ProfilesQuery, ProfileView } from './shapes';

/** Describes the profiles on offer. A tenant learns of another one only if it has an endpoint of that profile. */
@Injectable()
export class ProfileListing {
  constructor(
    private readonly profiles: Profiles,
    private readonly endpoints: EndpointQueries,
  ) {}

  async list(actor: Actor | undefined, { including }: ProfilesQuery): Promise<ProfileList> {
    const names = [...this.profiles.offered];
    if (actor && including && (await this.endpoints.hasProfile(actor, including))) names.push(including);
    return { data: this.profiles.all.filter(({ name }) => names.includes(name)).map(presentProfile) };
  }
}

function presentProfile(profile: Profile): ProfileView {
  return {
    name: profile.name,
    retry_schedule: profile.retrySchedule,
    reveals_secret: profile.revealsSecret,
    allows_overlap: profile.allowsOverlap,
    allows_ed25519: allowsEd25519(profile),
  };
}
