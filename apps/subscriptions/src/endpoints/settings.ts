import type { Vault } from '@aviso/vault';
import { sealHeaders } from './headers';
import { DEFAULT_TIMEOUT_SECONDS, type EndpointOptions } from './requests';
import type { EndpointSettings } from './stream/endpoint';

type Address = Pick<EndpointSettings, 'sealed_url' | 'url_without_query'>;
type Options = Omit<EndpointSettings, keyof Address | 'profile'>;

const DEFAULTS: Options = {
  events: [],
  description: null,
  retry_schedule: null,
  timeout_seconds: DEFAULT_TIMEOUT_SECONDS,
  ordered: false,
  filter: null,
  sealed_headers: null,
  rate_limit: null,
  max_concurrency: null,
};

/** The options once a request is laid over them: an absent field stays, and null restores the default. */
export function applyOptions(vault: Vault, request: EndpointOptions, before: Options = DEFAULTS): Options {
  const { headers } = request;
  const choose = <Name extends keyof Options>(
    name: Name,
    given: Options[Name] | null | undefined,
  ): Options[Name] => (given === undefined ? before[name] : (given ?? DEFAULTS[name]));

  return {
    events: choose('events', trimAll(request.events)),
    description: choose('description', request.description),
    retry_schedule: choose('retry_schedule', trimAll(request.retry_schedule)),
    timeout_seconds: choose('timeout_seconds', request.timeout_seconds),
    ordered: choose('ordered', request.ordered),
    filter: choose('filter', request.filter),
    sealed_headers: choose('sealed_headers', headers && sealHeaders(vault, headers, before.sealed_headers)),
    rate_limit: choose('rate_limit', request.rate_limit),
    max_concurrency: choose('max_concurrency', request.max_concurrency),
  };
}

/** A URL's query may hold a credential, so only what precedes it is ever kept in the clear. */
export function sealAddress(vault: Vault, url: string): Address {
  const { origin, pathname } = new URL(url);
  return { sealed_url: vault.seal(url), url_without_query: origin + pathname };
}

function trimAll(texts: string[] | null | undefined): string[] | null | undefined {
  return texts && texts.map((text) => text.trim());
}
