/** SQL for the id of a tenant's partner, or null, given SQL for the tenant's id. */
export function partnerOf(tenantId: string): string {
  return `(SELECT partner_id FROM subscriptions.published_partners link WHERE link.tenant_id = ${tenantId})`;
}
