import { Clock } from '@aviso/clock';
import type { Realm } from '@aviso/contracts';
import {
  applyOptions,
  type Circumstances,
  decide,
  defaultProfileOf,
  demandOffered,
  type Endpoint,
  type EndpointCommand,
  type EndpointState,
  idTaken,
  isSameJson,
  OPTION_LIST,
  profileNamed,
  readCreationTime,
  revisedSettings,
  secretAsStored,
  signingWith,
  statusOfEndpoint,
} from '@aviso/endpoints';
import type { UnitOfWork } from '@aviso/postgres';
import { Profiles } from '@aviso/profiles';
import { Settings } from '@aviso/settings';
import { Vault } from '@aviso/vault';
import { Injectable } from '@nestjs/common';
import { creationOf } from '../endpoints/creation';
import { EndpointStream } from '../endpoints/stream/endpoint-stream';
import type { VettedRow } from './vetted-row';
import { type Merge, pick } from './merge';
import type { RowPlan } from './row';
import type { ImportedEndpoint } from './shapes';
import type { TenantImport } from './tenant-import';

type Wanted = Merge<ImportedEndpoint>['wanted'];

/** Takes the place of a URL that is at fault, so that the rest of its row can still be checked. It is never stored. */
const NO_URL = 'https://url.invalid/';

/** A planned row, with the commands that are still to be given. */
type Planned = Omit<RowPlan, 'write'> & { readonly commands: readonly EndpointCommand[] };

/** Plans the rows of endpoints, by the same rules and commands as the endpoints' own routes. */
@Injectable()
export class EndpointPlanner {
  constructor(
    private readonly settings: Settings,
    private readonly vault: Vault,
    private readonly profiles: Profiles,
    private readonly clock: Clock,
  ) {}

  /** Plans all of a realm's rows. `tenantsProfile` is the tenant's default once its own row has been written. */
  plan(within: TenantImport, realm: Realm, rows: readonly VettedRow[], tenantsProfile: string | null): void {
    const { existing, caller } = within;
    let count = existing.endpointCount(realm);
    for (const row of rows) {
      const { id = '' } = row.fields;
      const merge = within.merge(row, `endpoint ${id}`, 'id');
      const state = existing.endpoint(id);
      const { endpoint } = state;
      const isOwn = endpoint?.tenant_id === realm.tenantId && endpoint.environment === realm.environment;
      if (endpoint && !isOwn) row.addRefusal(idTaken());

      const planned = row.check((): Planned => {
        if (isOwn && state.phase === 'existing') return this.update(row, merge, endpoint);
        if (isOwn && !within.overwrites) return { outcome: 'left_deleted', commands: [] };
        return this.creation(row, realm, state, count++, tenantsProfile);
      });
      if (!planned) continue;
      const { commands, ...plan } = planned;
      const write = async (unit: UnitOfWork): Promise<void> => {
        const stream = await EndpointStream.open(unit, { ...realm, caller }, id);
        for (const command of commands) await stream.execute(command, { isImported: true });
      };
      row.plan = { ...plan, write: commands.length > 0 ? write : undefined };
    }
  }

  private creation(
    row: VettedRow,
    realm: Realm,
    state: EndpointState,
    count: number,
    tenantsProfile: string | null,
  ): Planned {
    const { id = '', url = NO_URL, created_at, ...fields } = row.vetted(row.fields, Object.keys(row.fields));
    const { secret, chat, signing } = fields;
    if (!secret && !chat && signing !== 'ed25519')
      row.warnings.add('has no secret, so Aviso makes one, which its receiver does not have');
    const profile =
      fields.profile ?? defaultProfileOf(this.profiles, tenantsProfile, this.settings.defaultProfile);
    const isTimely = created_at && row.check(() => readCreationTime(created_at, this.clock.nowMs()));
    demandOffered(this.profiles, profile);
    const request = { ...fields, id, url, created_at: isTimely ? created_at : undefined };
    const command = creationOf(this.circumstances(profile), realm, request, count);
    decide(command, state);
    return { outcome: 'created', commands: [command] };
  }

  private update(row: VettedRow, merge: Merge<ImportedEndpoint>, endpoint: Endpoint): Planned {
    const { created_at } = merge.wanted;
    if (
      created_at &&
      readCreationTime(created_at, this.clock.nowMs()).getTime() !== endpoint.created_at.getTime()
    )
      row.warnings.add(`created_at cannot be changed, and stays ${endpoint.created_at.toISOString()}`);

    const settled = merge.settle(this.differences(row.vetted(merge.wanted, []), endpoint));
    if (settled.changed.length === 0) return { ...settled, commands: [] };
    const { url, status, ...changes } = pick(row.vetted(merge.wanted, settled.changed), settled.changed);
    if (changes.profile) demandOffered(this.profiles, changes.profile);
    const circumstances = this.circumstances(changes.profile ?? endpoint.profile);

    // The edit is checked against the secret that the endpoint will have. Left to itself, a change of `signing` would
    // make a secret that no receiver has.
    const secret = changes.secret ?? this.vault.open(endpoint.sealed_secret);
    const signing =
      changes.signing ?? (changes.secret ? signingWith(circumstances.profile, secret) : endpoint.signing);
    const sealed_secret = this.vault.seal(secretAsStored(circumstances.profile, secret));
    const { settings } = revisedSettings(
      circumstances,
      { ...endpoint, signing, sealed_secret: this.vault.seal(secret) },
      { ...changes, signing, url: url ?? undefined },
    );
    const commands: EndpointCommand[] = [{ type: 'edit', settings, status: status ?? undefined }];
    if (changes.secret) commands.push({ type: 'roll_secret', roll: { sealed_secret, overlap_seconds: 0 } });
    return { ...settled, commands };
  }

  /** The fields in which the endpoint is not as it is wanted. Those that have no default are left alone by a blank. */
  private differences(wanted: Wanted, endpoint: Endpoint): string[] {
    const { url, secret, profile, status } = wanted;
    const options = applyOptions(this.vault, wanted, endpoint);
    const storedSecret = this.vault.open(endpoint.sealed_secret);
    const itsProfile = this.circumstances(endpoint.profile).profile;
    const isSameSecret = (given: string): boolean =>
      given === storedSecret ||
      (!itsProfile.secretFault(given) && secretAsStored(itsProfile, given) === storedSecret);
    return [
      url && url !== this.vault.open(endpoint.sealed_url) && 'url',
      secret && !isSameSecret(secret) && 'secret',
      profile && profile !== endpoint.profile && 'profile',
      status && status !== statusOfEndpoint(endpoint) && 'status',
      ...OPTION_LIST.map(
        ({ name, storedName }) => !isSameJson(options[storedName], endpoint[storedName]) && name,
      ),
    ].filter((name): name is string => Boolean(name));
  }

  private circumstances(profile: string): Circumstances {
    return { sealer: this.vault, profile: profileNamed(this.profiles, profile), nowMs: this.clock.nowMs() };
  }
}
