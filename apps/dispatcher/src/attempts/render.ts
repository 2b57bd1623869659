import { isContentType, ORIGIN_HEADER } from '@aviso/contracts';
import type { EndpointForSending } from '@aviso/directory';
import type { CustomHeaders } from '@aviso/endpoints';
import type { ClaimedDelivery } from '@aviso/ledger-dispatch';
import type { Message } from '@aviso/outbound';
import type { Profile, RenderedRequest } from '@aviso/profiles';
import type { Vault } from '@aviso/vault';
import { opened } from './opened-endpoint';

type Headers = Record<string, string>;

export interface Sending {
  readonly delivery: ClaimedDelivery;
  readonly endpoint: EndpointForSending;
  readonly profile: Profile;
  readonly sentAtMs: number;
}

/** Writes and signs the message of one attempt. */
export function renderMessage(
  { delivery, endpoint, profile, sentAtMs }: Sending,
  vault: Vault,
): Message & RenderedRequest {
  const {
    eventId: id,
    type,
    environment,
    subject,
    occurredAtMs,
    attemptNumber,
    sequence,
    originTenantId,
  } = delivery;
  const { template, secrets, customHeaders } = opened(endpoint, profile, vault);
  const { headers, body, signature } = profile.render({
    event: {
      id,
      type,
      tenantId: endpoint.tenant_id,
      originTenantId,
      environment,
      subject,
      occurredAtMs,
      data: delivery.readData(),
    },
    attemptNumber,
    sentAtMs,
    sequence,
    template,
    chat: endpoint.chat,
    secrets,
  });
  return {
    id: delivery.deliveryUuid,
    // A compacted topic would otherwise keep only one of two taxpayers' documents with the same subject.
    key: subject && originTenantId ? `${originTenantId}/${subject}` : subject,
    headers: customHeaders ? besideCustom(headers, customHeaders) : headers,
    body,
    signature,
  };
}

/**
 * Adds an endpoint's custom headers to Aviso's own. A custom header may have been saved before Aviso sent one of that name.
 * It is then left out, in whatever letter case it is written, or the receiver would get both values joined. One that
 * names an origin is left out even of the tenant's own events, which it would pass off as a taxpayer's.
 */
function besideCustom(own: Headers, custom: CustomHeaders): Headers {
  const ownNames = new Set([...Object.keys(own), ORIGIN_HEADER].map((name) => name.toLowerCase()));
  const others = Object.entries(custom).filter(([name]) => !ownNames.has(name.toLowerCase()));
  return { ...Object.fromEntries(others), ...own, ...contentTypeWithCharset(own, custom) };
}

/** A custom `Content-Type` only adds its charset. The media type stays the profile's, and so does a charset that it has. */
function contentTypeWithCharset(own: Headers, custom: CustomHeaders): Headers {
  const charset = Object.entries(custom)
    .find(([name]) => isContentType(name))?.[1]
    .split(';')[1];
  const [name, value] = Object.entries(own).find(([name]) => isContentType(name)) ?? [];
  if (!charset || !name || /charset/i.test(value ?? '')) return {};
  return { [name]: `${value}; ${charset.replaceAll(' ', '')}` };
}
