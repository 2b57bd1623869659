export const ENVIRONMENTS = ['test', 'live'] as const;
export type Environment = (typeof ENVIRONMENTS)[number];

/** One tenant in one environment. Two realms share nothing, though a partner's gets copies of its taxpayers' events. */
export interface Realm {
  readonly tenantId: string;
  readonly environment: Environment;
}

/** A realm as one string, for maps and locks. No tenant id holds a slash. */
export function realmKey({ tenantId, environment }: Realm): string {
  return `${tenantId}/${environment}`;
}

export function isEnvironment(value: unknown): value is Environment {
  return value === 'test' || value === 'live';
}

/** The platform's own tenant, whose events tell of trouble at the others' endpoints. */
export const OPERATIONS_TENANT = 'aviso:operations';
