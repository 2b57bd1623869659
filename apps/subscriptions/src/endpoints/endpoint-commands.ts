import { type Actor, demand, may } from '@aviso/access';
import { Clock } from '@aviso/clock';
import { type DestinationType, newId, type Realm, Refusal } from '@aviso/contracts';
import {
  type Circumstances,
  defaultProfileOf,
  demandOffered,
  type Endpoint,
  profileNamed,
  revisedSettings,
  type Settled,
  withOpenUrls,
} from '@aviso/endpoints';
import { Database, type UnitOfWork } from '@aviso/postgres';
import { Idempotency, type KeyedRequest, type KeptResult } from '@aviso/idempotency';
import { Profiles } from '@aviso/profiles';
import { Settings } from '@aviso/settings';
import { Vault } from '@aviso/vault';
import { Injectable } from '@nestjs/common';
import { Catalogue } from '../catalogue/catalogue';
import { TenantRow } from '../tenant-settings/tenant.entity';
import { CertificateWatcher } from './certificate-watcher';
import { creationOf } from './creation';
import { DestinationVetter } from './destination-vetter';
import { guardCredentials, guardScopes, setsOnlyStatus } from './edit-rights';
import type { Safeguards } from './if-match';
import type { CreateEndpoint, EditEndpoint } from './requests';
import { type CreatedEndpoint, presentEndpoint, presentSecret, type SavedEndpoint } from './responses';
import { secretOf } from './stream/deeds';
import { EndpointStream } from './stream/endpoint-stream';
import { EndpointRow, fromEndpointRow } from './stream/endpoint.entity';
import { Relay } from './stream/relay';

/** Turns requests, whichever API they came through, into commands on an endpoint's stream. */
@Injectable()
export class EndpointCommands {
  constructor(
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly profiles: Profiles,
    private readonly vetter: DestinationVetter,
    private readonly idempotency: Idempotency,
    private readonly catalogue: Catalogue,
    private readonly relay: Relay,
    private readonly clock: Clock,
    private readonly certificates: CertificateWatcher,
  ) {}

  async create(actor: Actor, request: CreateEndpoint, keyed?: KeyedRequest): Promise<CreatedEndpoint> {
    if (isMovingIn(request)) demandAdmin(actor, 'give an endpoint its id, secret, status or creation time');
    if (this.settings.strictScopes) demand(actor.caller, 'events:read');
    const earlier = await this.idempotency.recall<CreatedEndpoint>(keyed, actor);
    if (earlier) return earlier;

    const vetted = await this.vet(actor, request.type ?? 'webhook', request);
    return this.afterSaving(this.idempotency.once(keyed, actor, (unit) => this.add(unit, actor, vetted)));
  }

  async edit(
    actor: Actor,
    id: string,
    request: EditEndpoint,
    { keyed: given, versions }: Safeguards = {},
  ): Promise<SavedEndpoint> {
    if (!setsOnlyStatus(request)) demand(actor.caller, 'webhooks:write');
    const mayWrite = may(actor.caller, 'webhooks:write');
    // A writer's kept answer holds the whole URL, so support must not get it by using the same idempotency key.
    const keyed = given && !mayWrite ? { ...given, route: `${given.route} (status)` } : given;
    const earlier = await this.idempotency.recall<SavedEndpoint>(keyed, actor);
    if (earlier) return earlier;

    const vetted = await this.vet(actor, await this.typeOf(actor, id), request);
    const edited = this.idempotency.once<SavedEndpoint>(keyed, actor, async (unit) => {
      const stream = await EndpointStream.open(unit, actor, id);
      stream.demandVersion(versions);
      const { settings, secret } = this.revise(actor, stream.endpoint, vetted);
      const needsRoll = settings.signing !== stream.endpoint.signing;
      await stream.execute({ type: 'edit', settings, status: request.status });
      if (needsRoll) {
        await stream.execute({
          type: 'roll_secret',
          roll: { sealed_secret: this.vault.seal(secret), overlap_seconds: 0 },
        });
      }
      const warnings = await this.catalogue.warnAbout(unit, actor, stream.endpoint, request);
      const newSecret = needsRoll && { secret: presentSecret(this.vault, stream.endpoint) };
      const whole = presentEndpoint(this.vault, stream, this.clock.nowMs());
      const view = mayWrite ? whole : withOpenUrls(whole, stream.endpoint);
      const reveals = needsRoll ? secretOf(id) : undefined;
      return { answer: { ...view, ...newSecret, warnings }, resourceId: id, reveals };
    });
    return this.afterSaving(edited);
  }

  async delete(actor: Actor, id: string, { keyed, versions }: Safeguards = {}): Promise<void> {
    const deleted = this.idempotency.once(keyed, actor, async (unit) => {
      const stream = await EndpointStream.open(unit, actor, id);
      stream.demandVersion(versions);
      await stream.execute({ type: 'delete' });
      await this.idempotency.forgetResource(unit, actor, id);
      // This answer is kept after the others are forgotten, so that a repeat is not told that there is no such endpoint.
      return { answer: {}, resourceId: id };
    });
    await this.relay.after(deleted);
  }

  private async afterSaving<Saved extends SavedEndpoint>(transaction: Promise<Saved>): Promise<Saved> {
    const saved = await this.relay.after(transaction);
    if (saved.client_certificate || saved.trusted_ca) this.certificates.poke();
    return saved;
  }

  private async add(
    unit: UnitOfWork,
    actor: Actor,
    request: CreateEndpoint,
  ): Promise<KeptResult<CreatedEndpoint>> {
    const tenant = await unit.manager.findOneBy(TenantRow, { id: actor.tenantId });
    const profile =
      request.profile ??
      defaultProfileOf(this.profiles, tenant?.default_profile, this.settings.defaultProfile);
    demandOffered(this.profiles, profile);

    const id = request.id ?? newId('ep');
    const realm = { tenant_id: actor.tenantId, environment: actor.environment };
    const stream = await EndpointStream.open(unit, actor, id);
    const endpointsInRealm = await unit.manager.countBy(EndpointRow, realm);
    await stream.execute(
      creationOf(this.circumstances(profile), actor, { ...request, id }, endpointsInRealm),
    );
    const warnings = await this.catalogue.warnAbout(unit, actor, stream.endpoint, request);
    return {
      answer: {
        ...presentEndpoint(this.vault, stream, this.clock.nowMs()),
        secret: presentSecret(this.vault, stream.endpoint),
        warnings,
      },
      resourceId: id,
      needs: isMovingIn(request) ? ['admin'] : [],
      reveals: secretOf(id),
    };
  }

  private revise(actor: Actor, endpoint: Endpoint, request: EditEndpoint): Settled {
    const { profile = endpoint.profile } = request;
    if (profile !== endpoint.profile) {
      demandAdmin(actor, "change an endpoint's profile");
      demandOffered(this.profiles, profile);
    }
    const revised = revisedSettings(this.circumstances(profile), endpoint, request);
    const edit = { request, before: endpoint, after: revised.settings };
    if (this.settings.strictScopes) guardScopes(this.vault, actor.caller, edit);
    guardCredentials(actor.caller, edit);
    return revised;
  }

  private circumstances(profile: string): Circumstances {
    return { sealer: this.vault, profile: profileNamed(this.profiles, profile), nowMs: this.clock.nowMs() };
  }

  private async vet<Request extends Pick<EditEndpoint, 'url' | 'oauth2'>>(
    { environment }: Realm,
    type: DestinationType,
    request: Request,
  ): Promise<Request> {
    const url =
      request.url === undefined ? undefined : await this.vetter.vetUrl(type, request.url, environment);
    return {
      ...request,
      url,
      oauth2: request.oauth2 && (await this.vetter.vetOAuth2(request.oauth2, environment)),
    };
  }

  /** An endpoint's type never changes, so it can be read before the transaction. */
  private async typeOf({ tenantId, environment }: Realm, id: string): Promise<DestinationType> {
    const row = await this.database.orm.manager.findOneBy(EndpointRow, {
      id,
      tenant_id: tenantId,
      environment,
    });
    return row ? fromEndpointRow(row).type : 'webhook';
  }
}

/** Whether the endpoint comes from another system, with something that it had there. */
function isMovingIn({ id, secret, status, created_at }: CreateEndpoint): boolean {
  return Boolean(id ?? secret ?? status ?? created_at);
}

function demandAdmin({ caller }: Actor, action: string): void {
  if (!may(caller, 'admin')) throw new Refusal('forbidden', 'forbidden', `Only the admin may ${action}.`);
}
