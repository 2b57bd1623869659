import * as format from './formats';
import type { Variables } from './variables';

export interface OutboundSettings {
  /** `'test'` allows plain HTTP in the test environment alone. */
  readonly allowHttp: boolean | 'test';
  /** CIDRs, each with its prefix length. */
  readonly allowNetworks: string[];
  /** Empty means the system's. */
  readonly dnsServers: string[];
}

export function readOutboundSettings(variables: Variables): OutboundSettings {
  return {
    allowHttp:
      variables.optional('AVISO_ALLOW_HTTP', format.oneOf<boolean | 'test'>(false, 'test', true)) ?? false,
    allowNetworks: variables.list('AVISO_ALLOW_NETWORKS', format.network),
    dnsServers: variables.list('AVISO_DNS_SERVERS', format.dnsServer),
  };
}
