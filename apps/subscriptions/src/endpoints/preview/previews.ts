import type { Actor } from '@aviso/access';
import { Clock } from '@aviso/clock';
import { LIMITS, newId, Refusal } from '@aviso/contracts';
import { defaultProfileOf, demandOffered, profileNamed, TEST_EVENT_TYPE } from '@aviso/endpoints';
import { Profiles, templateFault } from '@aviso/profiles';
import { cutMembers, readJson } from '@aviso/raw-json';
import { readInput } from '@aviso/rest';
import { Settings } from '@aviso/settings';
import { Injectable } from '@nestjs/common';
import { Catalogue } from '../../catalogue/catalogue';
import { TenantSettings } from '../../tenant-settings/tenant-settings';
import { EndpointQueries } from '../endpoint-queries';
import { TEST_EVENT_DATA } from '../test-events';
import { type BodyPreview, PreviewBody } from './shapes';

const SAMPLE_SUBJECT = 'doc_sample';

/** Writes the body that an endpoint would be sent, with the code that the dispatcher uses. Nothing is stored or sent. */
@Injectable()
export class Previews {
  constructor(
    private readonly settings: Settings,
    private readonly profiles: Profiles,
    private readonly catalogue: Catalogue,
    private readonly tenants: TenantSettings,
    private readonly endpoints: EndpointQueries,
    private readonly clock: Clock,
  ) {}

  /** It takes the request's bytes, because parsing `data` and writing it again would change `168.00`. */
  async write(actor: Actor, bytes: Buffer): Promise<BodyPreview> {
    const { tenantId, environment } = actor;
    const request = readInput(PreviewBody, bytes.length > 0 ? readJson(bytes) : {});
    const { template = null, chat = null } = request;
    const message = template === null ? undefined : templateFault(template, chat);
    if (message) throw Refusal.invalid([{ field: 'template', message }]);

    const profile = profileNamed(this.profiles, await this.profileFor(actor, request.profile));
    const type = request.type ?? TEST_EVENT_TYPE;
    const data = request.data ? dataOf(bytes) : await this.sampleOf(type);
    const nowMs = this.clock.nowMs();
    const event = {
      id: newId('evt'),
      type,
      tenantId,
      environment,
      subject: SAMPLE_SUBJECT,
      occurredAtMs: nowMs,
      data,
    };
    // An empty signature is given, since there is no secret to sign with.
    const { body } = profile.render(
      { event, attemptNumber: 1, sentAtMs: nowMs, secrets: [], template, chat },
      '',
    );
    return { body: body.toString(), type, profile: profile.name };
  }

  private async profileFor(actor: Actor, asked: string | null | undefined): Promise<string> {
    if (!asked) {
      const { default_profile } = await this.tenants.get(actor.tenantId);
      return defaultProfileOf(this.profiles, default_profile, this.settings.defaultProfile);
    }
    // The template of an endpoint can still be edited after its profile has been taken off offer.
    if (!(await this.endpoints.hasProfile(actor, asked))) demandOffered(this.profiles, asked);
    return asked;
  }

  private async sampleOf(type: string): Promise<Buffer> {
    if (type === TEST_EVENT_TYPE) return TEST_EVENT_DATA;
    const sample = (await this.catalogue.find(type))?.sample;
    if (sample) return sample.bytes;
    throw Refusal.invalid([{ field: 'type', message: 'has no sample in the catalogue; give data as well' }]);
  }
}

function dataOf(request: Buffer): Buffer {
  const data = cutMembers(request).findLast(({ name }) => name === 'data')?.bytes as Buffer;
  if (data.length <= LIMITS.dataBytes) return data;
  const message = `must be at most ${LIMITS.dataBytes / 1024} KiB, and is ${data.length} bytes`;
  throw Refusal.ofFields('too_large', 'too_large', [{ field: 'data', message }]);
}
