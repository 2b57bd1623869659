/**
 * SQL for a realm's revision, given SQL for its tenant and its environment. Every change to one of the realm's endpoints
 * or to its tenant's partner gives it a number that no realm has had before. A realm whose revision is 0 has no endpoints.
 */
export function revisionOf(tenantId: string, environment: string): string {
  return `coalesce((SELECT revision FROM subscriptions.published_revisions
                    WHERE tenant_id = ${tenantId} AND environment = ${environment}), 0)`;
}
