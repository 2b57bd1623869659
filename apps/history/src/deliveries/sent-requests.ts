import { type Realm, Refusal } from '@aviso/contracts';
import { readBodyOptions } from '@aviso/directory';
import { requestSent, writeAgain } from '@aviso/evidence';
import { findFeed } from '@aviso/ledger-core';
import { findSentAttempt, type SentAttempt } from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { type ProfileEvent, Profiles, type RenderedRequest } from '@aviso/profiles';
import { Injectable } from '@nestjs/common';
import type { SentRequest } from './views';

/** Gives the request of a past attempt. The ledger does not store its bytes, so they are written again from the event. */
@Injectable()
export class SentRequests {
  constructor(
    private readonly database: Database,
    private readonly profiles: Profiles,
  ) {}

  async read(realm: Realm, deliveryId: string, number: string): Promise<SentRequest> {
    const feed = /^\d{1,9}$/.test(number) ? await findFeed(this.database, realm) : undefined;
    const attempt = feed && (await findSentAttempt(this.database, feed.id, deliveryId, Number(number)));
    if (!feed || !attempt) throw Refusal.notFound('attempt');

    const { eventId: id, type, subject, originTenantId, occurredAtMs, data } = attempt;
    const { tenantId, environment } = feed;
    const event = { id, type, tenantId, originTenantId, environment, subject, occurredAtMs, data };
    const exact = attempt.bodySha256 !== null;
    const { headers, body } = exact
      ? provenRequest(attempt, event)
      : await this.likelyRequest(attempt, event);
    return { headers: { ...headers, 'Content-Length': String(body.length) }, body: body.toString(), exact };
  }

  /** An earlier release recorded neither a context nor a hash, so the profile is taken as it is defined now. */
  private async likelyRequest(attempt: SentAttempt, event: ProfileEvent): Promise<RenderedRequest> {
    const profile = this.profiles.find(attempt.profile);
    if (!profile) throw Refusal.notFound('attempt');
    const { endpointId, endpointVersion } = attempt;
    const { template_json, chat } = await readBodyOptions(this.database, endpointId, endpointVersion ?? 0);
    return writeAgain(profile, { templateJson: template_json, chat }, event, attempt);
  }
}

function provenRequest(attempt: SentAttempt, event: ProfileEvent): RenderedRequest {
  const request = requestSent(attempt.context, event, attempt);
  if (request) return request;
  throw new Refusal(
    'conflict',
    'body_mismatch',
    'What is stored no longer gives the body whose hash this attempt recorded, so no request is shown.',
  );
}
