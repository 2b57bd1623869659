import type { CountingReceiver } from './receiver';
import { tenantsOf, TYPES, WORKLOAD_TENANTS } from './workload';

/** The type that each of `MANY_CUSTOMERS` takes at an origin of its own. */
export const SPREAD_TYPE = 'invoice.sealed';

export interface CustomerEndpoint {
  readonly origin: string;
  readonly path: string;
  readonly events: readonly string[];
}

/** The tenants of an installation, and their endpoints. */
export interface Customers {
  readonly tenants: readonly string[];
  endpointsOf(index: number, receiver: CountingReceiver): CustomerEndpoint[];
}

/** Twenty tenants on plain HTTP. Each has one endpoint for one of `TYPES`, and five for the other. */
export const FEW_CUSTOMERS: Customers = {
  tenants: WORKLOAD_TENANTS,
  endpointsOf: (_index, { origin }) => [
    { origin, path: '/0', events: ['document.*'] },
    ...[1, 2, 3, 4].map((number) => ({ origin, path: `/${number}`, events: [TYPES[5]] })),
  ],
};

/** A thousand tenants on HTTPS. Each has an endpoint at an origin that all share, and one at an origin of its own. */
export const MANY_CUSTOMERS: Customers = {
  tenants: tenantsOf(1_000),
  endpointsOf: (index, { secureOrigins }) => [
    { origin: secureOrigins[0] as string, path: `/${index}`, events: [TYPES[1]] },
    { origin: secureOrigins[index] as string, path: `/${index}`, events: [SPREAD_TYPE] },
  ],
};
