import type { EndpointForSending } from '@aviso/directory';
import { type CustomHeaders, HIDDEN_PATH, openOption } from '@aviso/endpoints';
import type { AttemptContext } from '@aviso/evidence';
import type { Target } from '@aviso/outbound';
import type { Profile, RequestFacts } from '@aviso/profiles';
import type { Vault } from '@aviso/vault';

/** What every attempt needs of its endpoint, decrypted and parsed. */
export interface OpenedEndpoint extends Pick<RequestFacts, 'secrets' | 'template'> {
  readonly customHeaders: CustomHeaders | null;
  readonly target: Target;
  /**
   * What the ledger keeps so that it can write a message again, whatever becomes of the endpoint and its profile. The attempts
   * share this object, which lets the ledger hash it only once.
   */
  readonly context: AttemptContext;
}

/** Claims give an endpoint the same object for as long as nothing in it has changed, so no entry can be out of date. */
const known = new WeakMap<EndpointForSending, OpenedEndpoint>();

export function opened(endpoint: EndpointForSending, profile: Profile, vault: Vault): OpenedEndpoint {
  let result = known.get(endpoint);
  if (!result) known.set(endpoint, (result = open(endpoint, profile, vault)));
  return result;
}

function open(endpoint: EndpointForSending, profile: Profile, vault: Vault): OpenedEndpoint {
  const { sealed_secret, sealed_previous_secret, template_json, trusted_ca: trustedCa } = endpoint;
  const clientCertificate = openOption(vault, endpoint, 'client_certificate');
  return {
    secrets: [sealed_secret, sealed_previous_secret].flatMap((sealed) => (sealed ? vault.open(sealed) : [])),
    template: template_json && JSON.parse(template_json),
    customHeaders: openOption(vault, endpoint, 'headers'),
    context: {
      url: endpoint.url_without_query,
      profileJson: profile.json,
      templateJson: template_json,
      chat: endpoint.chat,
    },
    target: {
      type: endpoint.type,
      url: vault.open(endpoint.sealed_url),
      hasSecretPath: endpoint.url_without_query.endsWith(HIDDEN_PATH),
      environment: endpoint.environment,
      timeoutMs: endpoint.timeout_seconds * 1000,
      tls: clientCertificate || trustedCa ? { clientCertificate, trustedCa } : undefined,
      successStatuses: endpoint.success_statuses,
      oauth2: openOption(vault, endpoint, 'oauth2'),
      credentials: openOption(vault, endpoint, 'credentials'),
    },
  };
}
